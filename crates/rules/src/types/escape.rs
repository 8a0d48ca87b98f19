//! How expressions spell the properties whose names are not identifiers.

use std::borrow::Cow;

use crate::syntax::RESERVED;

const ESCAPES: [(&str, &str); 4] = [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

/// How an expression spells `property`.
pub fn escape(property: &str) -> String {
    if RESERVED.contains(&property) {
        return format!("__{property}__");
    }
    ESCAPES.iter().fold(property.to_owned(), |name, (sign, escaped)| name.replace(sign, escaped))
}

/// The property that an expression means by `field`.
#[inline]
pub(crate) fn unescape(field: &str) -> Option<Cow<'_, str>> {
    if !field.as_bytes().windows(2).any(|pair| pair == b"__") {
        return Some(field.into());
    }
    let word = field.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).filter(|word| RESERVED.contains(word));
    let (mut property, mut rest) = (String::new(), word.unwrap_or(field));
    while !rest.is_empty() {
        let (plain, written) =
            ESCAPES.into_iter().find(|(_, escaped)| rest.starts_with(escaped)).unwrap_or_else(|| {
                let first = &rest[..rest.ceil_char_boundary(1)];
                (first, first)
            });
        property += plain;
        rest = &rest[written.len()..];
    }
    (escape(&property) == field).then_some(property.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_property_comes_back_from_its_escaped_name() {
        let parts = ["a", "_", "__", "-", ".", "/", "dot", "if"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let property: String = (0..random.usize(1..5)).map(|_| parts[random.usize(..parts.len())]).collect();
            assert_eq!(unescape(&escape(&property)).as_deref(), Some(property.as_str()));
        }
    }

    #[test]
    fn a_name_that_escaping_cannot_give_means_nothing() {
        assert_eq!(["a__b", "__a__", "__dot_"].map(unescape), [None, None, None]);
    }
}
