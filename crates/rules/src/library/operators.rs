//! Comparison, arithmetic, `in` and `size`.

use jiff::SignedDuration;

use super::{Call, Function, Operands, Trait, formats, function, network, quantity, scan, semver, url};
use crate::datum::Outcome;
use crate::error::fail;
use crate::{Datum, EvalError, Moment};

macro_rules! ordering {
    ($holds:ident, $($signature:tt)+) => {
        function(concat!($($signature)+), |call| Ok(call.args[0].order(&call.args[1])?.$holds().into())).dynamic()
    };
}

macro_rules! scalar_ordering {
    ($name:literal, $holds:ident) => {
        ordering!(
            $holds,
            $name,
            "(T, U) -> bool for int uint double;",
            $name,
            "(T, T) -> bool for bool timestamp duration"
        )
    };
}

macro_rules! text_ordering {
    ($name:literal, $holds:ident) => {
        ordering!($holds, $name, "(T, T) -> bool for string bytes").costing(shorter)
    };
}

pub(super) static FUNCTIONS: &[Function] = &[
    function("_==_(A, A) -> bool", |call| Ok((call.args[0] == call.args[1]).into())).dynamic().costing(equality),
    function("_!=_(A, A) -> bool", |call| Ok((call.args[0] != call.args[1]).into())).dynamic().costing(shorter),
    scalar_ordering!("_<_", is_lt),
    scalar_ordering!("_<=_", is_le),
    scalar_ordering!("_>_", is_gt),
    scalar_ordering!("_>=_", is_ge),
    text_ordering!("_<_", is_lt),
    text_ordering!("_<=_", is_le),
    text_ordering!("_>_", is_gt),
    text_ordering!("_>=_", is_ge),
    function("!_(bool) -> bool", |call| Ok((!call.flag(0)?).into())).dynamic(),
    function("-_(T) -> T for int double", negate).dynamic(),
    function(
        "_+_(T, T) -> T for int uint double duration;
         _+_(timestamp, duration) -> timestamp; _+_(duration, timestamp) -> timestamp",
        |call| add(&call.args[0], &call.args[1]),
    )
    .dynamic(),
    function("_+_(T, T) -> T for string bytes", |call| add(&call.args[0], &call.args[1]))
        .dynamic()
        .costing(|args| scan(joined(args)))
        .sized(joined),
    function("_+_(list<A>, list<A>) -> list<A>", |call| add(&call.args[0], &call.args[1]))
        .with(&[Trait::Dynamic, Trait::KeepsElements])
        .sized(joined),
    function(
        "_-_(T, T) -> T for int uint double duration;
         _-_(timestamp, duration) -> timestamp; _-_(timestamp, timestamp) -> duration",
        subtract,
    )
    .dynamic(),
    function("_*_(T, T) -> T for int uint double", |call| match call.args {
        [Datum::Double(a), Datum::Double(b)] => Ok(Datum::Double(a * b)),
        args => whole(&args[0], &args[1], i128::checked_mul),
    })
    .dynamic(),
    function("_/_(T, T) -> T for int uint double", |call| match call.args {
        [Datum::Double(a), Datum::Double(b)] => Ok(Datum::Double(a / b)),
        [Datum::Int(_), Datum::Int(0)] | [Datum::Uint(_), Datum::Uint(0)] => fail!("division by zero"),
        args => whole(&args[0], &args[1], i128::checked_div),
    })
    .dynamic(),
    function("_%_(T, T) -> T for int uint", |call| match call.args {
        [Datum::Int(_), Datum::Int(0)] | [Datum::Uint(_), Datum::Uint(0)] => fail!("modulus by zero"),
        [Datum::Int(i64::MIN), Datum::Int(-1)] => fail!("integer overflow"),
        args => whole(&args[0], &args[1], i128::checked_rem),
    })
    .dynamic(),
    function("@in(A, list<A>) -> bool", contained).dynamic().costing(|args| match args.literal(1) {
        Some(Datum::Map(_)) => 1,
        _ => args.size(1),
    }),
    function("@in(A, map<A,B>) -> bool", contained).dynamic(),
    function(
        "size(T) -> int for string bytes list<A> map<A,B>; T.size() -> int for string bytes list<A> map<A,B>",
        |call| Ok(Datum::Int(call.args[0].size().ok_or_else(|| EvalError::NoOverloadOf("size".into()))? as i64)),
    )
    .dynamic(),
];

fn shorter(args: &dyn Operands) -> u64 {
    scan(args.size(0).min(args.size(1)))
}

fn joined(args: &dyn Operands) -> u64 {
    args.size(0).saturating_add(args.size(1))
}

fn equality(args: &dyn Operands) -> u64 {
    match args.opaque(0).filter(|name| args.opaque(1) == Some(name)) {
        Some(quantity::NAME | semver::NAME | network::IP | network::CIDR) => 1,
        Some(formats::NAME) => scan(64),
        Some(url::NAME) => scan(args.size(1)),
        _ => shorter(args),
    }
}

fn contained<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    match &call.args[1] {
        Datum::List(list) => Ok(list.contains(&call.args[0]).into()),
        Datum::Map(map) => Ok(map.get(&call.args[0]).is_some().into()),
        _ => Err(EvalError::NoOverload),
    }
}

fn negate<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    match call.args[0] {
        Datum::Double(number) => Ok(Datum::Double(-number)),
        Datum::Duration(nanoseconds) => signed(Some(-i128::from(nanoseconds))).map(Datum::Duration),
        ref number => whole(&Datum::Int(0), number, i128::checked_sub),
    }
}

pub(super) fn add<'a>(left: &Datum<'a>, right: &Datum<'a>) -> Outcome<'a> {
    match (left, right) {
        (Datum::Double(a), Datum::Double(b)) => Ok(Datum::Double(a + b)),
        (Datum::String(a), Datum::String(b)) => Ok([&**a, &**b].concat().into()),
        (Datum::Bytes(a), Datum::Bytes(b)) => Ok(Datum::Bytes([&**a, &**b].concat().into())),
        (Datum::List(a), Datum::List(b)) => Ok(Datum::List(a.concat(b))),
        (Datum::Duration(a), Datum::Duration(b)) => signed(Some(i128::from(*a) + i128::from(*b))).map(Datum::Duration),
        (Datum::Timestamp(moment), Datum::Duration(by)) | (Datum::Duration(by), Datum::Timestamp(moment)) => {
            shift(*moment, SignedDuration::from_nanos(*by))
        }
        _ => whole(left, right, i128::checked_add),
    }
}

fn subtract<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    match (&call.args[0], &call.args[1]) {
        (Datum::Double(a), Datum::Double(b)) => Ok(Datum::Double(a - b)),
        (Datum::Duration(a), Datum::Duration(b)) => signed(Some(i128::from(*a) - i128::from(*b))).map(Datum::Duration),
        (Datum::Timestamp(moment), Datum::Duration(by)) => shift(*moment, -SignedDuration::from_nanos(*by)),
        (Datum::Timestamp(a), Datum::Timestamp(b)) => {
            signed(Some(a.utc().duration_since(b.utc()).as_nanos())).map(Datum::Duration)
        }
        (left, right) => whole(left, right, i128::checked_sub),
    }
}

fn shift<'a>(moment: Moment, by: SignedDuration) -> Outcome<'a> {
    moment.plus(by).map(Datum::Timestamp).ok_or_else(|| EvalError::failed("timestamp overflow"))
}

/// Arithmetic on two integers of one type, whose result must fit that type.
fn whole<'a>(left: &Datum<'_>, right: &Datum<'_>, operation: fn(i128, i128) -> Option<i128>) -> Outcome<'a> {
    match (left, right) {
        (&Datum::Int(a), &Datum::Int(b)) => signed(operation(a.into(), b.into())).map(Datum::Int),
        (&Datum::Uint(a), &Datum::Uint(b)) => unsigned(operation(a.into(), b.into())).map(Datum::Uint),
        _ => Err(EvalError::NoOverload),
    }
}

pub(super) fn signed(number: Option<i128>) -> Result<i64, EvalError> {
    number.and_then(|number| number.try_into().ok()).ok_or_else(|| EvalError::failed("integer overflow"))
}

pub(super) fn unsigned(number: Option<i128>) -> Result<u64, EvalError> {
    number.and_then(|number| number.try_into().ok()).ok_or_else(|| EvalError::failed("unsigned integer overflow"))
}
