//! Lists taken as sets.

use super::{Function, Operands, function};
use crate::List;

pub(super) static FUNCTIONS: &[Function] = &[
    function("sets.contains(list<A>, list<A>) -> bool", |call| Ok(includes(call.list(0)?, call.list(1)?).into()))
        .costing(|args| cost(args, 1)),
    function("sets.equivalent(list<A>, list<A>) -> bool", |call| {
        let (left, right) = (call.list(0)?, call.list(1)?);
        Ok((includes(left, right) && includes(right, left)).into())
    })
    .costing(|args| cost(args, 2)),
    function("sets.intersects(list<A>, list<A>) -> bool", |call| {
        let right = call.list(1)?;
        Ok(call.list(0)?.iter().any(|item| right.contains(&item)).into())
    })
    .costing(|args| cost(args, 1)),
];

/// Every pair is paid for ahead of time, so comparing them all stays within the limit.
fn cost(args: &dyn Operands, passes: u64) -> u64 {
    args.size(0).saturating_mul(args.size(1)).saturating_mul(passes).saturating_add(1)
}

fn includes<'a>(whole: &List<'a>, part: &List<'a>) -> bool {
    part.iter().all(|item| whole.contains(&item))
}
