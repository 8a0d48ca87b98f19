//! Moments as objects carry them: RFC 3339 in UTC.

use jiff::fmt::temporal::DateTimePrinter;
pub use jiff::{SignedDuration, Timestamp};

use crate::Str;

/// Reads RFC 3339 and nothing looser: a `T`, seconds, and `Z` or a `±hh:mm` offset.
pub fn parse(text: &str) -> Option<Timestamp> {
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
    text.parse().ok().filter(|_| strict && clock[17] < b'6')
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
    DateTimePrinter::new().precision(Some(digits)).timestamp_to_string(&moment).into()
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
    fn looser_forms_are_refused() {
        for text in ["2001-02-03", "2001-02-03T04:05:06", "2001-02-30T04:05:06Z", "2001-02-03 04:05:06Z", "é"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
