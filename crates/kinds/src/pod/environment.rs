//! Environment variables, and the downward API that they share with volumes.

use skeg_core::names::{dns_subdomain, qualified_name};

use crate::engine::{Cursor, Declarations, types};
use crate::formats::{complaints, config_map_key};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "core.v1.EnvVar" {
            name: Required, Form(variable_name);
        }
        "core.v1.EnvVarSource" {
            fileKeyRef: Dropped;
            fieldRef: Check(|selector| check_field(selector, &VARIABLE_FIELDS));
            resourceFieldRef, configMapKeyRef, secretKeyRef: Nested;
            self: Check(check_one_value);
        }
        "core.v1.ObjectFieldSelector" {
            apiVersion: Default(&"v1");
        }
        "core.v1.ResourceFieldSelector" {
            self: Check(check_resource);
        }
        "core.v1.ConfigMapKeySelector", "core.v1.SecretKeySelector" {
            name: EvenAbsent, Form(dns_subdomain);
            key: Required, Form(config_map_key);
        }
        "core.v1.EnvFromSource" {
            prefix: Form(variable_name);
            configMapRef, secretRef: Nested;
            self: Named(""), Check(check_one_source);
        }
        "core.v1.ConfigMapEnvSource", "core.v1.SecretEnvSource" {
            name: Required, Check(|name| name.form_of_prefix(dns_subdomain));
        }
    },
};

const VARIABLE_FIELDS: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

pub(super) const FILE_FIELDS: [&str; 5] =
    ["metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid"];

/// Fields that Kubernetes knows, and offers neither as a variable nor as a file.
const UNOFFERED_FIELDS: [&str; 3] = ["spec.restartPolicy", "spec.schedulerName", "status.phase"];

const RESOURCES: [&str; 6] = [
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
];

const BYTE_DIVISORS: &[&str] = &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

const SEVERAL: &str = "may not have more than one field specified at a time";

fn variable_name(text: &str) -> Vec<String> {
    complaints([(
        text.bytes().any(|byte| byte == b'=' || !(b' '..=b'~').contains(&byte)),
        "a valid environment variable name must consist only of printable ASCII characters other than '='",
    )])
}

fn check_one_value(source: &Cursor<'_>) {
    let detail = match source.len() {
        0 => "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`",
        _ if !source.parent().at("value").is_zero() => "may not be specified when `value` is not empty",
        1 => return,
        _ => SEVERAL,
    };
    source.invalid_as("", detail);
}

fn check_one_source(source: &Cursor<'_>) {
    match source.set_among(&["configMapRef", "secretRef"]).count() {
        0 => source.invalid_as("", "must specify one of: `configMapRef` or `secretRef`"),
        1 => {}
        _ => source.invalid_as("", SEVERAL),
    }
}

/// Checks an `ObjectFieldSelector`, which may name one of `supported`, or one label or annotation.
pub(super) fn check_field(selector: &Cursor<'_>, supported: &[&str]) {
    let (version, path) = (selector.at("apiVersion").text(), selector.get("fieldPath"));
    if !path.require("") {
        return;
    }
    let text = if path.is("spec.host") { "spec.nodeName" } else { path.text() };
    let refuse = |why: &str, what: &str| path.invalid(format!("error converting fieldPath: {why}: {what}"));
    let known = [&VARIABLE_FIELDS[..], &FILE_FIELDS, &UNOFFERED_FIELDS].iter().any(|fields| fields.contains(&text));
    match text.strip_suffix("']").and_then(|text| text.split_once("['")).filter(|(map, _)| !map.is_empty()) {
        _ if version != "v1" => refuse("unsupported pod version", version),
        Some(("metadata.labels", key)) => selector.form_of(key, qualified_name),
        Some(("metadata.annotations", key)) => selector.form_of(key, |key| qualified_name(&key.to_lowercase())),
        Some(_) => refuse("field label does not support subscript", text),
        None if !known => refuse("field label not supported", text),
        None if !supported.contains(&text) => path.showing(&text.into()).not_supported(supported),
        None => {}
    }
}

fn check_resource(selector: &Cursor<'_>) {
    let (resource, divisor) = (selector.get("resource"), selector.get("divisor"));
    let name = ["limits.", "requests."].iter().find_map(|side| resource.text().strip_prefix(side)).unwrap_or("");
    let huge_pages = name.starts_with(crate::amounts::HUGE_PAGES);
    let in_volume = selector.parent().name() != "valueFrom";
    if (!in_volume || selector.get("containerName").require("")) && resource.require("") && !huge_pages {
        resource.one_of(&RESOURCES);
    }
    let (divisors, noun) = match name {
        "cpu" => (&["1m", "1"][..], "cpu"),
        "memory" => (BYTE_DIVISORS, "memory"),
        "ephemeral-storage" => (BYTE_DIVISORS, "local ephemeral storage"),
        _ if huge_pages => (BYTE_DIVISORS, "hugepages"),
        _ => return,
    };
    if !divisor.is_any(divisors) && divisor.quantity().sign() != 0 {
        let list = divisors.join(if name == "cpu" { " and " } else { ", " });
        divisor.invalid_as(
            resource.text(),
            format!("only divisor's values {list} are supported with the {noun} resource"),
        );
    }
}
