//! The forms that Kubernetes requires of names, label keys and label values.
//!
//! Each check returns what is wrong in the words that clients search for, and nothing for valid text.

/// A check of text, such as [`dns_label`].
pub type Format = fn(&str) -> Vec<String>;

const LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const QUALIFIED: &str = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";

fn lower_or_digit(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

/// Whether `text` starts and ends with `edge` bytes, and has only those and `inner` ones between.
fn bounded(text: &str, edge: impl Fn(u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    let ends = bytes.first().zip(bytes.last());
    ends.is_some_and(|(&first, &last)| edge(first) && edge(last))
        && bytes.iter().all(|byte| edge(*byte) || inner.contains(byte))
}

fn has_label_form(text: &str) -> bool {
    bounded(text, lower_or_digit, b"-")
}

fn has_subdomain_form(text: &str) -> bool {
    text.split('.').all(has_label_form)
}

fn has_qualified_form(text: &str) -> bool {
    bounded(text, |byte| byte.is_ascii_alphanumeric(), b"-_.")
}

/// The complaint about text longer than `limit`, if it is.
pub fn length(text: &str, limit: usize) -> Vec<String> {
    if text.len() > limit { vec![format!("must be no more than {limit} characters")] } else { Vec::new() }
}

/// A complaint that gives the rule, examples, and the rule again as a regular expression.
pub fn mismatch(rule: &str, examples: &[&str], pattern: &str) -> String {
    let examples: Vec<_> = examples.iter().map(|example| format!("'{example}', ")).collect();
    format!("{rule} (e.g. {}regex used for validation is '{pattern}')", examples.join(" or "))
}

/// An RFC 1123 label in lower case, as namespaces and containers are named.
pub fn dns_label(text: &str) -> Vec<String> {
    let mut problems = length(text, 63);
    if !has_label_form(text) {
        let rule = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', \
                    and must start and end with an alphanumeric character";
        problems.push(match has_subdomain_form(text) {
            true => "must not contain dots".into(),
            false => mismatch(rule, &["my-name", "123-abc"], LABEL),
        });
    }
    problems
}

/// An RFC 1123 subdomain in lower case, as most objects are named.
pub fn dns_subdomain(text: &str) -> Vec<String> {
    let mut problems = length(text, 253);
    if !has_subdomain_form(text) {
        let rule = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', \
                    and must start and end with an alphanumeric character";
        problems.push(mismatch(rule, &["example.com"], &format!("{LABEL}(\\.{LABEL})*")));
    }
    problems
}

/// An RFC 1035 label in lower case: a [`dns_label`] that starts with a letter.
pub fn dns_1035_label(text: &str) -> Vec<String> {
    let mut problems = length(text, 63);
    if !(has_label_form(text) && text.starts_with(|first: char| first.is_ascii_lowercase())) {
        let rule = "a DNS-1035 label must consist of lower case alphanumeric characters or '-', \
                    start with an alphabetic character, and end with an alphanumeric character";
        problems.push(mismatch(rule, &["my-name", "abc-123"], "[a-z]([-a-z0-9]*[a-z0-9])?"));
    }
    problems
}

/// A name with an optional subdomain before a slash, as label keys and finalizers are.
pub fn qualified_name(text: &str) -> Vec<String> {
    let malformed = || {
        let rule = "must consist of alphanumeric characters, '-', '_' or '.', \
                    and must start and end with an alphanumeric character";
        mismatch(rule, &["MyName", "my.name", "123-abc"], QUALIFIED)
    };
    let (mut problems, name) = match text.split_once('/') {
        None => (Vec::new(), text),
        Some((_, name)) if name.contains('/') => {
            let prefix = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')";
            return vec![format!("a qualified name {} {prefix}", malformed())];
        }
        Some(("", name)) => (vec!["prefix part must be non-empty".to_owned()], name),
        Some((prefix, name)) => (dns_subdomain(prefix).iter().map(|why| format!("prefix part {why}")).collect(), name),
    };
    if name.is_empty() {
        problems.push("name part must be non-empty".into());
    }
    problems.extend(length(name, 63).iter().map(|why| format!("name part {why}")));
    if !has_qualified_form(name) {
        problems.push(format!("name part {}", malformed()));
    }
    problems
}

/// The value of a label.
pub fn label_value(text: &str) -> Vec<String> {
    let mut problems = length(text, 63);
    if !(text.is_empty() || has_qualified_form(text)) {
        let rule = "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', \
                    and must start and end with an alphanumeric character";
        problems.push(mismatch(rule, &["MyValue", "my_value", "12345"], &format!("({QUALIFIED})?")));
    }
    problems
}

/// Anything that is safe as one segment of a URL's path, as roles are named.
pub fn path_segment(text: &str) -> Vec<String> {
    if matches!(text, "." | "..") {
        return vec![format!("may not be '{text}'")];
    }
    ['/', '%'].into_iter().filter(|&sign| text.contains(sign)).map(|sign| format!("may not contain '{sign}'")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_accepts_and_refuses_what_kubernetes_does() {
        let long = "a".repeat(64);
        let cases: [(Format, &[&str], &[&str]); 6] = [
            (dns_label, &["a", "0-a"], &["", "a.b", "A", "a-", "é", &long]),
            (dns_subdomain, &["a.b-c", &long], &["", "a..b", "a_b", ".a"]),
            (dns_1035_label, &["a-0"], &["0-a", ""]),
            (qualified_name, &["example.com/A_b.c", "k"], &["", "/k", "a/", "a/b/c", "A.com/k", &long]),
            (label_value, &["", "A_b"], &["-a", "a b", &long]),
            (path_segment, &["Any:Thing_", "..."], &[".", "..", "a/b", "a%"]),
        ];
        for (format, valid, invalid) in cases {
            valid.iter().for_each(|text| assert_eq!(format(text), [""; 0], "{text}"));
            invalid.iter().for_each(|text| assert!(!format(text).is_empty(), "{text}"));
        }
    }
}
