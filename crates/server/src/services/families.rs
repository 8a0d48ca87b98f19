//! `ipFamilyPolicy` and `ipFamilies`, which depend on the ranges that the server has.

use skeg_core::Value;
use skeg_core::field::FieldError;

use super::ranges::{ServiceRanges, family};

const SINGLE: &str = "SingleStack";
const POLICY: &str = "spec.ipFamilyPolicy";
const FAMILIES: &str = "spec.ipFamilies";
const ADDRESSES: &str = "spec.clusterIPs";

pub(super) fn settle(ranges: &ServiceRanges, service: &mut Value, old: &Value) -> Vec<FieldError> {
    if service.at("spec.type") == "ExternalName" {
        return Vec::new();
    }
    // Such a Service gets no address and no endpoints from the cluster, so any family will do.
    let is_free = service.at("spec.clusterIP") == "None" && service.at("spec.selector").is_zero();
    if service.at(POLICY).is_null() {
        service.set(POLICY, old.at(POLICY).as_str().unwrap_or(if is_free { "RequireDualStack" } else { SINGLE }));
    }
    // A Service that prefers two families gains its second one only when the client changes one of these.
    let is_settled = ["spec.type", POLICY, FAMILIES, ADDRESSES].iter().all(|field| service.at(field) == old.at(field));
    if is_settled && service.at(POLICY) == "PreferDualStack" {
        return Vec::new();
    }
    let (configured, mut errors) = (ranges.families(), check_stack_count(service, old));
    let policy = service.at(POLICY).clone();
    let mut families = service.at(FAMILIES).items().to_vec();
    for (index, address) in service.at(ADDRESSES).items().iter().enumerate().skip(families.len()) {
        let Ok(address) = address.text().parse().map(family) else { break };
        if !configured.contains(&address) {
            let detail = format!("{address} is not configured on this cluster");
            errors.push(FieldError::invalid(format!("{ADDRESSES}[{index}]"), service.at(ADDRESSES), detail));
        }
        families.push(address.into());
    }
    if errors.is_empty() && !is_free {
        if policy == "RequireDualStack" && configured.len() < 2 {
            errors.push(FieldError::invalid(POLICY, &policy, "this cluster is not configured for dual-stack services"));
        }
        let is_missing = |wanted: &Value| !configured.contains(&wanted.text());
        for (index, wanted) in families.iter().enumerate().filter(|(_, wanted)| is_missing(wanted)) {
            errors.push(FieldError::invalid(format!("{FAMILIES}[{index}]"), wanted, "not configured on this cluster"));
        }
    }
    if families.is_empty() {
        families.push(configured[0].into());
    }
    if families.len() == 1 && policy != SINGLE && (is_free || configured.len() == 2) {
        families.push(if families[0] == "IPv4" { "IPv6" } else { "IPv4" }.into());
    }
    service.set(FAMILIES, families);
    errors
}

/// The policy alone decides whether there are one or two of each.
fn check_stack_count(service: &mut Value, old: &Value) -> Vec<FieldError> {
    let (policy, mut errors) = (service.at(POLICY).clone(), Vec::new());
    for (list, one, several) in [(ADDRESSES, "cluster IP", "cluster IPs"), (FAMILIES, "IP family", "IP families")] {
        let (count, old_count) = (service.at(list).items().len(), old.at(list).items().len());
        if policy == SINGLE && count == 2 && service.at(list) == old.at(list) {
            service.make_at(list).make_list().truncate(1);
        } else if policy == SINGLE && count == 2 {
            let detail =
                format!("must be 'RequireDualStack' or 'PreferDualStack' when multiple {several} are specified");
            errors.push(FieldError::invalid(POLICY, &policy, detail));
        } else if policy != SINGLE && (count, old_count) == (1, 2) {
            errors.push(FieldError::invalid(
                POLICY,
                &policy,
                format!("must be 'SingleStack' to release the secondary {one}"),
            ));
        }
    }
    errors
}
