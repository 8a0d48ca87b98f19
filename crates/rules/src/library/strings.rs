//! Searching and rewriting text. Positions count characters.

use super::call::{afford, texts};
use super::conversions::shown;
use super::{Call, Function, Operands, Run, function, scale, scan};
use crate::datum::Outcome;
use crate::error::fail;
use crate::{Datum, EvalError};

/// A function whose result is no longer than its receiver.
const fn rewriting(signatures: &'static str, run: Run) -> Function {
    function(signatures, run).scanning().sized(|args| args.size(0))
}

pub(super) static FUNCTIONS: &[Function] = &[
    function("string.contains(string) -> bool", |call| Ok(call.text(0)?.contains(call.text(1)?).into()))
        .dynamic()
        .costing(|args| scan(args.size(0)).saturating_mul(scan(args.size(1)))),
    function("string.startsWith(string) -> bool", |call| Ok(call.text(0)?.starts_with(call.text(1)?).into()))
        .dynamic()
        .costing(|args| scan(args.size(1))),
    function("string.endsWith(string) -> bool", |call| Ok(call.text(0)?.ends_with(call.text(1)?).into()))
        .dynamic()
        .costing(|args| scan(args.size(1))),
    function("string.charAt(int) -> string", |call| {
        let rest = &call.text(0)?[offset(call.text(0)?, call.int(1)?)?..];
        Ok(rest[..rest.ceil_char_boundary(1)].to_owned().into())
    }),
    function("string.indexOf(string) -> int; string.indexOf(string, int) -> int", index_of)
        .costing(|args| args.traversal()),
    function("string.lastIndexOf(string) -> int; string.lastIndexOf(string, int) -> int", last_index_of)
        .costing(|args| args.traversal()),
    rewriting("string.lowerAscii() -> string", |call| Ok(call.text(0)?.to_ascii_lowercase().into())),
    rewriting("string.upperAscii() -> string", |call| Ok(call.text(0)?.to_ascii_uppercase().into())),
    rewriting("string.trim() -> string", |call| Ok(call.text(0)?.trim().to_owned().into())),
    rewriting("string.substring(int) -> string; string.substring(int, int) -> string", substring),
    function("string.replace(string, string) -> string; string.replace(string, string, int) -> string", replace)
        .costing(|args| scale(args.size(0), 0.2))
        .sized(replaced_size),
    function("string.split(string) -> list<string>; string.split(string, int) -> list<string>", split)
        .costing(|args| scale(args.size(0), 0.2))
        .sized(|args| if let Some(&Datum::Int(limit)) = args.literal(2) { limit as u64 } else { args.size(0) }),
    function("list<string>.join() -> string; list<string>.join(string) -> string", join)
        .costing(|args| scan(joined_size(args)))
        .sized(joined_size),
    function("strings.quote(string) -> string", |call| Ok(quote(call.text(0)?).into()))
        .scanning()
        .sized(|args| args.size(0).saturating_mul(2).saturating_add(2)),
];

/// Where the character at `position` starts. The position may be that of the end.
fn offset(text: &str, position: i64) -> Result<usize, EvalError> {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    match usize::try_from(position).ok().and_then(|position| offsets.nth(position)) {
        Some(offset) => Ok(offset),
        None => fail!("index out of range: {position}"),
    }
}

fn position<'a>(text: &str, offset: Option<usize>) -> Outcome<'a> {
    Ok(Datum::Int(offset.map_or(-1, |offset| text[..offset].chars().count() as i64)))
}

/// Where a search starts, unless that is past the last character.
fn search_start(text: &str, position: i64) -> Result<Option<usize>, EvalError> {
    match offset(text, position) {
        Err(error) if position < 0 => Err(error),
        found => Ok(found.ok().filter(|start| *start < text.len())),
    }
}

fn index_of<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    let (text, wanted, from) = (call.text(0)?, call.text(1)?, call.int(2).unwrap_or(0));
    if wanted.is_empty() {
        return Ok(from.into());
    }
    position(text, search_start(text, from)?.and_then(|start| Some(start + text[start..].find(wanted)?)))
}

fn last_index_of<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    let (text, wanted) = (call.text(0)?, call.text(1)?);
    let Ok(from) = call.int(2) else { return position(text, text.rfind(wanted)) };
    if wanted.is_empty() {
        return Ok(from.into());
    }
    let end = search_start(text, from)?.map(|start| text.floor_char_boundary(start + wanted.len()));
    position(text, end.and_then(|end| text[..end].rfind(wanted)))
}

fn substring<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    let (text, start) = (call.text(0)?, call.int(1)?);
    let range = match call.int(2) {
        Ok(end) if start > end => fail!("invalid substring range. start: {start}, end: {end}"),
        Ok(end) => offset(text, start)?..offset(text, end)?,
        Err(_) => offset(text, start)?..text.len(),
    };
    Ok(text[range].to_owned().into())
}

fn replace<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    let (text, old, new, limit) = (call.text(0)?, call.text(1)?, call.text(2)?, call.limit(3));
    afford(text.matches(old).take(limit).count().saturating_mul(new.len()))?;
    Ok(text.replacen(old, new, limit).into())
}

fn replaced_size(args: &dyn Operands) -> u64 {
    let (text, new) = (args.size(0), args.size(2));
    match args.literal(1).and_then(Datum::size).unwrap_or(0) as u64 {
        0 => text.saturating_add(1).saturating_mul(new).saturating_add(text),
        old if new <= old => text,
        old => text.div_ceil(old).saturating_mul(new),
    }
}

fn split<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    let (text, separator, limit) = (call.text(0)?, call.text(1)?, call.limit(2));
    if !separator.is_empty() {
        return Ok(texts(text.splitn(limit, separator)));
    }
    let characters = text.char_indices().take(limit).enumerate();
    Ok(texts(characters.map(
        |(index, (at, sign))| {
            if index + 1 == limit { &text[at..] } else { &text[at..at + sign.len_utf8()] }
        },
    )))
}

fn join<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    let (mut joined, separator) = (String::new(), call.text(1).unwrap_or(""));
    for (index, item) in call.list(0)?.iter().enumerate() {
        let Some(text) = item.as_str() else { fail!("join: invalid input: {}", shown(&item)) };
        joined.extend([if index == 0 { "" } else { separator }, text]);
    }
    // Kubernetes estimates one pass, and charges for two.
    call.meter.charge(scan(joined_size(call))).map(|()| joined.into())
}

fn joined_size(args: &dyn Operands) -> u64 {
    args.size(0).saturating_sub(1).saturating_mul(args.size(1)).saturating_add(args.text_of_items())
}

pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for sign in text.chars() {
        match "\x07\x08\x0c\n\r\t\x0b\\\"".find(sign) {
            Some(index) => quoted.extend(['\\', b"abfnrtv\\\""[index].into()]),
            None => quoted.push(sign),
        }
    }
    quoted + "\""
}
