//! The functions that are named after types.

use super::operators::{signed, unsigned};
use super::{Call, Function, Run, Trait, function};
use crate::datum::Outcome;
use crate::error::{Issue, fail};
use crate::program::Node;
use crate::{Datum, EvalError, Moment};

const fn conversion(signatures: &'static str, run: Run) -> Function {
    function(signatures, run).with(&[Trait::Conversion])
}

pub(super) static FUNCTIONS: &[Function] = &[
    conversion("bool(T) -> bool for bool string", |call| match call.text(0) {
        Ok("1" | "t" | "T" | "true" | "TRUE" | "True") => Ok(true.into()),
        Ok("0" | "f" | "F" | "false" | "FALSE" | "False") => Ok(false.into()),
        Ok(_) => Err(unconvertible("bool")),
        Err(_) => same(call),
    }),
    conversion("int(T) -> int for int uint double string timestamp duration", |call| match &call.args[0] {
        Datum::String(text) => text.parse().map(Datum::Int).map_err(|_| unconvertible("int")),
        Datum::Timestamp(moment) => Ok(moment.seconds().into()),
        Datum::Duration(nanoseconds) => Ok(Datum::Int(*nanoseconds)),
        Datum::Double(number) => signed((*number > i64::MIN as f64).then_some(*number as i128)).map(Datum::Int),
        number => signed(number.integer()).map(Datum::Int),
    }),
    conversion("uint(T) -> uint for int uint double string", |call| match &call.args[0] {
        Datum::String(text) => {
            text.parse().ok().filter(|_| !text.starts_with('+')).map(Datum::Uint).ok_or_else(|| unconvertible("uint"))
        }
        Datum::Double(number) => unsigned((*number >= 0.0).then_some(*number as i128)).map(Datum::Uint),
        number => unsigned(number.integer()).map(Datum::Uint),
    }),
    conversion("double(T) -> double for int uint double string", |call| {
        let overflows = |text: &str, number: f64| number.is_infinite() && text.contains(char::is_numeric);
        let number = match call.text(0) {
            Ok(text) => text.parse().ok().filter(|number| !overflows(text, *number)),
            Err(_) => call.args[0].double(),
        };
        number.map(Datum::Double).ok_or_else(|| unconvertible("double"))
    }),
    conversion("string(T) -> string for string bool int uint double timestamp duration", |call| match &call.args[0] {
        Datum::String(_) => same(call),
        other => Ok(shown(other).into()),
    }),
    conversion("string(bytes) -> string", |call| match &call.args[0] {
        Datum::Bytes(bytes) => utf8(bytes).map(|text| text.to_owned().into()),
        _ => Err(EvalError::NoOverload),
    })
    .scanning()
    .sized(|args| args.size(0)),
    conversion("bytes(bytes) -> bytes", same),
    conversion("bytes(string) -> bytes", |call| Ok(Datum::Bytes(call.text(0)?.as_bytes().into())))
        .scanning()
        .sized(|args| args.size(0).saturating_mul(4)),
    conversion("duration(T) -> duration for duration string int", |call| duration(&call.args[0]))
        .vetted(|node| vet(node, "duration", duration)),
    conversion("timestamp(T) -> timestamp for timestamp string int", |call| timestamp(&call.args[0]))
        .vetted(|node| vet(node, "timestamp", timestamp)),
    conversion("type(A) -> type<A>", |call| Ok(Datum::Type(call.args[0].type_name()))),
    function("dyn(A) -> dyn", same).with(&[Trait::Conversion, Trait::KeepsElements]).sized(|args| args.size(0)),
];

fn same<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    Ok(call.args[0].clone())
}

fn unconvertible(to: &str) -> EvalError {
    EvalError::Failed(format!("type conversion error from 'string' to '{to}'"))
}

pub(super) fn utf8(bytes: &[u8]) -> Result<&str, EvalError> {
    str::from_utf8(bytes).map_err(|_| EvalError::failed("invalid UTF-8 in bytes, cannot convert to string"))
}

fn duration<'a>(value: &Datum<'a>) -> Outcome<'a> {
    let text = match value {
        Datum::String(text) => text,
        // Kubernetes declares this overload without implementing it.
        Datum::Int(_) => fail!("type conversion error from 'int' to 'google.protobuf.Duration'"),
        _ => return Ok(value.clone()),
    };
    let duration = skeg_core::time::parse_duration(text).ok_or_else(|| unconvertible("google.protobuf.Duration"))?;
    signed(Some(duration.as_nanos())).map(Datum::Duration)
}

fn timestamp<'a>(value: &Datum<'a>) -> Outcome<'a> {
    let moment = match value {
        Datum::Int(seconds) => Moment::from_seconds(*seconds),
        Datum::String(text) if skeg_core::time::parse_local(text).is_some() => Moment::parse(text),
        Datum::String(_) => return Err(unconvertible("google.protobuf.Timestamp")),
        _ => return Ok(value.clone()),
    };
    moment.map(Datum::Timestamp).ok_or_else(|| EvalError::failed("timestamp overflow"))
}

fn vet(call: &Node, name: &str, convert: for<'a> fn(&Datum<'a>) -> Outcome<'a>) -> Result<(), Issue> {
    match call.args[0].constant().map(convert) {
        Some(Err(_)) => Err(Issue::new(call.args[0].at, format!("invalid {name} argument"))),
        _ => Ok(()),
    }
}

/// What `string` makes of a scalar, and the name of the type of anything else.
pub(crate) fn shown(value: &Datum<'_>) -> String {
    match value {
        Datum::Null => "null".into(),
        Datum::Bool(flag) => flag.to_string(),
        Datum::Int(number) => number.to_string(),
        Datum::Uint(number) => number.to_string(),
        Datum::Double(number) => shown_double(*number),
        Datum::String(text) => text.to_string(),
        Datum::Timestamp(moment) => moment.to_string(),
        Datum::Duration(nanoseconds) => format!("{}s", jiff::SignedDuration::from_nanos(*nanoseconds).as_secs_f64()),
        Datum::Type(name) => (*name).into(),
        other => other.type_name().into(),
    }
}

/// Go's `%g`.
fn shown_double(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => number.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None if number.is_nan() => scientific,
        None => if number > 0.0 { "+Inf" } else { "-Inf" }.into(),
    }
}
