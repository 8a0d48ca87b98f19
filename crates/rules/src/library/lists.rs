//! Kubernetes' functions on lists.

use std::cmp::Ordering;

use super::operators::add;
use super::{Call, Function, Run, function};
use crate::Datum;
use crate::datum::Outcome;
use crate::error::fail;

macro_rules! of_ordered {
    ($signature:literal) => {
        concat!($signature, " for int uint double bool duration timestamp string bytes")
    };
}

const fn traversing(signatures: &'static str, run: Run) -> Function {
    function(signatures, run).costing(|args| args.traversal())
}

pub(super) static FUNCTIONS: &[Function] = &[
    traversing(of_ordered!("list<T>.isSorted() -> bool"), |call| {
        Ok(call.list(0)?.iter().is_sorted_by(|a, b| a.order(b) != Ok(Ordering::Greater)).into())
    }),
    traversing(of_ordered!("list<T>.min() -> T"), |call| extreme(call, "min", Ordering::Greater)),
    traversing(of_ordered!("list<T>.max() -> T"), |call| extreme(call, "max", Ordering::Less)),
    traversing("list<int>.sum() -> int", |call| sum(call, Datum::Int(0))),
    traversing("list<uint>.sum() -> uint", |call| sum(call, Datum::Uint(0))),
    traversing("list<double>.sum() -> double", |call| sum(call, Datum::Double(0.0))),
    traversing("list<duration>.sum() -> duration", |call| sum(call, Datum::Duration(0))),
    traversing("list<A>.indexOf(A) -> int", |call| {
        Ok(Datum::Int(call.list(0)?.iter().position(|item| item == call.args[1]).map_or(-1, |index| index as i64)))
    }),
    traversing("list<A>.lastIndexOf(A) -> int", |call| {
        let list = call.list(0)?;
        let behind = list.iter().rev().position(|item| item == call.args[1]).unwrap_or(list.len());
        Ok(Datum::Int((list.len() - behind) as i64 - 1))
    }),
];

/// The first item that is never `beaten` in comparison with a later one.
fn extreme<'a>(call: &Call<'_, 'a>, name: &str, beaten: Ordering) -> Outcome<'a> {
    match call.list(0)?.iter().reduce(|best, item| if best.order(&item) == Ok(beaten) { item } else { best }) {
        Some(best) => Ok(best),
        None => fail!("{name} called on empty list"),
    }
}

fn sum<'a>(call: &Call<'_, 'a>, zero: Datum<'a>) -> Outcome<'a> {
    call.list(0)?.iter().try_fold(zero, |sum, item| add(&sum, &item))
}
