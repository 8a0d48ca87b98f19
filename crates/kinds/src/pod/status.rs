//! A pod's status, as kubelets and schedulers write it.

use std::collections::BTreeMap;

use skeg_core::field::{FieldError, Problem};
use skeg_core::names::{dns_subdomain, qualified_name};
use skeg_core::{Value, map};

use super::is_sidecar;
use super::security::ID;
use crate::address::{check_ip, parse_ip, warn_of_ip};
use crate::amounts::round_to_milli;
use crate::engine::{Cursor, Declarations, Seen, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "core.v1.PodStatus" {
            self: Fill(align_addresses);
            extendedResourceClaimStatus: Dropped;
            conditions: Nested;
            nominatedNodeName: IfChanged, Form(dns_subdomain);
            observedGeneration: NonNegative;
            qosClass: Immutable;
            containerStatuses, initContainerStatuses, ephemeralContainerStatuses: Check(check_no_revival);
            resourceClaimStatuses: Check(check_claims);
            podIPs: Check(check_addresses);
            hostIPs: Check(check_first_host_address), Check(check_addresses);
        }
        "core.v1.PodCondition" {
            observedGeneration: NonNegative;
            type: Named("Type"), Form(qualified_name);
        }
        "core.v1.ContainerStatus" {
            allocatedResources: Fill(round_to_milli);
            allocatedResourcesStatus: Dropped;
            user.linux: When(|user| user.root().at("spec.os.name") == "windows"),
                Forbidden("cannot be set for a windows pod");
        }
        "core.v1.LinuxContainerUser" {
            uid, gid: ID;
            supplementalGroups: Each(&[ID]);
        }
    },
};

pub(super) fn is_finished(status: &Value) -> bool {
    matches!(status["phase"].text(), "Succeeded" | "Failed")
}

/// `podIP` is the first of `podIPs`, and wins where they differ since older kubelets write only it.
fn align_addresses(status: &mut Value) {
    let first = status["podIPs"].items().first().map(|first| &first["ip"]);
    match (status.get("podIP"), first) {
        (Some(address), first) if first != Some(address) => status.set("podIPs", vec![map! { "ip": address }]),
        (None, Some(first)) if !first.is_zero() => status.set("podIP", first.clone()),
        _ => {}
    }
}

/// Clients that know nothing of a field leave it out, and do not mean to clear it.
pub(super) fn keep_what_was_left_out(pod: &mut Value, old: &Value) {
    let (status, old) = (pod.make_at("status"), &old["status"]);
    for field in ["qosClass", "observedGeneration"] {
        status.set_default(field, &old[field]);
    }
    let mut generations = BTreeMap::<_, Vec<_>>::new();
    for condition in old["conditions"].items().iter().rev() {
        generations.entry(condition["type"].text()).or_default().push(&condition["observedGeneration"]);
    }
    for condition in status.each_mut("conditions") {
        let generation = generations.get_mut(condition["type"].text()).and_then(Vec::pop);
        condition.set_default("observedGeneration", generation);
    }
}

/// A container that has ended, and that its pod does not restart, stays ended.
fn check_no_revival(statuses: &Cursor<'_>) {
    let spec = statuses.root().at("spec");
    let policy = if statuses.name() == "ephemeralContainerStatuses" { "Never" } else { spec["restartPolicy"].text() };
    if policy == "Always" {
        return;
    }
    let sidecars = spec["initContainers"].items().iter().filter(|container| is_sidecar(container));
    let sidecars: Seen<_> = sidecars.map(|container| container["name"].text()).collect();
    let live = statuses.items().filter(|status| status.at("state.terminated").is_null());
    let live: Seen<_> = live.map(|status| status.at("name").text()).collect();
    for old in statuses.old().items().filter(|old| live.contains(&old.at("name").text())) {
        let ended = old.at("state.terminated");
        let is_sidecar = statuses.name() == "initContainerStatuses" && sidecars.contains(&old.at("name").text());
        if !ended.is_null() && !is_sidecar && (policy == "Never" || ended["exitCode"].int() == 0) {
            old.get("state").forbidden("may not be transitioned to non-terminated state");
        }
    }
}

fn check_claims(statuses: &Cursor<'_>) {
    let claims = statuses.root().at("spec.resourceClaims").items();
    let declared: Seen<_> = claims.iter().map(|claim| claim["name"].text()).collect();
    for status in statuses.items() {
        let name = status.get("name");
        name.ensure(declared.contains(&name.text()), "must match the name of an entry in `spec.resourceClaims`");
        status.set_among(&["resourceClaimName"]).for_each(|claim| claim.named("name").form(dns_subdomain));
    }
    statuses.unique("name");
}

fn check_first_host_address(addresses: &Cursor<'_>) {
    let first = addresses.item(0);
    first
        .get("ip")
        .ensure(first.at("ip").text() == addresses.parent().at("hostIP").text(), "must be equal to `hostIP`");
}

fn check_addresses(addresses: &Cursor<'_>) {
    for address in addresses.items() {
        check_ip(&address.get("ip").named(""));
        warn_of_ip(&address.get("ip"));
    }
    if addresses.len() < 2 {
        return;
    }
    let texts = addresses.items().map(|address| address.at("ip").text());
    let families: Vec<_> = texts.map(|text| parse_ip(text).map(|address| address.is_ipv4()).ok_or(text)).collect();
    if let Some((index, text)) = families.iter().enumerate().find_map(|(index, family)| Some((index, family.err()?))) {
        let detail = format!("failed to check for dual stack with error:invalid IP[{index}]: {text}");
        addresses.report(FieldError::new(Problem::Internal, addresses.path(), detail));
    }
    let dual = matches!(families[..], [Ok(first), Ok(second)] if first != second);
    addresses.ensure(dual, "may specify no more than one IP for each IP family");
}
