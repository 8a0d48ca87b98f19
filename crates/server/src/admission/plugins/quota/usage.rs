//! What one object counts for in a quota.

use std::collections::BTreeMap;

use skeg_core::{Quantity, Value};
use skeg_kinds::{amount, pod_amounts};

use crate::admission::plugins::classes::storage_class;
use crate::registry::{CLAIMS, Known, PODS, SERVICES, Served};

pub(super) type Usage = BTreeMap<String, Quantity>;

const DEVICE_CLAIMS: Known = Known("resource.k8s.io/v1", "resourceclaims");
/// The most devices that one claim can be given, which is what asking for all of them counts as.
const ALL_DEVICES: i64 = 32;

/// Whether objects count for more than their number, so that an update can change their usage.
pub(super) fn has_amounts(served: &Served) -> bool {
    [PODS, SERVICES, CLAIMS, DEVICE_CLAIMS].into_iter().any(|kind| served.is(kind))
}

pub(super) fn add(usage: &mut Usage, name: impl Into<String>, more: impl Into<Quantity>) {
    let total = usage.entry(name.into()).or_default();
    *total = more.into() + *total;
}

pub(super) fn of(served: &Served, object: &Value) -> Usage {
    let (api, spec, mut usage) = (&served.stored().api, &object["spec"], Usage::new());
    add(&mut usage, format!("count/{}.{}", api.plural, api.gvk.group).trim_end_matches('.'), 1);
    if served.is(PODS) && matches!(object.at("status.phase").text(), "Succeeded" | "Failed") {
        return usage;
    } else if api.gvk.group.is_empty() {
        add(&mut usage, api.plural.as_str(), 1);
    }
    if served.is(PODS) {
        add_pod(spec, &mut usage);
    } else if served.is(SERVICES) {
        add_service(spec, &mut usage);
    } else if served.is(CLAIMS) {
        let size =
            amount(spec.at("resources.requests.storage")).max(amount(object.at("status.allocatedResources.storage")));
        add(&mut usage, "requests.storage", size);
        if let Some(class) = storage_class(object) {
            add(&mut usage, format!("{class}.storageclass.storage.k8s.io/persistentvolumeclaims"), 1);
            add(&mut usage, format!("{class}.storageclass.storage.k8s.io/requests.storage"), size);
        }
    } else if served.is(DEVICE_CLAIMS) {
        add_devices(spec, &mut usage);
    }
    usage
}

fn add_pod(spec: &Value, usage: &mut Usage) {
    let (mut requests, mut limits) = (pod_amounts(spec, "requests"), pod_amounts(spec, "limits"));
    for (name, overhead) in spec["overhead"].members() {
        let requested = requests.entry(name).or_default();
        *requested = *requested + amount(overhead);
        limits.entry(name).and_modify(|limit| *limit = *limit + amount(overhead));
    }
    for (name, requested) in requests {
        add(usage, format!("requests.{name}"), requested);
        if !name.contains('/') {
            add(usage, name, requested);
        }
    }
    for (name, limit) in limits.into_iter().filter(|(name, _)| matches!(*name, "cpu" | "memory" | "ephemeral-storage"))
    {
        add(usage, format!("limits.{name}"), limit);
    }
}

fn add_service(spec: &Value, usage: &mut Usage) {
    let is_balanced = spec["type"] == "LoadBalancer";
    add(usage, "services.loadbalancers", i64::from(is_balanced));
    add(
        usage,
        "services.nodeports",
        spec["ports"].items().iter().filter(|port| !port["nodePort"].is_null()).count() as i64,
    );
}

/// Of a request's alternatives, each class counts with its largest.
fn add_devices(spec: &Value, usage: &mut Usage) {
    for request in spec.at("devices.requests").items() {
        let mut most = BTreeMap::<&str, i64>::new();
        for choice in request["firstAvailable"].items().iter().chain(request.get("exactly")) {
            let count = if choice["allocationMode"] == "All" { ALL_DEVICES } else { choice["count"].int() };
            most.entry(choice["deviceClassName"].text()).and_modify(|most| *most = count.max(*most)).or_insert(count);
        }
        most.into_iter()
            .for_each(|(class, count)| add(usage, format!("{class}.deviceclass.resource.k8s.io/devices"), count));
    }
}
