//! Reads Go's regular expressions, and writes the same in the syntax of the `regex` crate.
//!
//! The two differ in many small ways: Go's `\d`, `\s`, `\w` and `\b` are ASCII, it takes a stray `{` or `-` as
//! itself, and it has no nested classes. So every literal is written out as a code point.

use super::PatternError;

const MAX_REPEAT: u32 = 1000;
const BAD_RANGE: &str = "invalid character class range";
const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];

type Outcome<T = ()> = Result<T, PatternError>;

pub(super) fn translate(text: &str) -> Outcome<String> {
    let mut reader = Reader { rest: text, out: String::new(), copies: 1, enclosing: Vec::new(), last: Last::Nothing };
    let fail = |problem| PatternError { problem, part: text.into() };
    while !reader.rest.is_empty() {
        if reader.rest.starts_with(')') && reader.enclosing.is_empty() {
            return Err(fail("unexpected )"));
        }
        reader.token()?;
    }
    if reader.enclosing.is_empty() { Ok(reader.out) } else { Err(fail("missing closing )")) }
}

struct Reader<'a> {
    rest: &'a str,
    out: String,
    /// The most copies of anything in the open group that counted repeats call for.
    copies: u32,
    /// The same for each group around it.
    enclosing: Vec<u32>,
    last: Last<'a>,
}

/// What a repetition operator would apply to.
#[derive(Clone, Copy)]
enum Last<'a> {
    Nothing,
    Atom { copies: u32 },
    Repeat { from: &'a str },
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    fn error(&self, problem: &'static str, start: &'a str) -> PatternError {
        PatternError { problem, part: self.since(start).into() }
    }

    fn literal(&mut self, character: char) {
        match character.is_ascii_alphanumeric() {
            true => self.out.push(character),
            false => self.out += &format!(r"\x{{{:x}}}", u32::from(character)),
        }
    }

    fn token(&mut self) -> Outcome {
        let start = self.rest;
        let last = std::mem::replace(&mut self.last, Last::Atom { copies: 1 });
        if self.eat(r"\Q") {
            let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
            quoted.chars().for_each(|character| self.literal(character));
            self.rest = rest;
            if quoted.is_empty() && !matches!(last, Last::Atom { .. }) {
                self.last = Last::Nothing;
            }
        } else if let Some(anchor) = [r"\A", r"\z", r"\b", r"\B"].into_iter().find(|anchor| self.eat(anchor)) {
            self.out += &format!("(?-u:{anchor})");
        } else if let Some(times) = self.operator() {
            self.repeat(start, times, last)?;
        } else if !self.named_class()? {
            match self.next().unwrap_or_default() {
                '(' => self.group(start)?,
                ')' => {
                    self.out.push(')');
                    self.last = Last::Atom { copies: self.copies };
                    self.copies = self.copies.max(self.enclosing.pop().unwrap_or(1));
                }
                '|' => {
                    self.out.push('|');
                    self.last = Last::Nothing;
                }
                '[' => self.class(start)?,
                '\\' => self.escape(start).map(|character| self.literal(character))?,
                sign @ ('^' | '$' | '.') => self.out.push(sign),
                character => self.literal(character),
            }
        }
        Ok(())
    }

    /// Reads a repetition operator, and gives its lower count and the number of copies that it takes to build.
    fn operator(&mut self) -> Option<(u32, u32)> {
        if ["*", "+", "?"].into_iter().any(|sign| self.eat(sign)) {
            return Some((0, 1));
        }
        let number = |digits: &str| {
            let plain = digits == "0" || digits.starts_with(|first| ('1'..='9').contains(&first));
            (plain && !digits.contains(',')).then(|| digits.parse().unwrap_or(u32::MAX))
        };
        let inside = self.rest.strip_prefix('{')?;
        let (counts, rest) = inside.split_at(inside.find(|next: char| !next.is_ascii_digit() && next != ',')?);
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        let times = (number(least)?, number(if most.is_empty() { least } else { most })?);
        self.rest = rest.strip_prefix('}')?;
        Some(times)
    }

    fn repeat(&mut self, start: &'a str, (least, most): (u32, u32), last: Last<'a>) -> Outcome {
        self.eat("?");
        let copies = match last {
            _ if least > most || most > MAX_REPEAT => u32::MAX,
            Last::Nothing => return Err(self.error("missing argument to repetition operator", start)),
            Last::Repeat { from } => return Err(self.error("invalid nested repetition operator", from)),
            Last::Atom { copies } => copies.saturating_mul(most),
        };
        if copies > MAX_REPEAT {
            return Err(self.error("invalid repeat count", start));
        }
        self.out += self.since(start);
        (self.copies, self.last) = (self.copies.max(copies), Last::Repeat { from: start });
        Ok(())
    }

    fn group(&mut self, start: &'a str) -> Outcome {
        self.last = Last::Nothing;
        if self.eat("?P<") || self.eat("?<") {
            let (name, rest) = self.rest.split_once('>').unwrap_or_default();
            self.rest = rest;
            if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                return Err(self.error("invalid named capture", start));
            }
            self.out.push('(');
        } else if self.eat("?") {
            let (on, off) = (self.flags(), self.eat("-").then(|| self.flags()));
            let end = self.next().filter(|end| matches!(end, ':' | ')') && off != Some(""));
            let end = end.ok_or_else(|| self.error("invalid or unsupported Perl syntax", start))?;
            // Go allows a flag twice, or none at all. `x` is never on, so turning it off keeps the list from being empty.
            let off = off.unwrap_or("");
            let on: String = "imsU".chars().filter(|&flag| on.contains(flag) && !off.contains(flag)).collect();
            let off: String = "imsU".chars().filter(|&flag| off.contains(flag)).collect();
            self.out += &format!("(?{on}-x{off}{end}");
            if end == ')' {
                return Ok(());
            }
        } else {
            self.out.push('(');
        }
        self.enclosing.push(std::mem::replace(&mut self.copies, 1));
        Ok(())
    }

    fn flags(&mut self) -> &'a str {
        let start = self.rest;
        self.rest = start.trim_start_matches(['i', 'm', 's', 'U']);
        self.since(start)
    }

    fn class(&mut self, start: &'a str) -> Outcome {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out += opening;
        loop {
            if !self.posix_class()? && !self.named_class()? {
                let range = self.rest;
                let low = self.class_member(start)?;
                self.literal(low);
                if self.rest.len() > 1 && !self.rest.starts_with("-]") && self.eat("-") {
                    let high = self.class_member(start)?;
                    if high < low {
                        return Err(self.error(BAD_RANGE, range));
                    }
                    self.out.push('-');
                    self.literal(high);
                }
            }
            if self.eat("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn class_member(&mut self, class: &'a str) -> Outcome<char> {
        let start = self.rest;
        match self.next() {
            Some('\\') => self.escape(start),
            Some(character) => Ok(character),
            None => Err(self.error("missing closing ]", class)),
        }
    }

    /// Reads the likes of `[:alpha:]`, if one is next.
    fn posix_class(&mut self) -> Outcome<bool> {
        let start = self.rest;
        let Some((name, rest)) = start.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) else {
            return Ok(false);
        };
        self.rest = rest;
        self.out += self.since(start);
        let known = POSIX_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name));
        if known { Ok(true) } else { Err(self.error(BAD_RANGE, start)) }
    }

    /// Reads the likes of `\d` or `\p{Greek}`, if one is next.
    fn named_class(&mut self) -> Outcome<bool> {
        let start = self.rest;
        let [b'\\', letter, ..] = *start.as_bytes() else { return Ok(false) };
        let members = match letter.to_ascii_lowercase() {
            b'd' => Some("0-9"),
            b's' => Some(r"\t\n\f\r "),
            b'w' => Some("0-9A-Za-z_"),
            b'p' => None,
            _ => return Ok(false),
        };
        self.rest = &start[2..];
        let (negated, members) = match members {
            Some(members) => (false, members.to_owned()),
            None => self.unicode_class().ok_or_else(|| self.error(BAD_RANGE, start))?,
        };
        let caret = if negated == letter.is_ascii_uppercase() { "" } else { "^" };
        self.out += &format!("[{caret}{members}]");
        Ok(true)
    }

    /// Reads what follows `\p`, and tells whether it is negated. Go has categories and scripts, and no aliases.
    fn unicode_class(&mut self) -> Option<(bool, String)> {
        let start = self.rest;
        let name = match self.next()? {
            '{' => {
                let (name, rest) = self.rest.split_once('}').unwrap_or_default();
                self.rest = rest;
                name
            }
            _ => self.since(start),
        };
        let (negated, name) = name.strip_prefix('^').map_or((false, name), |name| (true, name));
        let class = match name {
            "Any" => r"\p{Any}".to_owned(),
            _ if name.len() > 2 || name == "Yi" => format!(r"\p{{sc={name}}}"),
            _ => format!(r"\p{{gc={name}}}"),
        };
        let known = name.starts_with(char::is_uppercase) && regex_syntax::parse(&class).is_ok();
        known.then_some((negated, class))
    }

    /// Reads the one character that the backslash at `start` introduces.
    fn escape(&mut self, start: &'a str) -> Outcome<char> {
        let octal = |text: &str| text.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        let code = match self.next() {
            None => return Err(self.error("trailing backslash at end of expression", self.rest)),
            Some(first @ '0'..='7') if first == '0' || octal(self.rest) > 0 => {
                let (digits, rest) = start[1..].split_at(octal(&start[1..]));
                self.rest = rest;
                u32::from_str_radix(digits, 8).ok()
            }
            Some('x') => self.hexadecimal(),
            Some(sign) if sign.is_ascii() && !sign.is_ascii_alphanumeric() => Some(sign.into()),
            Some(letter) => "a.tnvfr".find(letter).map(|offset| 7 + offset as u32),
        };
        // No text holds a surrogate, so the code point below them stands in without upsetting a range.
        let character = code.map(|code| if (0xD800..0xE000).contains(&code) { 0xD7FF } else { code });
        character.and_then(char::from_u32).ok_or_else(|| self.error("invalid escape sequence", start))
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        let (digits, rest) = if self.eat("{") { self.rest.split_once('}')? } else { self.rest.split_at_checked(2)? };
        self.rest = rest;
        u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    }
}
