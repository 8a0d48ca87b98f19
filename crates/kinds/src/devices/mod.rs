//! The kinds of `resource.k8s.io`, through which pods get devices.

pub(crate) mod admin;
pub(crate) mod allocation;
pub(crate) mod claim;
pub(crate) mod class;
pub(crate) mod slice;
#[cfg(test)]
mod tests;

use skeg_core::field::FieldError;
use skeg_core::names::{dns_subdomain, mismatch};

use crate::engine::{Cursor, Kind};
use crate::formats::{check_driver_name, is_word};

const fn kind(name: &'static str) -> Kind {
    Kind { delete_returns_object: true, ..Kind::new("resource.k8s.io/v1", name) }
}

/// Subdomains with slashes between them.
fn check_pool_name(name: &Cursor<'_>) {
    if name.require("") {
        name.max_bytes(253);
        name.text().split('/').for_each(|part| name.form_of(part, dns_subdomain));
    }
}

/// The name of an attribute or a capacity: a C identifier, with or without a domain.
fn check_attribute_name(at: &Cursor<'_>, name: &str) {
    let (domain, identifier) = name.split_once('/').map_or((None, name), |(domain, rest)| (Some(domain), rest));
    match domain {
        // Kubernetes lets any name with two slashes through.
        _ if identifier.contains('/') => return,
        Some("") => at.required("the domain must not be empty"),
        Some(domain) => check_driver_name(&at.showing(&domain.into())),
        None => {}
    }
    if identifier.is_empty() {
        return at.required(if domain.is_some() { "the name must not be empty" } else { "name required" });
    }
    if identifier.len() > 32 {
        at.report(FieldError::too_long(at.path(), 32));
    }
    if !is_word(identifier, b"_") || identifier.starts_with(|first: char| first.is_ascii_digit()) {
        let rule = "a valid C identifier must start with alphabetic character or '_', \
                    followed by a string of alphanumeric characters or '_'";
        at.invalid_as(identifier, mismatch(rule, &["my_name", "MY_NAME", "MyName"], "[A-Za-z_][A-Za-z0-9_]*"));
    }
}

/// The same limit on any JSON that a driver alone understands.
fn check_opaque(data: &Cursor<'_>) {
    const MAX_SIZE: usize = 10 << 10;
    if data.value().to_string().len() > MAX_SIZE {
        data.report(FieldError::too_long(data.path(), MAX_SIZE));
    } else if data.value().as_map().is_none() {
        data.invalid_as("<value omitted>", "parameters must be a valid JSON object");
    }
}
