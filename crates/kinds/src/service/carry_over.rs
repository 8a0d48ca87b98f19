//! What an update of a Service keeps although the client left it out, and drops although the client sent it back.

use std::collections::{BTreeMap, BTreeSet};

use skeg_core::{Value, map};

use super::{has_health_check, has_node_ports, is_balanced, is_external_name, takes_outside_traffic};
use crate::Write;

/// Whether a spec has a use for something.
type Uses = fn(&Value) -> bool;

/// The fields that only some Services use.
const DEPENDENT: [(&[&str], Uses); 7] = [
    (&["clusterIP", "clusterIPs"], has_cluster_ip),
    (&["ipFamilies"], has_cluster_ip),
    (&["ipFamilyPolicy"], has_cluster_ip),
    (&["healthCheckNodePort"], has_health_check),
    (&["allocateLoadBalancerNodePorts"], is_balanced),
    (&["loadBalancerClass"], is_balanced),
    (&["externalTrafficPolicy"], takes_outside_traffic),
];

pub(super) fn prepare(service: &mut Value, write: &Write<'_>) {
    if write.subresource == "status" {
        return;
    }
    let spec = service.make_at("spec");
    if let Some(old) = write.old {
        keep_allocations(spec, &old["spec"]);
        follow_cluster_ip(spec, &old["spec"]);
        drop_unused(spec, &old["spec"]);
    } else if let (Some(address), None) = (spec.get("clusterIP"), spec.get("clusterIPs")) {
        spec.set("clusterIPs", vec![address.clone()]);
    }
    // Any other value stays, for validation to refuse.
    if is_external_name(spec) && matches!(spec["internalTrafficPolicy"].text(), "Cluster" | "Local") {
        spec.remove("internalTrafficPolicy");
    }
    if !is_balanced(spec) {
        service.set("status.loadBalancer", map! {});
    }
}

fn has_cluster_ip(spec: &Value) -> bool {
    !is_external_name(spec)
}

fn is_given_node_ports(spec: &Value) -> bool {
    spec["type"] == "NodePort" || (is_balanced(spec) && spec["allocateLoadBalancerNodePorts"].is_true())
}

fn node_ports(spec: &Value) -> BTreeSet<i64> {
    spec["ports"].items().iter().filter_map(|port| port["nodePort"].as_i64()).collect()
}

fn keep_allocations(spec: &mut Value, old: &Value) {
    if has_cluster_ip(spec) && has_cluster_ip(old) {
        spec.set_default("clusterIP", &old["clusterIP"]);
        spec.set_default("clusterIPs", &old["clusterIPs"]);
    }
    if has_health_check(spec) && has_health_check(old) {
        spec.set_default("healthCheckNodePort", &old["healthCheckNodePort"]);
    }
    if is_given_node_ports(spec) && is_given_node_ports(old) {
        let taken = node_ports(spec);
        let free = old["ports"].items().iter().filter(|port| !taken.contains(&port["nodePort"].int()));
        let by_name: BTreeMap<_, _> = free.map(|port| (port["name"].text(), &port["nodePort"])).collect();
        for port in spec.each_mut("ports") {
            port.set_default("nodePort", by_name.get(port["name"].text()).copied());
        }
    }
}

/// A client that knows only `clusterIP` changes that alone.
fn follow_cluster_ip(spec: &mut Value, old: &Value) {
    if spec["clusterIP"] == old["clusterIP"] {
        spec.set_default("clusterIPs", &old["clusterIPs"]);
    } else if spec["clusterIPs"] == old["clusterIPs"] {
        spec.set("clusterIPs", spec.get("clusterIP").map(|address| vec![address.clone()]));
    }
}

/// A field that the new type has no use for goes, unless the client changed it.
fn drop_unused(spec: &mut Value, old: &Value) {
    for (fields, is_used) in DEPENDENT {
        if is_used(old) && !is_used(spec) && fields.iter().all(|field| spec[field] == old[field]) {
            fields.iter().for_each(|field| drop(spec.remove(field)));
        }
    }
    if has_node_ports(old) && !has_node_ports(spec) && node_ports(spec).is_subset(&node_ports(old)) {
        spec.each_mut("ports").for_each(|port| drop(port.remove("nodePort")));
    }
}
