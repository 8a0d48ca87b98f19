//! Pods, and the types that every pod template shares with them.

pub(crate) mod container;
pub(crate) mod environment;
pub(crate) mod files;
pub(crate) mod probe;
pub(crate) mod scheduling;
pub(crate) mod security;
pub(crate) mod spec;
pub(crate) mod status;
pub(crate) mod template;
pub(crate) mod volume;
pub(crate) mod warnings;

mod annotations;
mod columns;
mod image;
mod mounts;
mod overlaps;
mod platform;
pub(crate) mod resources;
#[cfg(test)]
mod tests;
pub(crate) mod update;

use skeg_core::{Value, map, time};

use crate::Write;
use crate::engine::{Cursor, Declarations, Kind, Selector, Subresource, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        delete_returns_object: true,
        generation: &["spec"],
        subresources: &[
            Subresource { check: update::check_pod, ..Subresource::OBJECT },
            Subresource {
                resets: &["spec", "metadata.deletionTimestamp", "metadata.ownerReferences"],
                check: |pod| {
                    annotations::check_update(&pod.get("metadata.annotations"));
                    annotations::check(&pod.get("metadata.annotations"), &pod.get("spec"));
                    pod.get("status").validate();
                },
                ..Subresource::STATUS
            },
            Subresource { name: "ephemeralcontainers", check: update::check_debugging, ..Subresource::OBJECT },
            Subresource { name: "resize", check: update::check_resize, ..Subresource::OBJECT },
        ],
        remarks: |pod| {
            if !pod.is_update() {
                warnings::warn_of_app_armor(pod);
            }
        },
        prepare,
        selectors: &[
            Selector::at("spec.nodeName"),
            Selector::renamed("spec.host", "spec.nodeName"),
            Selector::at("spec.restartPolicy"),
            Selector::at("spec.schedulerName"),
            Selector::at("spec.serviceAccountName"),
            Selector::at("spec.hostNetwork"),
            Selector::at("status.phase"),
            Selector::at("status.podIP"),
            Selector::computed("status.podIPs", |_| "".into()),
            Selector::at("status.nominatedNodeName"),
        ],
        columns: columns::COLUMNS,
        row_conditions: columns::conditions,
        grace_period,
        ..Kind::new("v1", "Pod")
    }],
    types: types! {
        "core.v1.Pod" {
            self: Fill(annotations::drop_retired);
            self: Check(|pod| annotations::check(&pod.get("metadata.annotations"), &pod.get("spec")));
            spec: Fill(default_spec), IfNewGeneration, Check(check_claim_names), Nested, Check(check_runnable);
            spec.resourceClaims: When(|claims| is_static(&claims.root())),
                Check(|claims| refuse(&claims.root(), "static pods do not support resource claims"));
            self: OnCreate, Check(check_new);
        }
    },
};

/// The lists of a spec that hold containers, in the order in which they start.
const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

fn each_container(spec: &Cursor<'_>, mut visit: impl FnMut(&Cursor<'_>)) {
    for list in CONTAINER_LISTS {
        spec.get(list).items().for_each(|container| visit(&container));
    }
}

fn each_container_mut(spec: &mut Value, mut visit: impl FnMut(&mut Value)) {
    for list in CONTAINER_LISTS {
        spec.each_mut(list).for_each(&mut visit);
    }
}

/// The spec that a place inside a container belongs to.
fn enclosing_spec<'a>(inside: &Cursor<'a>) -> Cursor<'a> {
    let mut at = *inside;
    while !CONTAINER_LISTS.contains(&at.name()) && !at.is_root() {
        at = at.parent();
    }
    at.parent()
}

/// Whether an init container keeps running beside the others.
fn is_sidecar(container: &Value) -> bool {
    container["restartPolicy"] == "Always"
}

/// The defaults that a pod has and a template lacks.
fn default_spec(spec: &mut Value) {
    let host_network = spec["hostNetwork"].is_true();
    for list in ["initContainers", "containers"] {
        for container in spec.each_mut(list) {
            resources::request_limits(container.make_map().entry("resources"));
            for port in container.each_mut("ports").filter(|port| host_network && !port["containerPort"].is_zero()) {
                port.set_default("hostPort", port["containerPort"].clone());
            }
        }
    }
    resources::default_pod_level(spec);
    spec.set_default("enableServiceLinks", true);
    if spec["terminationGracePeriodSeconds"].int() < 0 {
        spec.set("terminationGracePeriodSeconds", 1);
    }
}

fn prepare(pod: &mut Value, write: &Write<'_>) {
    match (write.old, write.subresource) {
        (None, _) => prepare_new(pod, write),
        (Some(old), "status") => status::keep_what_was_left_out(pod, old),
        (Some(old), "ephemeralcontainers") => update::keep_all_but_debugging(pod, old),
        (Some(old), "resize") => update::keep_all_but_sizes(pod, old),
        _ => {}
    }
}

fn prepare_new(pod: &mut Value, write: &Write<'_>) {
    pod.set("status", map! { "phase": "Pending", "qosClass": resources::qos_class(&pod["spec"]) });
    if !pod["spec"]["schedulingGates"].is_zero() {
        let gated = map! {
            "lastProbeTime": Value::Null,
            "lastTransitionTime": time::format(write.now),
            "message": "Scheduling is blocked due to non-empty scheduling gates",
            "reason": "SchedulingGated",
            "status": "False",
            "type": "PodScheduled",
        };
        pod.set("status.conditions", vec![gated]);
    }
    scheduling::merge_label_keys(pod);
    annotations::copy_app_armor(pod);
}

/// An ephemeral volume becomes a claim that is named after the pod and the volume.
fn check_claim_names(spec: &Cursor<'_>) {
    let pod = spec.root().value().name();
    let volumes = spec.get("volumes");
    for volume in volumes.items().filter(|volume| !volume.at("ephemeral").is_null() && !pod.is_empty()) {
        let name = volume.get("name");
        if name.is_set() {
            let claim = format!("{pod}-{}", name.text());
            let problems = skeg_core::names::dns_subdomain(&claim);
            problems.iter().for_each(|problem| name.invalid(format!("PVC name {claim:?}: {problem}")));
        }
    }
}

/// Reports an error of the whole pod, whose empty path Kubernetes shows as `[]`.
fn refuse(pod: &Cursor<'_>, detail: &str) {
    pod.below("[]").forbidden(detail);
}

fn is_static(pod: &Cursor<'_>) -> bool {
    pod.value().annotation(annotations::MIRROR).is_some()
}

/// What a template may leave open, and a pod may not.
fn check_runnable(spec: &Cursor<'_>) {
    volume::check_no_claim_is_shared(&spec.get("volumes"), spec.root().value().name());
    each_container(spec, |container| {
        let image = container.get("image");
        image.ensure(image.text().trim() == image.text(), "must not have leading or trailing whitespace");
    });
    if spec.at("serviceAccountName").is_zero() {
        for volume in spec.get("volumes").items() {
            for source in volume.get("projected.sources").items() {
                source.get("serviceAccountToken").forbid("must not be specified when serviceAccountName is not set");
            }
        }
    }
}

fn check_new(pod: &Cursor<'_>) {
    let spec = pod.get("spec");
    spec.get("ephemeralContainers").forbid("cannot be set on create");
    if spec.get("schedulingGates").is_set() {
        spec.get("nodeName").forbid("cannot be set until all schedulingGates have been cleared");
    }
    annotations::check_against_fields(pod.at("metadata.annotations"), &spec);
    warnings::warn_of_name(pod, "the Pod's hostname");
    warnings::warn_of_pod(pod);
}

/// A pod that no kubelet runs has nothing to shut down.
fn grace_period(pod: &Value, requested: Option<i64>) -> Option<i64> {
    let idle = pod.at("spec.nodeName").is_zero() || status::is_finished(&pod["status"]);
    let seconds = requested.unwrap_or(pod.at("spec.terminationGracePeriodSeconds").int());
    Some(if idle {
        0
    } else if seconds < 0 {
        1
    } else {
        seconds
    })
}
