//! Forms of text that several kinds require. Like those of `skeg_core::names`, each returns what is wrong.

use skeg_core::names::{self, dns_subdomain, mismatch};

use crate::engine::Cursor;

/// The complaints whose condition holds.
pub(crate) fn complaints<const N: usize>(cases: [(bool, &str); N]) -> Vec<String> {
    cases.into_iter().filter(|(applies, _)| *applies).map(|(_, complaint)| complaint.to_owned()).collect()
}

/// Whether `text` has only letters, digits and `signs`, and is not empty.
pub(crate) fn is_word(text: &str, signs: &[u8]) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || signs.contains(&byte))
}

/// An IANA service name.
pub(crate) fn port_name(text: &str) -> Vec<String> {
    let mut problems = names::length(text, 15);
    problems.extend(complaints([
        (
            !is_word(text, b"-") || text.bytes().any(|byte| byte.is_ascii_uppercase()),
            "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)",
        ),
        (!text.bytes().any(|byte| byte.is_ascii_lowercase()), "must contain at least one letter (a-z)"),
        (text.as_bytes().windows(2).any(|pair| pair == b"--"), "must not contain consecutive hyphens"),
        (text.starts_with('-') || text.ends_with('-'), "must not begin or end with a hyphen"),
    ]));
    problems
}

/// A key of a ConfigMap or a Secret, which becomes a file's name.
pub(crate) fn config_map_key(text: &str) -> Vec<String> {
    let mut problems = names::length(text, 253);
    if !is_word(text, b"-._") {
        let rule = "a valid config key must consist of alphanumeric characters, '-', '_' or '.'";
        problems.push(mismatch(rule, &["key.name", "KEY_NAME", "key-name"], "[-._a-zA-Z0-9]+"));
    }
    if matches!(text, "." | "..") {
        problems.push(format!("must not be '{text}'"));
    } else if text.starts_with("..") {
        problems.push("must not start with '..'".into());
    }
    problems
}

/// A path that never climbs.
pub(crate) fn no_backsteps(text: &str) -> Vec<String> {
    complaints([(text.split('/').any(|part| part == ".."), "must not contain '..'")])
}

/// A relative path that never climbs.
pub(crate) fn descending_path(text: &str) -> Vec<String> {
    let mut problems = complaints([(text.starts_with('/'), "must be a relative path")]);
    problems.extend(no_backsteps(text));
    problems
}

/// The name of a CSI driver: a short subdomain in any case.
pub(crate) fn check_driver_name(name: &Cursor<'_>) {
    name.require("");
    name.max_bytes(63);
    dns_subdomain(&name.text().to_lowercase()).into_iter().for_each(|problem| name.invalid(problem));
}

/// A name such as `example.com/controller`.
pub(crate) fn check_domain_prefixed_path(name: &Cursor<'_>) {
    match name.text().split_once('/') {
        _ if name.is_zero() => name.required(""),
        Some((domain, path)) if !domain.is_empty() && !path.is_empty() => {
            name.form_of(domain, dns_subdomain);
            if !is_word(path, b"/-._~%!$&'()*+,;=:") {
                let pattern = r"[A-Za-z0-9/\-._~%!$&'()*+,;=:]+";
                name.invalid_as(path, format!("Invalid path (regex used for validation is '{pattern}')"));
            }
        }
        _ => name.invalid("must be a domain-prefixed path (such as \"acme.io/foo\")"),
    }
}

/// `name`, which is reported at `field`, is a subdomain of at least `segments` labels.
pub(crate) fn check_domain(field: &Cursor<'_>, name: &str, segments: usize) {
    let problems = dns_subdomain(name);
    if field.is_zero() {
        field.required("");
    } else if !problems.is_empty() {
        field.invalid_as(name, problems.join(","));
    } else if name.split('.').count() < segments {
        let count = if segments == 2 { "two" } else { "three" };
        field.invalid_as(name, format!("should be a domain with at least {count} segments separated by dots"));
    } else {
        name.split('.').filter(|_| segments == 2).for_each(|label| field.form_of(label, names::dns_label));
    }
}

/// The group and the version in an `apiVersion`, if it has no more parts than those.
pub(crate) fn check_group_version<'a>(field: &Cursor<'a>) -> Option<(&'a str, &'a str)> {
    if field.text().matches('/').count() > 1 {
        field.invalid(format!("unexpected GroupVersion string: {}", field.text()));
        return None;
    }
    Some(skeg_core::split_api_version(field.text()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_accepts_and_refuses_what_kubernetes_does() {
        let cases: [(names::Format, &[&str], &[&str]); 3] = [
            (port_name, &["http", "1a-2"], &["", "80", "Http", "a--b", "-a", "prometheus-metrics"]),
            (config_map_key, &["a.B_c", ".a", "a..b"], &["", ".", "..", "..a", "a/b"]),
            (descending_path, &["", "a/..b"], &["/a", "a/../b", ".."]),
        ];
        for (format, valid, invalid) in cases {
            valid.iter().for_each(|text| assert_eq!(format(text), [""; 0], "{text}"));
            invalid.iter().for_each(|text| assert!(!format(text).is_empty(), "{text}"));
        }
    }
}
