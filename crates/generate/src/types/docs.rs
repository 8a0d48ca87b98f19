//! Descriptions as doc comments in which nothing is a doctest, a link or HTML.

use std::collections::BTreeSet;

use skeg_core::Value;

/// The comment for a field, which has each description that its `places` give it.
pub(super) fn of_field(name: &str, places: &[&Value]) -> String {
    let all = descriptions(places.iter().map(|node| &node["properties"][name]));
    Vec::from_iter(all.into_iter().map(comment)).join("///\n/// *Or, where else this type is used:*\n///\n")
}

/// The comment for a type. Where its places disagree, each field that holds it says what it is there.
pub(super) fn of_type(places: &[&Value]) -> String {
    let mut all = descriptions(places.iter().copied());
    all.pop_first().filter(|_| all.is_empty()).map(comment).unwrap_or_default()
}

fn descriptions<'a>(nodes: impl Iterator<Item = &'a Value>) -> BTreeSet<&'a str> {
    nodes.map(|node| node["description"].text().trim()).filter(|text| !text.is_empty()).collect()
}

fn comment(description: &str) -> String {
    // Four spaces, even after a bullet, would start a block of code.
    let lines = description.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    lines.map(|line| if line.is_empty() { "///\n".into() } else { format!("/// {}\n", markdown(&line)) }).collect()
}

/// Keeps bullets, and spans of code that end on their line. Any other markup is escaped.
fn markdown(line: &str) -> String {
    let has_spans = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let (mut out, mut in_span) = (String::new(), false);
    for (at, sign) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + sign.len_utf8()..]);
        match sign {
            '`' if has_spans => in_span = !in_span,
            _ if is_invisible(sign) => {
                out.extend(sign.escape_unicode());
                continue;
            }
            _ if in_span => {}
            '*' if at == 0 && after.starts_with(' ') => {}
            '_' if before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric) => {}
            '#' if before.ends_with(char::is_alphanumeric) => {}
            '\\' | '`' | '*' | '_' | '#' | '&' | '<' | '>' | '[' | ']' | '|' | '~' => out.push('\\'),
            _ => {}
        }
        out.push(sign);
    }
    out
}

/// The compiler refuses comments that change the direction of text.
fn is_invisible(sign: char) -> bool {
    sign.is_control() || matches!(sign, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
