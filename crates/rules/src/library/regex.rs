//! Regular expressions, in Go's dialect.

use regex::Regex;
use skeg_schema::Pattern;

use super::call::texts;
use super::{Call, Function, Operands, Run, Trait, function, scale, scan};
use crate::Datum;
use crate::datum::Outcome;
use crate::error::{Issue, fail};
use crate::program::Node;

/// What compiling a pattern that is not a constant counts as, in bytes built. Kubernetes charges nothing for it.
const COMPILATION: usize = 1 << 10;
/// On top of that. A pattern as short as `\pL{1000}` compiles to tens of megabytes.
const COMPILATION_PER_ATOM: usize = 16;

const fn finding(signatures: &'static str, run: Run) -> Function {
    function(signatures, run).with(&[Trait::Pattern]).costing(cost).sized(|args| args.size(0))
}

pub(super) static FUNCTIONS: &[Function] = &[
    function("string.matches(string) -> bool", matches)
        .with(&[Trait::Dynamic, Trait::Pattern])
        .costing(cost)
        .vetted(vet),
    function("matches(string, string) -> bool", matches).with(&[Trait::Dynamic, Trait::Pattern]),
    finding("string.find(string) -> string", |call| {
        search(call, "Illegal regex: ", |regex, text| {
            regex.find(text).map_or("", |found| found.as_str()).to_owned().into()
        })
    }),
    finding("string.findAll(string) -> list<string>; string.findAll(string, int) -> list<string>", |call| {
        search(call, "Illegal regex: ", |regex, text| {
            texts(regex.find_iter(text).take(call.limit(2)).map(|found| found.as_str()))
        })
    }),
];

fn cost(args: &dyn Operands) -> u64 {
    scan(args.size(0).saturating_add(1)).saturating_mul(scale(args.size(1), 0.25))
}

fn vet(call: &Node) -> Result<(), Issue> {
    match call.args[1].constant().and_then(Datum::as_str).map(Pattern::check) {
        Some(Err(_)) => Err(Issue::new(call.args[1].at, "invalid matches argument")),
        _ => Ok(()),
    }
}

fn matches<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    search(call, "", |regex, text| regex.is_match(text).into())
}

fn search<'a>(call: &Call<'_, 'a>, complaint: &str, find: impl FnOnce(&Regex, &str) -> Datum<'a>) -> Outcome<'a> {
    let pattern = match call.pattern {
        Some(pattern) => pattern,
        None => &Pattern::shared(call.text(1)?),
    };
    if call.pattern.is_none() {
        call.meter.build(pattern.atoms().saturating_mul(COMPILATION_PER_ATOM).saturating_add(COMPILATION))?;
    }
    match pattern.regex() {
        Ok(regex) => Ok(find(regex, call.text(0)?)),
        Err(error) => fail!("{complaint}{error}"),
    }
}
