//! Semantic versions.

use std::cmp::Ordering;

use semver::{BuildMetadata, Version};

use super::{Call, Function, function, opaque};
use crate::error::fail;
use crate::{Datum, EvalError};

pub(crate) const NAME: &str = "kubernetes.Semver";

/// A version without its build metadata, which no comparison looks at.
#[derive(Debug, PartialEq)]
struct Semver(Version);

opaque!(Semver, NAME);

pub(super) static FUNCTIONS: &[Function] = &[
    function("isSemver(string) -> bool; isSemver(string, bool) -> bool", |call| Ok(parse(call).is_ok().into()))
        .scanning(),
    function("semver(string) -> Semver; semver(string, bool) -> Semver", |call| parse(call).map(Datum::opaque))
        .scanning(),
    function("Semver.major() -> int", |call| Ok(Datum::Int(call.value::<Semver>(0)?.0.major as i64))),
    function("Semver.minor() -> int", |call| Ok(Datum::Int(call.value::<Semver>(0)?.0.minor as i64))),
    function("Semver.patch() -> int", |call| Ok(Datum::Int(call.value::<Semver>(0)?.0.patch as i64))),
    function("Semver.isLessThan(Semver) -> bool", |call| Ok(order(call)?.is_lt().into())),
    function("Semver.isGreaterThan(Semver) -> bool", |call| Ok(order(call)?.is_gt().into())),
    function("Semver.compareTo(Semver) -> int", |call| Ok(Datum::Int(order(call)? as i64))),
];

fn order(call: &Call<'_, '_>) -> Result<Ordering, EvalError> {
    Ok(call.value::<Semver>(0)?.0.cmp(&call.value::<Semver>(1)?.0))
}

fn parse(call: &Call<'_, '_>) -> Result<Semver, EvalError> {
    let text = if call.flag(1) == Ok(true) { &normalized(call.text(0)?)? } else { call.text(0)? };
    let overflows =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()) && part.parse::<u64>().is_err();
    match Version::parse(text) {
        Ok(version) if version.pre.split('.').any(overflows) => fail!("pre-release number out of range"),
        Ok(version) => Ok(Semver(Version { build: BuildMetadata::EMPTY, ..version })),
        Err(_) if text.is_empty() => fail!("Version string empty"),
        Err(_) if text.matches('.').count() < 2 => fail!("No Major.Minor.Patch elements found"),
        Err(error) => Err(EvalError::failed(error)),
    }
}

/// Drops a leading `v` and leading zeros, and fills in a missing minor or patch number.
fn normalized(text: &str) -> Result<String, EvalError> {
    let trim = |part: &str| match part.trim_start_matches('0') {
        _ if part.len() <= 1 => part.to_owned(),
        rest if rest.starts_with(|first: char| first.is_ascii_digit()) => rest.to_owned(),
        rest => format!("0{rest}"),
    };
    let mut parts: Vec<_> = text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trim).collect();
    if parts.len() < 3 && parts.last().is_some_and(|last| last.contains(['+', '-'])) {
        fail!("short version cannot contain PreRelease/Build meta data");
    }
    parts.resize(3, "0".into());
    Ok(parts.join("."))
}
