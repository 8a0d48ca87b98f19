//! ResourceClaim and ResourceClaimTemplate: what they ask for.

use skeg_core::Value;
use skeg_core::names::{dns_label, dns_subdomain, label_value, qualified_name};

use super::{allocation, check_attribute_name, kind};
use crate::engine::{Column, Cursor, Declarations, Kind, Subresource, joined, types};
use crate::meta::check_template_metadata;

const ONE_FORM: &str = "exactly one of `exactly` or `firstAvailable` is required";

/// More requests than this are refused, so a search among them need not go further.
const MAX_REQUESTS: usize = 32;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind {
            subresources: &[Subresource { resets: &["metadata", "spec"], ..Subresource::STATUS }],
            prepare: allocation::forget_released_devices,
            columns: &[
                Column::NAME,
                Column::computed("State", "How far it has come.", state).or("pending"),
                Column::AGE,
            ],
            ..kind("ResourceClaim")
        },
        Kind { columns: &[Column::NAME, Column::AGE], ..kind("ResourceClaimTemplate") },
    ],
    types: types! {
        "resource.v1.ResourceClaim", "resource.v1.ResourceClaimTemplate" {
            spec: Immutable;
        }
        "resource.v1.ResourceClaim" {
            spec: Fill(drop_capacity_fields);
        }
        "resource.v1.ResourceClaimTemplateSpec" {
            metadata: Check(check_template_metadata);
        }
        "resource.v1.DeviceClaim" {
            requests: Nested, Unique("name"), MaxItems(MAX_REQUESTS);
            constraints, config: Nested, MaxItems(32);
        }
        "resource.v1.DeviceRequest" {
            name: Form(dns_label);
            exactly, firstAvailable: When(is_the_only_form);
            firstAvailable: When(is_the_only_form), Unique("name"), MaxItems(8);
            self: Check(has_one_form);
        }
        "resource.v1.DeviceSubRequest" {
            name: Form(dns_label);
        }
        "resource.v1.ExactDeviceRequest", "resource.v1.DeviceSubRequest" {
            deviceClassName: Required, Form(dns_subdomain);
            selectors: MaxItems(32);
            allocationMode: Default(&"ExactCount"), OneOf(&["All", "ExactCount"]);
            self: Fill(default_count), Check(check_count);
        }
        "resource.v1.DeviceToleration" {
            key: Form(qualified_name);
            operator: Default(&"Equal"), OneOf(&["Equal", "Exists"]);
            value: Check(check_tolerated_value);
            effect: OneOf(&["NoExecute", "NoSchedule"]);
        }
        "resource.v1.DeviceConstraint", "resource.v1.DeviceClaimConfiguration",
        "resource.v1.DeviceAllocationConfiguration" {
            requests: Each(&[Check(check_request_reference)]), Unique(""), MaxItems(MAX_REQUESTS);
        }
        "resource.v1.DeviceConstraint" {
            self: Check(check_attribute);
        }
    },
};

/// Their feature gate is off, yet a template keeps them.
fn drop_capacity_fields(spec: &mut Value) {
    for request in spec.each_mut("devices.requests") {
        request.remove("exactly.capacity");
        request.each_mut("firstAvailable").for_each(|alternative| drop(alternative.remove("capacity")));
    }
    spec.each_mut("devices.constraints").for_each(|constraint| drop(constraint.remove("distinctAttribute")));
}

fn default_count(request: &mut Value) {
    if request["allocationMode"] == "ExactCount" {
        request.set_default("count", 1);
    }
}

fn forms(request: &Cursor<'_>) -> usize {
    request.set_among(&["exactly", "firstAvailable"]).count()
}

fn is_the_only_form(form: &Cursor<'_>) -> bool {
    forms(&form.parent()) == 1
}

fn has_one_form(request: &Cursor<'_>) {
    match forms(request) {
        0 => request.required(ONE_FORM),
        1 => {}
        _ => request.invalid_as(Value::Null, format!("{ONE_FORM}, but multiple fields are set")),
    }
}

fn check_count(request: &Cursor<'_>) {
    let count = request.get("count");
    match request.at("allocationMode").text() {
        "All" => count.ensure(count.is_zero(), "must not be specified when allocationMode is 'All'"),
        "ExactCount" => count.ensure(count.int() > 0, "must be greater than zero"),
        _ => {}
    }
}

fn check_tolerated_value(value: &Cursor<'_>) {
    match value.parent().at("operator").text() {
        "Exists" => value.invalid("must be empty for operator `Exists`"),
        "Equal" => value.form(label_value),
        _ => {}
    }
}

fn check_attribute(constraint: &Cursor<'_>) {
    let Some(name) = constraint.set_among(&["matchAttribute", "distinctAttribute"]).next() else {
        return constraint.get("matchAttribute").required("");
    };
    check_attribute_name(&name, name.text());
    name.ensure(name.is_zero() || name.text().contains('/'), "must include a domain");
}

/// The name of one of the claim's requests, or `request/subrequest`.
pub(super) fn check_request_reference(reference: &Cursor<'_>) {
    const UNKNOWN: &str =
        "must be the name of a request in the claim or the name of a request and a subrequest separated by '/'";
    fn named<'a>(requests: &'a Value, name: &str) -> Option<&'a Value> {
        requests.items().iter().take(2 * MAX_REQUESTS).rfind(|request| request["name"] == name)
    }
    let parts: Vec<_> = reference.text().split('/').collect();
    if parts.len() > 2 {
        return reference.invalid(UNKNOWN);
    }
    parts.iter().for_each(|part| reference.form_of(part, dns_label));
    let spec = reference.root().at("spec");
    let request = named(spec.get("spec").unwrap_or(spec).at("devices.requests"), parts[0]);
    let found =
        request.and_then(|request| parts.get(1).map_or(Some(request), |part| named(&request["firstAvailable"], part)));
    reference.ensure(found.is_some(), UNKNOWN);
}

fn state(claim: &Cursor<'_>) -> Value {
    let states = [
        ("metadata.deletionTimestamp", "deleted"),
        ("status.allocation", "allocated"),
        ("status.reservedFor", "reserved"),
    ];
    joined(states.iter().filter(|(field, _)| claim.get(field).is_set()).map(|(_, state)| state)).into()
}
