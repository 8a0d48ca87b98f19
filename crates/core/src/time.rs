//! Moments as objects carry them: RFC 3339 in UTC.

use jiff::civil::DateTime;
use jiff::fmt::StdFmtWrite;
use jiff::fmt::temporal::{DateTimePrinter, Pieces};
use jiff::tz::Offset;
pub use jiff::{SignedDuration, Timestamp};

use crate::Str;

/// Reads RFC 3339 and nothing looser: a `T`, seconds, and `Z` or a `±hh:mm` offset.
pub fn parse(text: &str) -> Option<Timestamp> {
    parse_local(text).and_then(|(clock, offset)| offset.to_timestamp(clock).ok())
}

/// Like [`parse`], but keeps the offset, and reaches the last day of the year 9999 as a [`Timestamp`] does not.
pub fn parse_local(text: &str) -> Option<(DateTime, Offset)> {
    let fits = |text: &[u8], form: &[u8]| {
        text.len() == form.len()
            && text.iter().zip(form).all(|(got, want)| if *want == b'0' { got.is_ascii_digit() } else { got == want })
    };
    let (clock, rest) = text.as_bytes().split_at_checked(19)?;
    let zone = match rest {
        [b'.' | b',', rest @ ..] => &rest[rest.iter().take_while(|byte| byte.is_ascii_digit()).count()..],
        _ => rest,
    };
    let strict =
        fits(clock, b"0000-00-00T00:00:00") && (zone == b"Z" || fits(zone, b"+00:00") || fits(zone, b"-00:00"));
    let pieces = Pieces::parse(text).ok().filter(|_| strict && clock[17] < b'6')?;
    Some((pieces.date().to_datetime(pieces.time()?), pieces.to_numeric_offset()?))
}

/// Reads a duration as Go writes it, such as `-1h30.5m`. It must fit 64 bits of nanoseconds.
pub fn parse_duration(text: &str) -> Option<SignedDuration> {
    let numeric = |sign: char| sign.is_ascii_digit() || sign == '.';
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(SignedDuration::ZERO);
    }
    let mut total = 0i128;
    loop {
        let (number, tail) = rest.split_at(rest.find(|sign| !numeric(sign))?);
        let (unit, tail) = tail.split_at(tail.find(numeric).unwrap_or(tail.len()));
        let unit: i64 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        number.parse::<f64>().ok()?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let whole = if whole.is_empty() { 0 } else { whole.parse::<u64>().ok()? };
        let fraction = fraction.bytes().rev().fold(0, |sum, digit| (sum + i64::from(digit - b'0') * unit) / 10);
        total = total.checked_add(i128::from(whole) * i128::from(unit) + i128::from(fraction))?;
        if tail.is_empty() {
            let signed = if text.starts_with('-') { -total } else { total };
            return signed.try_into().ok().map(SignedDuration::from_nanos);
        }
        rest = tail;
    }
}

/// A `Time`: whole seconds.
pub fn format(moment: Timestamp) -> Str {
    print(moment, 0)
}

/// A `MicroTime`: always six digits of fraction.
pub fn format_micro(moment: Timestamp) -> Str {
    print(moment, 6)
}

fn print(moment: Timestamp, digits: u8) -> Str {
    let mut text = Str::default();
    // Writing to a string cannot fail.
    let _ = DateTimePrinter::new().precision(Some(digits)).print_timestamp(&moment, StdFmtWrite(&mut text));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_become_utc() {
        let moment = parse("2001-02-03T04:05:06.9999999+02:00").unwrap();
        assert_eq!(format(moment), "2001-02-03T02:05:06Z");
        assert_eq!(format_micro(moment), "2001-02-03T02:05:06.999999Z");
    }

    #[test]
    fn durations_read_as_in_go() {
        let cases = [("0", 0), ("-1.5us", -1500), ("+.5s1ns", 500_000_001), ("1.h", 3_600_000_000_000), ("1.9ns", 1)];
        for (text, nanoseconds) in cases {
            assert_eq!(parse_duration(text), Some(SignedDuration::from_nanos(nanoseconds)), "{text}");
        }
        for text in ["", "1", "s", ".s", "1d", "1s1", "1 s", "--1s", "1.2.3s", "2562048h"] {
            assert_eq!(parse_duration(text), None, "{text}");
        }
    }

    #[test]
    fn looser_forms_are_refused() {
        for text in ["2001-02-03", "2001-02-03T04:05:06", "2001-02-30T04:05:06Z", "2001-02-03 04:05:06Z", "é"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
