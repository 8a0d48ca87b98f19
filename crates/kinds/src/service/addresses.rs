//! A Service's cluster addresses and their families.

use skeg_core::Value;
use skeg_core::field::{FieldError, Path};

use super::{is_external_name, is_headless};
use crate::address::{check_ip, parse_ip};
use crate::engine::{Cursor, Walk, schema_of};

/// Checks `clusterIP`, `clusterIPs`, `ipFamilies` and `ipFamilyPolicy` of a prepared Service, and nothing else.
///
/// An allocator calls this first, since it can trust those fields only if there is no error.
pub fn validate_service_addresses(service: &Value) -> Vec<FieldError> {
    let schema = schema_of("core.v1.Service");
    Walk::new(&schema, None).run(service, Path::Root, |service| check(&service.get("spec"))).errors
}

pub(super) fn check(spec: &Cursor<'_>) {
    if is_external_name(spec.value()) {
        return;
    }
    let [first, addresses, families, policy] =
        ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"].map(|field| spec.get(field));
    if !first.is_set() {
        addresses.ensure(addresses.is_zero(), "must be empty when `clusterIP` is not specified");
    } else if addresses.require("") {
        addresses.ensure(addresses.item(0).is(first.text()), "first value must match `clusterIP`");
    }
    families.items().for_each(|family| family.one_of(&["IPv4", "IPv6"]));
    families.unique("");
    if policy.is_set() {
        policy.one_of(&["PreferDualStack", "RequireDualStack", "SingleStack"]);
    }
    let well_formed = spec.passes(|| {
        let headless = addresses.item(0).is("None");
        addresses.ensure(!headless || addresses.len() == 1, "'None' must be the first and only value");
        addresses.items().skip(headless.into()).for_each(|address| check_ip(&address));
    });
    addresses.ensure(addresses.len() <= 2, "may only hold up to 2 values");
    if well_formed && !is_headless(spec.value()) {
        check_families(&addresses, &families);
    }
}

fn check_families(addresses: &Cursor<'_>, families: &Cursor<'_>) {
    let family = |address: &Cursor<'_>| {
        if parse_ip(address.text()).is_some_and(|address| address.is_ipv4()) { "IPv4" } else { "IPv6" }
    };
    let mixed = addresses.items().any(|address| family(&address) != family(&addresses.item(0)));
    addresses.ensure(mixed || addresses.len() < 2, "may specify no more than one IP for each IP family");
    for (index, (address, wanted)) in addresses.items().zip(families.items()).enumerate() {
        if wanted.is_any(&["IPv4", "IPv6"]) && !wanted.is(family(&address)) {
            address.invalid(format!("expected an {} value as indicated by `ipFamilies[{index}]`", wanted.text()));
        }
    }
}

/// An update may add or release a second address and family, and changes none.
pub(super) fn check_changes(spec: &Cursor<'_>) {
    let (new, old) = (spec.value(), spec.old().value());
    if !spec.is_update() || is_external_name(new) || is_external_name(old) {
        return;
    }
    if !(is_headless(new) && is_headless(old)) {
        check_kept(&spec.get("clusterIPs"), "clusterIP");
    }
    if !is_headless(new) && !is_headless(old) {
        check_kept(&spec.get("ipFamilies"), "ipFamily");
    }
}

fn check_kept(list: &Cursor<'_>, noun: &str) {
    let spec = list.parent();
    for (item, _) in list.items().zip(list.old().items()).filter(|(new, old)| new.value() != old.value()) {
        item.invalid_as(list.value(), "may not change once set");
    }
    let policy = spec.get("ipFamilyPolicy");
    match list.len() {
        kept if kept >= list.old().len() => {}
        0 => list.item(0).invalid_as(list.value(), format!("primary {noun} can not be unset")),
        _ if policy.is("SingleStack") => {}
        _ => policy.invalid(format!("must be set to 'SingleStack' when releasing the secondary {noun}")),
    }
}
