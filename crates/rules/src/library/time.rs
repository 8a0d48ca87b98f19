//! The parts of timestamps and durations.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

use super::{Call, Function, function};
use crate::datum::Outcome;
use crate::error::fail;
use crate::{Datum, EvalError, Moment};

/// A part of the clock in UTC, or in the zone that an argument names.
macro_rules! clock_part {
    ($name:literal, $part:expr) => {
        function(concat!("timestamp.", $name, "() -> int; timestamp.", $name, "(string) -> int"), |call| {
            read_clock(call, $part)
        })
    };
}

pub(super) static FUNCTIONS: &[Function] = &[
    clock_part!("getFullYear", |clock| clock.year()),
    clock_part!("getMonth", |clock| i16::from(clock.month()) - 1),
    clock_part!("getDayOfYear", |clock| clock.day_of_year() - 1),
    clock_part!("getDayOfMonth", |clock| i16::from(clock.day()) - 1),
    clock_part!("getDate", |clock| clock.day().into()),
    clock_part!("getDayOfWeek", |clock| clock.weekday().to_sunday_zero_offset().into()),
    clock_part!("getHours", |clock| clock.hour().into()),
    clock_part!("getMinutes", |clock| clock.minute().into()),
    clock_part!("getSeconds", |clock| clock.second().into()),
    clock_part!("getMilliseconds", |clock| clock.millisecond()),
    function("duration.getHours() -> int", |call| count(call, 3_600_000_000_000)),
    function("duration.getMinutes() -> int", |call| count(call, 60_000_000_000)),
    function("duration.getSeconds() -> int", |call| count(call, 1_000_000_000)),
    function("duration.getMilliseconds() -> int", |call| count(call, 1_000_000)),
];

fn count<'a>(call: &Call<'_, 'a>, unit: i64) -> Outcome<'a> {
    let Datum::Duration(nanoseconds) = call.args[0] else { return Err(EvalError::NoOverload) };
    Ok(Datum::Int(nanoseconds / unit))
}

fn read_clock<'a>(call: &Call<'_, 'a>, part: fn(DateTime) -> i16) -> Outcome<'a> {
    let moment = call.moment(0)?;
    let offset = call.text(1).map_or(Ok(Offset::UTC), |zone| offset(zone, moment))?;
    Ok(Datum::Int(part(moment.clock(offset)).into()))
}

/// The offset at `moment` of a zone such as `-08:00` or `Europe/Paris`.
fn offset(zone: &str, moment: Moment) -> Result<Offset, EvalError> {
    if matches!(zone, "" | "Local") {
        return Ok(Offset::UTC);
    }
    let Some((hours, minutes)) = zone.split_once(':') else {
        // The library ignores case, and Go does not.
        let Some(named) = TimeZone::get(zone).ok().filter(|named| named.iana_name() == Some(zone)) else {
            fail!("unknown time zone {zone}")
        };
        return Ok(named.to_offset(Timestamp::from_second(moment.seconds()).unwrap_or(Timestamp::MAX)));
    };
    let number = |text: &str| match text.parse::<i16>() {
        Ok(number) => Ok(i32::from(number)),
        Err(_) => fail!("strconv.Atoi: parsing {text:?}: invalid syntax"),
    };
    let minutes = number(hours)? * 60 + number(minutes)? * if zone.starts_with('-') { -1 } else { 1 };
    Offset::from_seconds(minutes * 60).map_err(EvalError::failed)
}
