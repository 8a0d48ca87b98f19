use std::str::FromStr;

use super::SelectorError;
use crate::Str;

/// A selector such as `spec.nodeName=a,status.phase!=Running`. Every term must hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldSelector {
    /// The terms, as written.
    pub terms: Vec<FieldTerm>,
}

/// One comparison in a [`FieldSelector`].
#[derive(Clone, Debug, PartialEq)]
pub struct FieldTerm {
    /// Such as `spec.nodeName`.
    pub field: Str,
    /// The text to compare with, unescaped.
    pub value: Str,
    /// Whether the operator is `!=`.
    pub negated: bool,
}

impl FieldTerm {
    /// Whether the term holds where the field reads as `actual`.
    pub fn matches(&self, actual: &str) -> bool {
        (self.value == actual) != self.negated
    }

    fn parse(term: &str, selector: &str) -> Result<Self, SelectorError> {
        let (field, value) = term
            .split_once('=')
            .ok_or_else(|| SelectorError(format!("invalid selector: '{selector}'; can't understand '{term}'")))?;
        Ok(match field.strip_suffix('!') {
            Some(field) => Self { field: field.into(), value: unescape(value)?, negated: true },
            None => {
                Self { field: field.into(), value: unescape(value.strip_prefix('=').unwrap_or(value))?, negated: false }
            }
        })
    }
}

impl FieldSelector {
    /// The one value that `field` must have, if a term says so.
    pub fn required_value(&self, field: &str) -> Option<&str> {
        self.terms.iter().find(|term| term.field == field && !term.negated).map(|term| term.value.as_str())
    }
}

impl FromStr for FieldSelector {
    type Err = SelectorError;

    fn from_str(selector: &str) -> Result<Self, SelectorError> {
        let mut escaped = false;
        let separator = |sign| {
            let separates = sign == ',' && !escaped;
            escaped = sign == '\\' && !escaped;
            separates
        };
        let terms = selector.split(separator).filter(|term| !term.is_empty());
        Ok(Self { terms: terms.map(|term| FieldTerm::parse(term, selector)).collect::<Result<_, _>>()? })
    }
}

fn unescape(value: &str) -> Result<Str, SelectorError> {
    let refuse = |why: String| Err(SelectorError(format!("invalid field selector: {why}")));
    let (mut plain, mut signs) = (Str::default(), value.chars());
    while let Some(sign) = signs.next() {
        match sign {
            '=' => return refuse(format!("unescaped character in value: {}", u32::from(sign))),
            '\\' => match signs.next() {
                Some(escaped @ ('\\' | ',' | '=')) => plain.push(escaped),
                other => return refuse(format!("invalid escape sequence: \\{}", String::from_iter(other))),
            },
            _ => plain.push(sign),
        }
    }
    Ok(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_and_escapes_are_read() {
        let selector: FieldSelector = r"a=1,b==x\,y,c!=\\,,d=".parse().unwrap();
        let terms: Vec<_> = selector.terms.iter().map(|term| (&*term.field, &*term.value, term.negated)).collect();
        assert_eq!(terms, [("a", "1", false), ("b", "x,y", false), ("c", "\\", true), ("d", "", false)]);
        assert_eq!((selector.required_value("a"), selector.required_value("c")), (Some("1"), None));
    }

    #[test]
    fn malformed_selectors_are_refused() {
        for selector in ["a", "a in (b)", "a=b=c", r"a=\n", r"a=b\"] {
            assert!(selector.parse::<FieldSelector>().is_err(), "{selector}");
        }
    }
}
