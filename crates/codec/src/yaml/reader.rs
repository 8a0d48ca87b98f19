//! YAML into a tree.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use granit_parser::{Event, Parser, ScalarStyle, StrInput, Tag};
use skeg_core::{MAX_DEPTH, Str, Value};
use skeg_schema::ANY;

use super::scalar;
use crate::decoded::{Allowance, TooDeep, complain};
use crate::{DecodeError, Decoded, json};

/// Anchors and aliases may copy this many times the size of the document,
const EXPANSION: usize = 100;
/// but no more bytes than this, which is beyond any object that could be stored.
const MAX_EXPANSION: usize = 4 << 20;

/// Reads the first document.
pub(crate) fn read(bytes: &[u8], values: Allowance) -> Result<Decoded, DecodeError> {
    // Go clients send JSON as the YAML of an apply. The two differ only in how they treat repeated keys.
    if bytes.trim_ascii_start().starts_with(b"{")
        && let Ok(decoded) = json::read(bytes, &ANY, values.clone())
        && decoded.duplicates.is_empty()
    {
        return Ok(decoded);
    }
    let text = str::from_utf8(bytes).map_err(|error| DecodeError::Yaml {
        line: bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count(),
        problem: "invalid UTF-8".into(),
    })?;
    let text = with_plain_breaks(text);
    Ok(Reader::new(&text, values).document()?.map(|(_, decoded)| decoded).unwrap_or_default())
}

/// Reads every document, each with the line of its first node, up to the first error.
pub(crate) fn documents(text: &str) -> (Vec<(usize, Decoded)>, Option<DecodeError>) {
    let text = with_plain_breaks(text);
    let (mut reader, mut all) = (Reader::new(&text, Allowance::unlimited()), Vec::new());
    loop {
        match reader.document() {
            Ok(Some(document)) => all.push(document),
            end => return (all, end.err()),
        }
    }
}

/// YAML 1.1 has U+0085 as a line break, and the parser follows 1.2.
fn with_plain_breaks(text: &str) -> String {
    text.replace('\u{85}', "\n")
}

pub(super) fn parser(text: &str) -> Parser<'_, StrInput<'_>> {
    let options = granit_parser::options! {
        block_scalar_eof_without_line_feed: true,
        block_nesting_limit: MAX_DEPTH + 1,
        flow_nesting_limit: MAX_DEPTH + 1,
    };
    Parser::new_from_str_with_options(text, options)
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// Where the latest event began.
    line: usize,
    anchors: HashMap<usize, Value>,
    /// How much more may be copied, by [`Value::weight`].
    budget: usize,
    values: Allowance,
    duplicates: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, values: Allowance) -> Self {
        let budget = text.len().saturating_mul(EXPANSION).min(MAX_EXPANSION);
        Self { parser: parser(text), line: 1, anchors: HashMap::new(), budget, values, duplicates: Vec::new() }
    }

    /// The next document, and the line of its first node.
    fn document(&mut self) -> Result<Option<(usize, Decoded)>, DecodeError> {
        let (mut line, mut value) = (self.line, Value::Null);
        loop {
            match self.next()? {
                Event::StreamStart { .. } | Event::DocumentStart { .. } => {}
                Event::StreamEnd { .. } => return Ok(None),
                Event::DocumentEnd { .. } => break,
                event => (line, value) = (self.line, self.node(event, MAX_DEPTH)?),
            }
        }
        Ok(Some((line, Decoded { value, duplicates: std::mem::take(&mut self.duplicates) })))
    }

    fn next(&mut self) -> Result<Event<'a>, DecodeError> {
        let parsed = self.parser.next().ok_or_else(|| self.error("the document ends too soon"))?;
        let (event, span) =
            parsed.map_err(|error| DecodeError::Yaml { line: error.marker().line(), problem: error.info() })?;
        self.line = span.start.line();
        Ok(event)
    }

    fn error(&self, problem: impl Display) -> DecodeError {
        DecodeError::Yaml { line: self.line, problem: problem.to_string() }
    }

    /// The value that begins with `event`, where `room` more maps and lists may enclose a value.
    fn node(&mut self, event: Event<'a>, room: usize) -> Result<Value, DecodeError> {
        let anchor = event.anchor_id();
        let value = match event {
            Event::Scalar { value, style, tag, .. } => self.scalar(&value, style, tag.as_deref()),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, room),
            Event::SequenceStart { .. } if room > 0 => self.sequence(room - 1),
            Event::MappingStart { .. } if room > 0 => self.mapping(room - 1),
            _ => Err(self.error(TooDeep)),
        }?;
        if let Some(anchor) = anchor {
            self.spend(value.weight())?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn scalar(&self, text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, DecodeError> {
        let value = match tag {
            Some(tag) => {
                let name = tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default();
                scalar::resolve_tagged(text, &name)
                    .ok_or_else(|| self.error(format!("cannot decode {text:?} as a !!{name}")))?
            }
            None if matches!(style, ScalarStyle::Plain { .. }) => scalar::resolve(text).unwrap_or_else(|| text.into()),
            None => text.into(),
        };
        match value {
            Value::Float(number) if !number.is_finite() => Err(self.error(format!("JSON has no number {text}"))),
            value => Ok(value),
        }
    }

    fn alias(&mut self, anchor: usize, room: usize) -> Result<Value, DecodeError> {
        let value = self.anchors.get(&anchor).ok_or_else(|| self.error("an anchor's value contains itself"))?.clone();
        self.spend(value.weight())?;
        self.values.spend(value.count() - 1)?;
        if value.depth() > room { Err(self.error(TooDeep)) } else { Ok(value) }
    }

    fn spend(&mut self, weight: usize) -> Result<(), DecodeError> {
        let left = self.budget.checked_sub(weight);
        self.budget = left.ok_or_else(|| self.error("document contains excessive aliasing"))?;
        Ok(())
    }

    fn sequence(&mut self, room: usize) -> Result<Value, DecodeError> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd { .. } => return Ok(Value::List(items)),
                event => {
                    self.values.spend(1)?;
                    items.push(self.node(event, room)?);
                }
            }
        }
    }

    /// The last value of a key wins. As in Kubernetes, that holds for merged members too, which count as repeats.
    fn mapping(&mut self, room: usize) -> Result<Value, DecodeError> {
        let (mut members, mut seen) = (Vec::new(), HashSet::new());
        loop {
            let key = match self.next()? {
                Event::MappingEnd { .. } => return Ok(Value::Map(members.into())),
                Event::Scalar { value, style: ScalarStyle::Plain { .. }, tag: None, .. } if value == "<<" => None,
                event => Some(self.key(event, room)?),
            };
            self.values.spend(1)?;
            let event = self.next()?;
            let (line, known) = (self.line, members.len());
            let value = self.node(event, room)?;
            match key {
                Some(key) => members.push((key, value)),
                None => self.merge(value, &mut members)?,
            }
            for (key, _) in members[known..].iter().filter(|(key, _)| !seen.insert(key.clone())) {
                complain(&mut self.duplicates, || format!("line {line}: key {key:?} already set in map"));
            }
        }
    }

    fn key(&mut self, event: Event<'a>, room: usize) -> Result<Str, DecodeError> {
        let key = self.node(event, room)?;
        scalar::key_name(key).ok_or_else(|| self.error("a key must be a string, a number or a boolean"))
    }

    /// Adds what `<<` brings. Among several maps, the first wins.
    fn merge(&self, value: Value, members: &mut Vec<(Str, Value)>) -> Result<(), DecodeError> {
        let maps = if let Value::List(maps) = value { maps } else { vec![value] };
        for map in maps.into_iter().rev() {
            let Value::Map(map) = map else {
                return Err(self.error("map merge requires map or sequence of maps as the value"));
            };
            members.extend(map);
        }
        Ok(())
    }
}
