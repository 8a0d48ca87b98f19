//! String and bytes literals.

use crate::Datum;

/// Text that starts with a literal.
pub(super) struct Quoted<'s> {
    text: &'s str,
    bytes: bool,
    raw: bool,
    quote: &'static str,
    /// Where the content starts.
    start: usize,
}

impl<'s> Quoted<'s> {
    pub(super) fn open(text: &'s str) -> Option<Self> {
        let bytes = text.starts_with(['b', 'B']);
        let raw = text[bytes.into()..].starts_with(['r', 'R']);
        let prefix = usize::from(bytes) + usize::from(raw);
        let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| text[prefix..].starts_with(quote))?;
        Some(Self { text, bytes, raw, quote, start: prefix + quote.len() })
    }

    /// The length with the closing quote, or the offset at which the literal goes wrong.
    pub(super) fn length(&self) -> Result<usize, usize> {
        let mut at = self.start;
        loop {
            at += match &self.text.as_bytes()[at..] {
                rest if rest.starts_with(self.quote.as_bytes()) => return Ok(at + self.quote.len()),
                [] => return Err(at),
                [b'\n' | b'\r', ..] if self.quote.len() == 1 => return Err(at),
                [b'\\', rest @ ..] if !self.raw => 1 + escape(rest).map_err(|stuck| at + 1 + stuck)?.1,
                _ => 1,
            };
        }
    }

    /// The value of text that is one whole literal. There is none if an escape names no character.
    pub(super) fn value(&self) -> Option<Datum<'static>> {
        let content =
            self.text[self.start..self.text.len() - self.quote.len()].replace("\r\n", "\n").replace('\r', "\n");
        let (mut rest, mut value) = (content.as_bytes(), Vec::new());
        while let [first, tail @ ..] = rest {
            rest = tail;
            if *first != b'\\' || self.raw {
                value.push(*first);
                continue;
            }
            let (code, length) = escape(rest).ok()?;
            match rest[0] {
                b'u' | b'U' if self.bytes => return None,
                _ if self.bytes => value.push(code.try_into().ok()?),
                _ => value.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes()),
            }
            rest = &rest[length..];
        }
        Some(if self.bytes { Datum::Bytes(value.into()) } else { String::from_utf8(value).ok()?.into() })
    }
}

/// The code that follows a backslash and its length, or the offset of the character that does not belong.
fn escape(text: &[u8]) -> Result<(u32, usize), usize> {
    let (digits, radix) = match text.first() {
        Some(b'x' | b'X') => (1..3, 16),
        Some(b'u') => (1..5, 16),
        Some(b'U') => (1..9, 16),
        Some(b'0'..=b'3') => (0..3, 8),
        letter => {
            let index = b"abfnrtv\\'\"`?".iter().position(|known| Some(known) == letter).ok_or(0usize)?;
            return Ok((b"\x07\x08\x0c\n\r\t\x0b\\'\"`?"[index].into(), 1));
        }
    };
    let digit = |at: usize| text.get(at).and_then(|byte| char::from(*byte).to_digit(radix)).ok_or(at);
    digits.clone().try_fold(0, |code, at| Ok(code * radix + digit(at)?)).map(|code| (code, digits.end))
}
