//! Compact JSON.

use skeg_core::{Str, Value};

/// Appends `value` as compact JSON.
pub fn write(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.extend_from_slice(b"null"),
        Value::Bool(true) => out.extend_from_slice(b"true"),
        Value::Bool(false) => out.extend_from_slice(b"false"),
        Value::Int(number) => write_integer(*number, out),
        Value::Float(number) => write_float(*number, out),
        Value::String(text) => write_text(text.as_bytes(), out),
        Value::List(items) => {
            let start = out.len();
            for item in items {
                out.push(b',');
                write(item, out);
            }
            enclose(start, *b"[]", out);
        }
        Value::Map(map) => write_members(map.iter(), out),
    }
}

pub(crate) fn write_members<'a>(members: impl Iterator<Item = &'a (Str, Value)>, out: &mut Vec<u8>) {
    let start = out.len();
    for (key, value) in members {
        out.push(b',');
        write_text(key.as_bytes(), out);
        out.push(b':');
        write(value, out);
    }
    enclose(start, *b"{}", out);
}

/// Puts brackets around the items from `start` on, each of which was written with a comma before it.
#[inline]
pub(crate) fn enclose(start: usize, [open, close]: [u8; 2], out: &mut Vec<u8>) {
    match out.get_mut(start) {
        Some(comma) => *comma = open,
        None => out.push(open),
    }
    out.push(close);
}

pub(crate) fn write_integer(number: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Uses an exponent for the magnitudes that Go does.
pub(crate) fn write_float(number: f64, out: &mut Vec<u8>) {
    let text = match number.abs() {
        size if !size.is_finite() => "null".to_owned(),
        1e21.. => format!("{number:e}").replace('e', "e+"),
        0.0 | 1e-6.. => number.to_string(),
        _ => format!("{number:e}"),
    };
    out.extend_from_slice(text.as_bytes());
}

/// Appends a string. Bytes that are not UTF-8 become U+FFFD.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn write_text(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    if is_plain(text) {
        out.extend_from_slice(text);
    } else {
        write_escaped(text, out);
    }
    out.push(b'"');
}

const PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], b' ');
    while byte.is_ascii() {
        table[byte as usize] = byte != b'"' && byte != b'\\';
        byte += 1;
    }
    table
};

/// Whether the text is ASCII that needs no escape, tested eight bytes at a time.
#[inline(always)]
fn is_plain(text: &[u8]) -> bool {
    const ONES: u64 = u64::MAX / 255;
    // Each term sets the top bit of a byte that is not plain: beyond ASCII, below a space, a quote, a backslash.
    let flags = |chunk: &[u8; 8]| {
        let word = u64::from_le_bytes(*chunk);
        let equal_to = |byte: u8| (word ^ (ONES * u64::from(byte))).wrapping_sub(ONES);
        word | word.wrapping_sub(ONES * 0x20) | equal_to(b'"') | equal_to(b'\\')
    };
    match text.last_chunk() {
        Some(last) => text.as_chunks().0.iter().fold(flags(last), |all, chunk| all | flags(chunk)) & (ONES << 7) == 0,
        None => text.iter().all(|byte| PLAIN[usize::from(*byte)]),
    }
}

#[inline(never)]
fn write_escaped(text: &[u8], out: &mut Vec<u8>) {
    let repaired;
    let mut rest = text;
    if str::from_utf8(text).is_err() {
        repaired = String::from_utf8_lossy(text);
        rest = repaired.as_bytes();
    }
    while let Some(at) = rest.iter().position(|byte| byte.is_ascii() && !PLAIN[usize::from(*byte)]) {
        out.extend_from_slice(&rest[..at]);
        match rest[at] {
            b'\n' => out.extend_from_slice(b"\\n"),
            b'\r' => out.extend_from_slice(b"\\r"),
            b'\t' => out.extend_from_slice(b"\\t"),
            byte @ (b'"' | b'\\') => out.extend_from_slice(&[b'\\', byte]),
            byte => out.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
        }
        rest = &rest[at + 1..];
    }
    out.extend_from_slice(rest);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_at_every_position_reads_back() {
        for (length, byte) in (1..=17).flat_map(|length| (0..=u8::MAX).map(move |byte| (length, byte))) {
            for position in 0..length {
                let (mut text, mut out) = (vec![b'a'; length], Vec::new());
                text[position] = byte;
                write_text(&text, &mut out);
                assert_eq!(serde_json::from_slice::<String>(&out).unwrap(), String::from_utf8_lossy(&text));
            }
        }
    }

    #[test]
    fn floats_look_as_they_do_in_go() {
        let mut out = Vec::new();
        write(&[0.0, -0.5, 1e-6, 1.5e-7, 1e20, -1e21].into_iter().map(Value::Float).collect(), &mut out);
        assert_eq!(str::from_utf8(&out), Ok("[0,-0.5,0.000001,1.5e-7,100000000000000000000,-1e+21]"));
    }
}
