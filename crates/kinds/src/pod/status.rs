//! A pod's status, as kubelets and schedulers write it.

use std::collections::BTreeMap;

use skeg_core::names::{dns_subdomain, qualified_name};
use skeg_core::{Value, map};

use super::security::ID;
use super::{is_sidecar, items_mut};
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
        if status[field].is_null() {
            status.set(field, &old[field]);
        }
    }
    let mut generations = BTreeMap::<_, Vec<_>>::new();
    for condition in old["conditions"].items().iter().rev() {
        generations.entry(condition["type"].text()).or_default().push(&condition["observedGeneration"]);
    }
    for condition in items_mut(status, "conditions") {
        let generation = generations.get_mut(condition["type"].text()).and_then(Vec::pop);
        if condition["observedGeneration"].is_null() {
            condition.set("observedGeneration", generation);
        }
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
    let over = statuses.old().value().items().iter().filter(|old| {
        let ended = &old["state"]["terminated"];
        let is_sidecar = statuses.name() == "initContainerStatuses" && sidecars.contains(&old["name"].text());
        !ended.is_null() && !is_sidecar && (policy == "Never" || ended["exitCode"].int() == 0)
    });
    let over: Seen<_> = over.map(|old| old["name"].text()).collect();
    for status in statuses.items().filter(|status| over.contains(&status.at("name").text())) {
        if status.at("state.terminated").is_null() {
            status.get("state").forbidden("may not be transitioned to non-terminated state");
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
    let valid = addresses.passes(|| addresses.items().for_each(|address| check_ip(&address.get("ip").named(""))));
    addresses.items().for_each(|address| warn_of_ip(&address.get("ip")));
    let is_v4 = |index| parse_ip(addresses.item(index).at("ip").text()).is_some_and(|address| address.is_ipv4());
    if valid && addresses.len() > 1 {
        addresses
            .ensure(addresses.len() == 2 && is_v4(0) != is_v4(1), "may specify no more than one IP for each IP family");
    }
}
