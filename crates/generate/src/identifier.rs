//! Rust names for any text. They are ASCII, and follow the compiler's rules of case.

use std::collections::BTreeMap;

use heck::{ToSnakeCase, ToUpperCamelCase};

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
                        final fn for gen if impl in let loop macro match mod move mut override priv pub ref return \
                        self static struct super trait true try type typeof unsafe unsized use virtual where while yield";

const SIGNS: [(char, &str); 10] = [
    ('!', "not"),
    ('*', "star"),
    ('+', "plus"),
    ('-', "minus"),
    ('.', "dot"),
    ('/', "slash"),
    ('<', "less"),
    ('=', "equal"),
    ('>', "greater"),
    ('~', "tilde"),
];

/// The name of a field or a module. A keyword ends in an underscore, as in `k8s-openapi`.
pub(crate) fn snake(text: &str) -> String {
    match words(text).to_snake_case() {
        name if is_keyword(&name) => name + "_",
        name if starts_with_digit(&name) => format!("_{name}"),
        name => name,
    }
}

/// The name of a type or a variant.
pub(crate) fn camel(text: &str) -> String {
    match words(text).to_upper_camel_case() {
        name if name == "Self" => "Itself".into(),
        name if starts_with_digit(&name) => format!("N{name}"),
        name => name,
    }
}

/// Like [`camel`], but a kind such as `HTTPRoute` stays as it is.
pub(crate) fn of_kind(kind: &str) -> String {
    let is_fit = kind.starts_with(|first: char| first.is_ascii_uppercase())
        && kind.chars().all(|sign| sign.is_ascii_alphanumeric());
    if is_fit { kind.into() } else { camel(kind) }
}

pub(crate) fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

fn starts_with_digit(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}

/// Text without any letter or digit, such as `!=`, is spelled out.
fn words(text: &str) -> String {
    let spell = |sign| match SIGNS.iter().find(|(known, _)| *known == sign) {
        Some((_, word)) => format!("{word} "),
        None => format!("u{:x} ", u32::from(sign)),
    };
    match text {
        "" => "empty".into(),
        _ if text.contains(|sign: char| sign.is_ascii_alphanumeric()) => {
            text.replace(|sign: char| !sign.is_ascii(), " ")
        }
        _ => text.chars().map(spell).collect(),
    }
}

/// Names that must differ from each other. Each is kept with the last number that was put after it.
#[derive(Default)]
pub(crate) struct Scope(BTreeMap<String, usize>);

impl Scope {
    /// The first free one of the `preferred` names and the `last`, or else the last with a number.
    pub(crate) fn claim(&mut self, preferred: &[String], last: String) -> String {
        let mut name = preferred.iter().find(|name| !self.0.contains_key(*name)).unwrap_or(&last).clone();
        while self.0.contains_key(&name) {
            let number = self.0.entry(last.clone()).or_insert(1);
            *number += 1;
            name = format!("{last}{number}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
