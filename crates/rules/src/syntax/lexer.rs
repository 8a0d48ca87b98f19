//! From text to tokens.

use super::quoted::Quoted;
use crate::error::Issue;

const SIGNS: [&str; 24] = [
    "==", "!=", "<=", ">=", "&&", "||", "<", ">", "[", "]", "{", "}", "(", ")", ".", ",", "-", "!", "?", ":", "+", "*",
    "/", "%",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Punctuation, or a word of the grammar.
    Sign,
    Name,
    /// A name in backticks, which Kubernetes does not turn on.
    EscapedName,
    Int,
    Uint,
    Double,
    Quoted,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub at: usize,
}

impl Token<'_> {
    pub(super) fn is_operand(self) -> bool {
        !matches!(self.kind, Kind::Sign | Kind::End) || matches!(self.text, "true" | "false" | "null" | "(" | "[" | "{")
    }
}

/// The tokens, of which the last is [`Kind::End`], and what was skipped as unreadable.
pub(super) fn tokens(source: &str) -> (Vec<Token<'_>>, Vec<Issue>) {
    let (mut tokens, mut issues) = (Vec::new(), Vec::new());
    let mut rest = skip_blanks(source);
    while !rest.is_empty() {
        let at = source.len() - rest.len();
        let length = match scan(rest) {
            Ok((kind, length)) => {
                tokens.push(Token { kind, text: &rest[..length], at });
                length
            }
            Err(stuck) => {
                let length = rest.ceil_char_boundary(stuck + 1);
                let shown = rest[..length].replace('\n', "\\n");
                issues.push(Issue::new(at, format!("Syntax error: token recognition error at: '{shown}'")));
                length
            }
        };
        rest = skip_blanks(&rest[length..]);
    }
    tokens.push(Token { kind: Kind::End, text: "<EOF>", at: source.len() });
    (tokens, issues)
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        if !text.starts_with("//") {
            return text;
        }
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
}

/// The kind and length of the first token, or the offset of the character that fits none.
fn scan(text: &str) -> Result<(Kind, usize), usize> {
    if let Some(quoted) = Quoted::open(text) {
        return quoted.length().map(|length| (Kind::Quoted, length));
    }
    match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Ok(number(text.as_bytes())),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let length = run(text.as_bytes(), |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
            let keyword = matches!(&text[..length], "true" | "false" | "null" | "in");
            Ok((if keyword { Kind::Sign } else { Kind::Name }, length))
        }
        [b'`', rest @ ..] => match run(rest, |byte| byte.is_ascii_alphanumeric() || b"_.-/ ".contains(byte)) {
            length @ 1.. if rest.get(length) == Some(&b'`') => Ok((Kind::EscapedName, length + 2)),
            length => Err(length + 1),
        },
        _ => match SIGNS.iter().find(|sign| text.starts_with(**sign)) {
            Some(sign) => Ok((Kind::Sign, sign.len())),
            None => Err(text.starts_with(['=', '&', '|']).into()),
        },
    }
}

fn run(bytes: &[u8], belongs: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| belongs(byte)).count()
}

fn number(bytes: &[u8]) -> (Kind, usize) {
    let digits = |from: usize| from + run(&bytes[from..], u8::is_ascii_digit);
    let whole = match bytes {
        [b'0', b'x', first, ..] if first.is_ascii_hexdigit() => 2 + run(&bytes[2..], u8::is_ascii_hexdigit),
        _ => digits(0),
    };
    let mut end = whole;
    if !bytes.starts_with(b"0x") {
        if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
            end = digits(end + 1);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
            end = digits(end + 2);
        }
    }
    match bytes.get(end) {
        _ if end > whole => (Kind::Double, end),
        Some(b'u' | b'U') => (Kind::Uint, end + 1),
        _ => (Kind::Int, end),
    }
}
