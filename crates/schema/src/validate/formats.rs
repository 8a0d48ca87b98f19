//! The values of `format` that Kubernetes checks. Any other is accepted and means nothing.

use std::net::Ipv6Addr;
use std::sync::LazyLock;

use skeg_core::time::{self, SignedDuration};
use skeg_core::{Url, net};

use crate::Pattern;

/// Whether `$text` matches `$pattern`, which is compiled on first use.
macro_rules! fits {
    ($text:expr, $($pattern:literal),+) => {{
        static PATTERN: LazyLock<Pattern> = LazyLock::new(|| Pattern::shared(concat!($($pattern),+)));
        PATTERN.regex().is_ok_and(|regex| regex.is_match($text))
    }};
}

/// Whether `text` has the `format`, as any text has an unknown one.
///
/// ```
/// assert!(skeg_schema::has_format("date-time", "2016-02-29T10:00:00Z"));
/// assert!(!skeg_schema::has_format("date", "2015-02-29"));
/// ```
pub fn has_format(format: &str, text: &str) -> bool {
    test(format).is_none_or(|passes| passes(text))
}

/// Whether Kubernetes checks text against this `format`.
pub fn is_known_format(format: &str) -> bool {
    test(format).is_some()
}

fn test(format: &str) -> Option<fn(&str) -> bool> {
    Some(match format {
        "bsonobjectid" => |text| text.len() == 24 && is_hexadecimal(text),
        "byte" => is_base64,
        "cidr" => |text| net::lenient_cidr(text).is_some(),
        "creditcard" => is_credit_card,
        "date" => is_date,
        "datetime" | "date-time" => is_date_time,
        "duration" => |text| parse_duration(text).is_some(),
        "email" => is_email,
        "hexcolor" => |text| fits!(text, "^#?([[:xdigit:]]{3}){1,2}$"),
        "hostname" => is_hostname,
        "ipv4" => |text| text.contains('.') && net::lenient_ip(text).is_some(),
        "ipv6" => |text| text.parse::<Ipv6Addr>().is_ok(),
        "isbn" => |text| is_isbn10(text) || is_isbn13(text),
        "isbn10" => is_isbn10,
        "isbn13" => is_isbn13,
        "mac" => is_mac,
        "password" => |_| true,
        "rgbcolor" => is_rgb_color,
        "ssn" => |text| fits!(text, r"^\d{3}[- ]\d{2}[- ]\d{4}$"),
        "uri" => |text| Url::parse_request(text).is_ok(),
        "uuid" => |text| uuid_marks(text).is_some(),
        "uuid3" => |text| matches!(uuid_marks(text), Some((3, _))),
        "uuid4" => |text| matches!(uuid_marks(text), Some((4, 8..12))),
        "uuid5" => |text| matches!(uuid_marks(text), Some((5, 8..12))),
        // Dashes in the name do not count.
        _ if format.contains('-') => return test(&format.replace('-', "")),
        _ => return None,
    })
}

fn is_hexadecimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_base64(text: &str) -> bool {
    let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    !text.is_empty() && text.len().is_multiple_of(4) && digits.bytes().all(is_digit)
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && time::parse_local(&format!("{text}T00:00:00Z")).is_some()
}

fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    parts.next().zip(parts.next()).is_some_and(|(date, clock)| {
        is_date(date) && fits!(clock, r"^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?([zZ]|[+-]\d\d:\d\d)$")
    })
}

/// Reads `format: duration`: Go's own form, or else the sum of each number in `text` that the name of a unit follows.
///
/// ```
/// assert_eq!(skeg_schema::parse_duration("1 day and 2hr"), skeg_schema::parse_duration("26h"));
/// ```
pub fn parse_duration(text: &str) -> Option<SignedDuration> {
    const SECOND: i64 = 1_000_000_000;
    const UNITS: [(&[&str], &str, i64); 8] = [
        (&["ns"], "nano", 1),
        (&["us", "µs"], "micro", 1000),
        (&["ms"], "milli", 1_000_000),
        (&["s"], "sec", SECOND),
        (&["m"], "min", 60 * SECOND),
        (&["h", "hr"], "hour", 3600 * SECOND),
        (&["d"], "day", 86_400 * SECOND),
        (&["w", "wk"], "week", 604_800 * SECOND),
    ];
    static AMOUNT: LazyLock<Pattern> = LazyLock::new(|| Pattern::shared(r"(\d+)\s*([A-Za-zµ]+)"));
    time::parse_duration(text).or_else(|| {
        let mut total = None::<i64>;
        for amount in AMOUNT.regex().ok()?.captures_iter(text) {
            let (count, word) = (amount[1].parse::<i64>().ok()?, amount[2].to_ascii_lowercase());
            if let Some((.., unit)) =
                UNITS.iter().find(|(signs, stem, _)| signs.contains(&&*word) || word.starts_with(stem))
            {
                total = Some(total.unwrap_or(0).wrapping_add(count.wrapping_mul(*unit)));
            }
        }
        total.map(SignedDuration::from_nanos)
    })
}

/// One mailbox of RFC 5322: bare, with a display name, or alone in a group.
fn is_email(text: &str) -> bool {
    let group = text.strip_suffix(';').and_then(|rest| rest.split_once(':')).filter(|(name, _)| !name.is_empty());
    let text = group.map_or(text, |(_, member)| member);
    let named = text.trim_end_matches([' ', '\t']).strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
    let (name, address) = named.unwrap_or(("", text));
    fits!(name, r#"^([^\x00-\x08\x0a-\x1f\x7f()<>\[\]:;@\\,"]|"([^"\\]|\\.)*"|\([^()]*\))*$"#)
        && fits!(
            address,
            r#"^[ \t]*([^\x00-\x20\x7f()<>\[\]:;@\\,."]+(\.[^\x00-\x20\x7f()<>\[\]:;@\\,."]+)*|"([^"\\]|\\.)+")@"#,
            r#"[ \t]*([^\x00-\x20\x7f()<>\[\]:;@\\,."]+(\.[^\x00-\x20\x7f()<>\[\]:;@\\,."]+)*|\[(\d+(\.\d+){3}|[[:xdigit:]]*(:[[:xdigit:].]*){2,7})\])"#,
            r"([ \t]|\([^()]*\))*$"
        )
}

/// Labels that end in a top-level domain of letters, or one label, whose only dash may be its second character.
fn is_hostname(text: &str) -> bool {
    text.len() <= 255
        && text.split('.').all(|label| label.len() <= 63)
        && fits!(text, r"^([\d\pL\pS]-?[\d\pL\pS]*|([\d\pL\pS]+(-+[\d\pL\pS]+)*\.)+\pL{2,})$")
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        text.split(separator).all(|group| group.len() == width && is_hexadecimal(group))
            && matches!(text.split(separator).count() * width / 2, 6 | 8 | 20)
    })
}

fn is_rgb_color(text: &str) -> bool {
    let is_level = |text: &str| text.parse::<u8>().is_ok_and(|level| level.to_string() == text);
    let inside = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    inside.is_some_and(|inside| inside.split(',').count() == 3 && inside.split(',').map(str::trim_ascii).all(is_level))
}

/// The version and the variant of a UUID, whose dashes are optional.
fn uuid_marks(text: &str) -> Option<(u32, u32)> {
    let formed = fits!(text, "^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){4}[[:xdigit:]]{8}$");
    let mut digits = text.chars().filter_map(|digit| digit.to_digit(16));
    digits.nth(12).zip(digits.nth(3)).filter(|_| formed)
}

/// The digits from the last to the first, each with its place. `X` is ten.
fn places(text: &str) -> impl Iterator<Item = (u32, u32)> {
    (0..).zip(text.chars().rev().map(|digit| digit.to_digit(10).unwrap_or(10)))
}

fn is_isbn10(text: &str) -> bool {
    let bare = text.replace(|sign: char| sign == '-' || sign.is_ascii_whitespace(), "");
    fits!(&bare, r"^\d{9}[\dX]$") && places(&bare).map(|(place, digit)| (place + 1) * digit).sum::<u32>() % 11 == 0
}

fn is_isbn13(text: &str) -> bool {
    let bare = text.replace(|sign: char| sign == '-' || sign.is_ascii_whitespace(), "");
    fits!(&bare, r"^\d{13}$") && places(&bare).map(|(place, digit)| (1 + place % 2 * 2) * digit).sum::<u32>() % 10 == 0
}

/// A number of one of the large issuers, with a correct Luhn digit.
fn is_credit_card(text: &str) -> bool {
    let bare = text.replace(|sign: char| !sign.is_ascii_digit(), "");
    let weighted = places(&bare).map(|(place, digit)| digit << (place % 2));
    fits!(&bare, r"^(4|4\d{3}|5[1-5]\d\d|6011|65\d\d|3[47]\d|35\d\d)\d{12}$|^(30[0-5]|3[68]\d|2131|1800)\d{11}$")
        && weighted.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_accepts_and_refuses_what_kubernetes_does() {
        let cases: &[(&str, &[&str], &[&str])] = &[
            ("bsonobjectid", &["0123456789abcdef0123456F"], &["0123"]),
            ("byte", &["aGk=", "aA==", "a+/0"], &["", "aGk", "a===", "a-_0"]),
            ("cidr", &["10.1.2.3/8", "fd00::/64"], &["10.0.0.0/33", "10.0.0.0"]),
            ("creditcard", &["4111 1111 1111 1111", "378282246310005"], &["4111111111111112", "0"]),
            ("date", &["2016-02-29", "9999-12-31", "0000-01-01"], &["2015-02-29", "2015-2-1", "2015-02-01T", "é€"]),
            ("date-time", &["2016-02-29t10:00:00.5z", "2016-02-29T10:00:00+01:00"], &["2016-02-29T24:00:00Z"]),
            ("duration", &["1h30m", "0", "-.5s", "3 days", "2wk"], &["soon", "5", "5 years"]),
            ("email", &["kim@example.com", "Kim K. <k.k@x>", r#""a b"@x"#], &["kim.example.com", "a..b@x", "a@b@c"]),
            ("hexcolor", &["#a0B1c2", "fff"], &["#a0B1c"]),
            ("hostname", &["db-1.example.com", "a-b", "bücher.de"], &["-db.example.com", "ab-c", "a.b", "a.com."]),
            ("ipv4", &["010.1.2.3", "::1.2.3.4"], &["10.1.2.256", "::1"]),
            ("ipv6", &["fd00::1"], &["10.1.2.3", "00001::"]),
            ("isbn", &["978-0-00-000000-2", "080442957X"], &["9780000000003", "0000000018"]),
            ("mac", &["02:00:5e:10:00:01", "0200.5e10.0001"], &["02:00:5e", "02:00-5e:10:00:01"]),
            ("rgb-color", &["rgb(0, 128 ,255)"], &["rgb(0,128,256)", "rgb(00,1,2)"]),
            ("ssn", &["000-00 0000"], &["000000000"]),
            ("uri", &["/only/a/path", "mailto:kim"], &["relative"]),
            ("uuid", &["0E4B2C9A77AA-1C0D-8D11-5F2B3C4D5E6F"], &["0E4B2C9A"]),
            ("uuid4", &["0E4B2C9A-77AA-4C0D-8D11-5F2B3C4D5E6F"], &["0E4B2C9A-77AA-4C0D-1D11-5F2B3C4D5E6F"]),
            ("colour", &["anything"], &[]),
        ];
        for (format, valid, invalid) in cases {
            valid.iter().for_each(|text| assert!(has_format(format, text), "{format}: {text}"));
            invalid.iter().for_each(|text| assert!(!has_format(format, text), "{format}: {text}"));
        }
    }
}
