//! The warnings in a reply's headers.

use http::HeaderMap;
use http::header::WARNING;

/// The text of each `299 AGENT "TEXT"`. A proxy may have joined several with commas.
pub(super) fn warnings(headers: &HeaderMap) -> Vec<String> {
    let mut warnings = Vec::new();
    for header in headers.get_all(WARNING) {
        let header = String::from_utf8_lossy(header.as_bytes());
        let mut rest = header.chars();
        while let Some((head, quoted)) = rest.as_str().split_once('"') {
            let mut text = String::new();
            rest = quoted.chars();
            while let Some(letter) = rest.next().filter(|letter| *letter != '"') {
                text.extend(if letter == '\\' { rest.next() } else { Some(letter) });
            }
            if head.trim_start_matches([',', ' ']).starts_with("299 ") {
                warnings.push(text);
            }
        }
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_may_hold_escapes_dates_and_other_warnings() {
        for (header, expected) in [
            (r#"299 - "unknown field \"a\\b\"""#, &[r#"unknown field "a\b""#][..]),
            (r#"299 - "a, b" "Sat, 25 Aug 2012 23:34:45 GMT", 110 proxy "stale", 299 - "é""#, &["a, b", "é"]),
            ("299 - unquoted", &[]),
        ] {
            assert_eq!(warnings(&HeaderMap::from_iter([(WARNING, header.as_bytes().try_into().unwrap())])), expected);
        }
    }
}
