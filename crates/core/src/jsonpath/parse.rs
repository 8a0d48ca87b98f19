//! The syntax of a path: what kubectl's templates have between their braces.

use std::str::FromStr;

use super::{JsonPath, JsonPathError, Step};
use crate::Value;

const OPERATOR: [char; 4] = ['!', '<', '>', '='];

impl FromStr for JsonPath {
    type Err = JsonPathError;

    fn from_str(mut text: &str) -> Result<Self, JsonPathError> {
        let mut steps = Vec::new();
        loop {
            text = text.trim_start_matches([' ', '@', '$']);
            if text.is_empty() || text.starts_with('}') {
                return Ok(Self(steps));
            }
            text = read_step(text, &mut steps).ok_or_else(|| JsonPathError(text.into()))?;
        }
    }
}

/// Adds the steps at the start of `text`, and returns the rest.
fn read_step<'a>(text: &'a str, steps: &mut Vec<Step>) -> Option<&'a str> {
    let (step, rest) = if let Some(rest) = text.strip_prefix("..") {
        if matches!(steps.last(), Some(Step::Containers)) {
            return None;
        }
        steps.push(Step::Containers);
        if !rest.starts_with(|first: char| first == '_' || first.is_alphanumeric()) {
            return Some(rest);
        }
        member(rest)
    } else if let Some(rest) = text.strip_prefix('.') {
        member(rest)
    } else if let Some(rest) = text.strip_prefix("[?(") {
        filter(rest)?
    } else if let Some(rest) = text.strip_prefix('[') {
        let (inside, rest) = rest.split_once(']')?;
        let parts = inside.split(',').map(|part| subscript(if inside.contains(',') { part.trim() } else { part }));
        (Step::Union(parts.collect::<Option<_>>()?), rest)
    } else if let Some((value, rest)) = literal(text) {
        (Step::Literal(value), rest)
    } else {
        (Step::Word, text.starts_with(char::is_alphabetic).then(|| member(text).1)?)
    };
    steps.push(step);
    Some(rest)
}

/// Splits before the first character that `ends` accepts and no backslash escapes.
fn split_unescaped(text: &str, ends: impl Fn(char) -> bool) -> (&str, &str) {
    let mut escaped = false;
    let end = text.find(|character| {
        let is_end = !escaped && ends(character);
        escaped = !escaped && character == '\\';
        is_end
    });
    text.split_at(end.unwrap_or(text.len()))
}

fn member(text: &str) -> (Step, &str) {
    let (name, rest) = split_unescaped(text, |character| " \t\r\n.,[]$@{}".contains(character));
    (if name == "*" { Step::Children } else { Step::Member(name.replace('\\', "").into()) }, rest)
}

fn subscript(text: &str) -> Option<JsonPath> {
    if let Some(name) = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        // A dot separates names even inside the quotes, as it does for kubectl.
        return format!(".{name}").parse().ok();
    }
    let number = |digits: &str| if digits.is_empty() { Some(None) } else { digits.parse().ok().map(Some) };
    let numbers: Vec<_> = if text == "*" { ":" } else { text }.split(':').map(number).collect::<Option<_>>()?;
    let step = match numbers[..] {
        [index] => Step::Index(index.unwrap_or(0)),
        [start, end] => Step::Slice { start, end, stride: 1 },
        [start, end, stride] => Step::Slice { start, end, stride: stride.unwrap_or(1) },
        _ => return None,
    };
    Some(JsonPath(vec![step]))
}

fn filter(text: &str) -> Option<(Step, &str)> {
    let mut rest = &text[text.find([')', '"', '\''])?..];
    if !rest.starts_with(')') {
        rest = literal(rest)?.1;
    }
    let (test, rest) = text.split_at(text.len() - rest.len() + rest.find(')')?);
    let (left, comparison) = test.split_at(test.find(OPERATOR).unwrap_or(test.len()));
    let right = comparison.trim_start_matches(OPERATOR);
    let operator = &comparison[..comparison.len() - right.len()];
    let comparison = if operator.is_empty() { None } else { Some((operator.into(), right.parse().ok()?)) };
    Some((Step::Filter(left.parse().ok()?, comparison), rest.strip_prefix(")]")?))
}

fn literal(text: &str) -> Option<(Value, &str)> {
    if let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) {
        let (inside, rest) = split_unescaped(&text[1..], |character| character == quote);
        let json = if quote == '"' { inside.to_owned() } else { inside.replace('"', "\\\"").replace("\\'", "'") };
        return Some((serde_json::from_str(&format!("\"{json}\"")).ok()?, rest.strip_prefix(quote)?));
    }
    let (word, rest) = text.split_at(text.find([' ', '}']).unwrap_or(text.len()));
    let float = || word.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
    let value = word.parse().map(Value::Bool).or_else(|_| word.parse().map(Value::Int)).ok().or_else(float)?;
    Some((value, rest))
}
