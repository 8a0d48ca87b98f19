//! A tree as block-style YAML that reads back the same in versions 1.1 and 1.2.

use skeg_core::Value;

use super::scalar;
use crate::json;

/// Parsers look only so far ahead for a colon, so a longer key is announced with `?`.
const MAX_SIMPLE_KEY: usize = 128;

/// Appends `value` as one YAML document, ending in a line break.
pub fn write(value: &Value, out: &mut Vec<u8>) {
    write_node(value, 0, out);
}

/// Continues a line that has reached column `indent`, or that has a key and will get a scalar.
fn write_node(value: &Value, indent: usize, out: &mut Vec<u8>) {
    match value {
        Value::List(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                pad(if index == 0 { 0 } else { indent }, out);
                out.extend_from_slice(b"- ");
                write_node(item, indent + 2, out);
            }
        }
        Value::Map(map) if !map.is_empty() => {
            for (index, (key, value)) in map.iter().enumerate() {
                pad(if index == 0 { 0 } else { indent }, out);
                write_member(key, value, indent, out);
            }
        }
        Value::String(text) if indent > 0 && suits_a_block(text) => write_block(text, indent, out),
        scalar => {
            match scalar {
                Value::String(text) => write_text(text, out),
                Value::Float(number) => write_float(*number, out),
                other => json::write(other, out),
            }
            out.push(b'\n');
        }
    }
}

fn write_member(key: &str, value: &Value, indent: usize, out: &mut Vec<u8>) {
    if key.len() > MAX_SIMPLE_KEY {
        out.extend_from_slice(b"? ");
        write_text(key, out);
        out.push(b'\n');
        pad(indent, out);
    } else {
        write_text(key, out);
    }
    // A list's dashes line up with its key, as kubectl prints them.
    let inner = if value.as_list().is_some() { indent } else { indent + 2 };
    if value.items().is_empty() && value.members().is_empty() {
        out.extend_from_slice(b": ");
    } else {
        out.extend_from_slice(b":\n");
        pad(inner, out);
    }
    write_node(value, inner, out);
}

fn pad(spaces: usize, out: &mut Vec<u8>) {
    out.resize(out.len() + spaces, b' ');
}

/// YAML 1.1 wants a point in every float, and a sign in its exponent.
fn write_float(number: f64, out: &mut Vec<u8>) {
    let start = out.len();
    json::write_float(number, out);
    if number.is_finite() && !out[start..].contains(&b'.') {
        let end = out[start..].iter().position(|byte| *byte == b'e').map_or(out.len(), |exponent| start + exponent);
        out.splice(end..end, *b".0");
    }
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    if !needs_quotes(text) {
        return out.extend_from_slice(text.as_bytes());
    }
    out.push(b'"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(character.escape_default().map(|ascii| ascii as u8)),
            _ if is_printable(character) => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            _ => out.extend_from_slice(format!("\\u{:04X}", u32::from(character)).as_bytes()),
        }
    }
    out.push(b'"');
}

fn needs_quotes(text: &str) -> bool {
    scalar::resolve(text).is_some()
        || is_typed_elsewhere(text)
        || text.starts_with(|first| " -?:,[]{}#&*!|>'\"%@`".contains(first))
        || text.starts_with("...")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || !text.chars().all(is_printable)
}

/// Whether parsers other than Kubernetes' may see a date, a time, a number of any size or base, or a special key.
fn is_typed_elsewhere(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    let is_date = matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', b'0'..=b'9', ..]);
    let is_number = unsigned.bytes().all(|byte| byte.is_ascii_digit() || b"+-._:eE".contains(&byte))
        || ["0x", "0o", "0b"].iter().any(|base| unsigned.starts_with(base));
    is_date || (scalar::starts_like_a_number(text) && is_number) || matches!(text, "=" | "<<")
}

/// Whether a character may stand for itself within a line.
fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\n'])
        && text.split('\n').all(|line| !line.ends_with(' ') && line.chars().all(is_printable))
}

fn write_block(text: &str, indent: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(match text.len() - text.trim_end_matches('\n').len() {
        0 => b"|-\n",
        1 => b"|\n",
        _ => b"|+\n",
    });
    for line in text.lines() {
        pad(if line.is_empty() { 0 } else { indent }, out);
        out.extend_from_slice(line.as_bytes());
        out.push(b'\n');
    }
}
