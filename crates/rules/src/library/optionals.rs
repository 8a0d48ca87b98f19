//! Values that may be absent.

use super::{Function, Trait, function};
use crate::{Datum, EvalError};

pub(super) static FUNCTIONS: &[Function] = &[
    function("optional.of(A) -> optional<A>", |call| Ok(Datum::optional(Some(call.args[0].clone())))),
    function("optional.ofNonZeroValue(A) -> optional<A>", |call| {
        Ok(Datum::optional(Some(&call.args[0]).filter(|value| !is_zero(value)).cloned()))
    }),
    function("optional.none() -> optional<A>", |_| Ok(Datum::Optional(None))),
    function("optional<A>.hasValue() -> bool", |call| Ok(call.optional(0)?.is_some().into())),
    function("optional<A>.value() -> A", |call| {
        call.optional(0)?.cloned().ok_or_else(|| EvalError::failed("optional.none() dereference"))
    }),
    function("optional<A>.or(optional<A>) -> optional<A>", |call| {
        Ok(call.args[usize::from(matches!(call.optional(0), Ok(None)))].clone())
    })
    .with(&[Trait::Dynamic, Trait::Fallback]),
    function("optional<A>.orValue(A) -> A", |call| {
        Ok(call.optional(0).map_or(&call.args[0], |content| content.unwrap_or(&call.args[1])).clone())
    })
    .with(&[Trait::Dynamic, Trait::Fallback]),
    function("list<A>.first() -> optional<A>", |call| Ok(Datum::optional(call.list(0)?.get(0)))),
    function("list<A>.last() -> optional<A>", |call| Ok(Datum::optional(call.list(0)?.iter().next_back()))),
    function("optional.unwrap(list<optional<A>>) -> list<A>; list<optional<A>>.unwrapOpt() -> list<A>", |call| {
        let content = |item| match item {
            Datum::Optional(content) => content.as_deref().cloned().map(Ok),
            _ => Some(Err(EvalError::NoOverload)),
        };
        call.list(0)?.iter().filter_map(content).collect()
    }),
];

fn is_zero(value: &Datum<'_>) -> bool {
    match value {
        Datum::Null | Datum::Bool(false) | Datum::Duration(0) => true,
        Datum::Timestamp(moment) => moment.utc() == jiff::civil::date(1, 1, 1).at(0, 0, 0, 0),
        // Kubernetes asks only the lists and maps that an expression builds.
        Datum::List(list) if list.is_tree() => false,
        Datum::Map(map) if map.is_tree() => false,
        _ => value.size() == Some(0) || value.double() == Some(0.0),
    }
}
