//! What may change in a pod that exists: by an update, by adding a debugging container, or by a resize.

use std::collections::{BTreeMap, HashSet};

use skeg_core::Value;

use super::resources::{COMPUTE, qos_class};
use super::scheduling::REQUIRED;
use super::{annotations, is_sidecar, is_static, refuse};
use crate::engine::{Cursor, Seen, reset};

const STARTED_LISTS: [&str; 2] = ["containers", "initContainers"];

pub(super) fn check_pod(pod: &Cursor<'_>) {
    pod.validate();
    if pod.is_update() {
        annotations::check_update(&pod.get("metadata.annotations"));
        if pod.is_new_generation() {
            check_changes(&pod.get("spec"));
        }
    }
}

fn check_changes(spec: &Cursor<'_>) {
    // The old spec with each allowed change made to it, which the new one must then equal.
    let mut allowed = spec.old().value().clone();
    for name in STARTED_LISTS {
        let list = spec.get(name);
        if list.len() != list.old().len() {
            return list.forbidden("pod updates may not add or remove containers");
        }
        for (old, new) in allowed.each_mut(name).zip(list.items()) {
            old.set("image", new.at("image"));
        }
    }
    let deadline = spec.get("activeDeadlineSeconds");
    if !deadline.is_set() {
        deadline.ensure(!deadline.old().is_set(), "must not update from a positive integer to nil value");
    } else if !(0..=i32::MAX.into()).contains(&deadline.int()) {
        return deadline.between(0, i32::MAX.into());
    } else if deadline.old().is_set() && deadline.int() > deadline.old().int() {
        return deadline.invalid("must be less than or equal to previous value");
    }
    check_tolerations_only_grow(&spec.get("tolerations"));
    check_gates_only_go(&spec.get("schedulingGates"));
    for field in ["activeDeadlineSeconds", "tolerations", "schedulingGates"] {
        allowed.set(field, spec.at(field));
    }
    if spec.get("schedulingGates").old().is_set() {
        check_placement_only_narrows(spec);
        allowed.set("nodeSelector", spec.at("nodeSelector"));
        copy_node_affinity(&mut allowed, spec.value());
    }
    if !spec.means(&allowed) {
        spec.forbidden(
            "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,\
             `spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),\
             `spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)",
        );
    }
}

/// Gives the spec `to` the node affinity of `from`, and leaves its affinity to pods as it is.
pub(crate) fn copy_node_affinity(to: &mut Value, from: &Value) {
    to.set("affinity.nodeAffinity", from.at("affinity.nodeAffinity"));
    if to["affinity"].is_zero() && from["affinity"].is_zero() {
        to.set("affinity", &from["affinity"]);
    }
}

fn check_tolerations_only_grow(tolerations: &Cursor<'_>) {
    fn identity(toleration: &Value) -> [&str; 4] {
        ["key", "operator", "value", "effect"].map(|field| toleration[field].text())
    }
    let kept: HashSet<_> = tolerations.value().items().iter().map(identity).collect();
    if !tolerations.old().value().items().iter().all(|old| kept.contains(&identity(old))) {
        tolerations.forbidden("existing toleration can not be modified except its tolerationSeconds");
    }
}

fn check_gates_only_go(gates: &Cursor<'_>) {
    let old: Seen<_> = gates.old().value().items().iter().map(|gate| gate["name"].text()).collect();
    for gate in gates.items().filter(|gate| !old.contains(&gate.at("name").text())) {
        let name = gate.get("name");
        name.forbidden(format!("only deletion is allowed, but found new scheduling gate '{}'", name.text()));
    }
}

/// A pod that a gate holds back may be given more constraints, and keeps those that it has.
fn check_placement_only_narrows(spec: &Cursor<'_>) {
    let selector = spec.get("nodeSelector");
    let kept = selector.old().value().members().iter().all(|(key, value)| selector.value()[key.as_str()] == *value);
    selector.ensure(kept, "only additions to spec.nodeSelector are allowed (no mutations or deletions)");

    let affinity = spec.get("affinity.nodeAffinity");
    let required = affinity.get(REQUIRED);
    let terms = required.get("nodeSelectorTerms");
    if terms.old().is_zero() {
        return;
    }
    if terms.len() != terms.old().len() {
        return terms.invalid("no additions/deletions to non-empty NodeSelectorTerms list are allowed");
    }
    for term in terms.items() {
        let extends = |list: &str| term.at(list).items().starts_with(term.old().at(list).items());
        let narrows =
            extends("matchExpressions") && extends("matchFields") && (term.is_zero() || !term.old().is_zero());
        term.ensure(narrows, "only additions are allowed (no mutations or deletions)");
    }
}

fn restore_spec_and_metadata(pod: &mut Value, old: &Value) {
    reset(pod, old, "metadata");
    reset(pod, old, "spec");
}

pub(super) fn keep_all_but_debugging(pod: &mut Value, old: &Value) {
    let containers = pod.remove("spec.ephemeralContainers");
    restore_spec_and_metadata(pod, old);
    pod.set("spec.ephemeralContainers", containers);
}

pub(super) fn check_debugging(pod: &Cursor<'_>) {
    if is_static(pod) {
        return refuse(pod, "static pods do not support ephemeral containers");
    }
    pod.validate();
    let containers = pod.get("spec.ephemeralContainers");
    let by_name: BTreeMap<_, _> = containers.items().map(|each| (each.at("name").text(), each)).collect();
    for old in containers.old().value().items() {
        let name = old["name"].text();
        let change = match by_name.get(name) {
            None => "removed",
            Some(new) if !new.means(old) => "changed",
            Some(_) => continue,
        };
        containers.forbidden(format!("existing ephemeral containers {name:?} may not be {change}\n"));
    }
}

/// Containers that were added, removed or renamed stay so, for validation to refuse.
pub(super) fn keep_all_but_sizes(pod: &mut Value, old: &Value) {
    let lists = STARTED_LISTS.map(|list| (list, pod["spec"][list].clone()));
    if lists.iter().any(|(list, sent)| sent.items().len() != old["spec"][*list].items().len()) {
        return;
    }
    restore_spec_and_metadata(pod, old);
    let spec = pod.make_at("spec");
    for (list, sent) in lists {
        if sent.items().iter().zip(spec[list].items()).any(|(sent, kept)| sent["name"] != kept["name"]) {
            spec.set(list, sent);
            continue;
        }
        for (kept, sent) in spec.each_mut(list).zip(sent.items()) {
            kept.set("resources", &sent["resources"]);
            kept.set("resizePolicy", &sent["resizePolicy"]);
        }
    }
}

pub(super) fn check_resize(pod: &Cursor<'_>) {
    let spec = pod.get("spec");
    let has_own =
        |spec: &Cursor<'_>| !spec.at("resources.requests").is_zero() || !spec.at("resources.limits").is_zero();
    if has_own(&spec) || has_own(&spec.old()) {
        return refuse(pod, "pods with pod-level resources cannot be resized");
    } else if is_static(&pod.old()) {
        return refuse(pod, "static pods cannot be resized");
    } else if spec.old().at("os.name") == "windows" {
        return refuse(pod, "windows pods cannot be resized");
    }
    pod.validate();
    let class = pod.old().at("status.qosClass");
    if class != qos_class(spec.value()) {
        spec.invalid_as(class, "Pod QOS Class may not change as a result of resizing");
    }
    // A kubelet that can resize reports the resources of every running container.
    let running = pod.at("status.containerStatuses").items().iter().find(|each| !each["state"]["running"].is_null());
    if running.is_some_and(|status| status["resources"].is_null()) {
        spec.forbidden("Pod running on node without support for resize");
    }
    if spec.passes(|| STARTED_LISTS.iter().for_each(|list| check_same_containers(&spec.get(list)))) {
        check_sizes(&spec);
    }
}

fn check_same_containers(list: &Cursor<'_>) {
    if list.len() != list.old().len() {
        return list.forbidden(format!("{} may not be added or removed on resize", list.name()));
    }
    for container in list.items().filter(|container| container.get("name").changed()) {
        container.get("name").forbidden(format!("{} may not be renamed or reordered on resize", list.name()));
    }
}

fn check_sizes(spec: &Cursor<'_>) {
    for list in STARTED_LISTS {
        for container in spec.get(list).items() {
            let resources = container.get("resources");
            if list == "initContainers" && !is_sidecar(container.value()) {
                if resources.changed() || container.get("resizePolicy").changed() {
                    spec.forbidden("resources for non-sidecar init containers are immutable");
                }
                continue;
            }
            // Kubernetes compares the old claims with none, so a container that has any cannot be resized.
            let mut others_change = resources.get("claims").old().is_set() || container.get("resizePolicy").changed();
            for amounts in ["requests", "limits"].map(|side| resources.get(side)) {
                if amounts.old().members().any(|(name, _)| !amounts.member(name).is_set()) {
                    amounts.forbidden(format!("resource {} cannot be removed", amounts.name()));
                }

                let mut names = amounts.value().members().keys().chain(amounts.old().value().members().keys());
                others_change |= names.any(|name| !COMPUTE.contains(&name.as_str()) && amounts.member(name).changed());
            }
            if others_change {
                spec.forbidden(if list == "containers" {
                    "only cpu and memory resources are mutable"
                } else {
                    "only cpu and memory resources for sidecar containers are mutable"
                });
            }
        }
    }
}
