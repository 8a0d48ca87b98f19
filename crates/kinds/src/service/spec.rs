//! Service: its declaration, defaults and checks.

use skeg_core::Value;
use skeg_core::names::{dns_1035_label, dns_label, dns_subdomain, qualified_name};

use super::{
    PROTOCOLS, addresses, carry_over, columns, has_health_check, has_node_ports, is_balanced, is_external_name,
    is_headless, takes_outside_traffic,
};
use crate::address::{check_ip, check_reachable, warn_of_ip};
use crate::block::{check_cidr, warn_of_cidr};
use crate::engine::{Cursor, Declarations, Kind, Seen, Selector, types};

const ONLY_BALANCED: &str = "may only be used when `type` is 'LoadBalancer'";
const NOT_EXTERNAL_NAME: &str = "may not be set for ExternalName services";
const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        name: dns_1035_label,
        create_on_update: true,
        delete_returns_object: true,
        prepare: carry_over::prepare,
        selectors: &[Selector::at("spec.clusterIP"), Selector::at("spec.type")],
        columns: columns::COLUMNS,
        ..Kind::new("v1", "Service")
    }],
    types: types! {
        "core.v1.Service" {
            spec: Fill(default_spec);
            self: Fill(default_ip_modes);
            metadata.annotations: Check(check_topology_mode);
        }
        "core.v1.ServiceSpec" {
            self: Check(addresses::check_changes);
            ports: When(needs_ports), Required;
            clusterIPs: Check(check_headless);
            clusterIPs, ipFamilies, ipFamilyPolicy: When(of_external_name), Forbidden(NOT_EXTERNAL_NAME);
            externalName: When(of_external_name), EvenAbsent, Check(check_external_name);
            ports: Check(super::endpoints::check_port_names), Check(|ports| ports.unique_where_set("name")), Nested;
            selector: Labels;
            sessionAffinity: OneOf(&["ClientIP", "None"]);
            sessionAffinityConfig: When(|config| config.parent().get("sessionAffinity").is("ClientIP"));
            self: Check(addresses::check);
            externalIPs: Each(&[Check(check_external_ip)]);
            type: OneOf(&["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]);
            ports: Check(check_port_numbers);
            self: Check(check_source_ranges);
            allocateLoadBalancerNodePorts: When(of_unbalanced), Forbidden(ONLY_BALANCED);
            loadBalancerClass: EvenAbsent, Check(check_class);
            externalTrafficPolicy: Check(check_external_policy);
            healthCheckNodePort: Check(check_health_port);
            internalTrafficPolicy: OneOf(&["Cluster", "Local"]);
            trafficDistribution: OneOf(&["PreferClose", "PreferSameZone", "PreferSameNode"]);
            self: Check(warn);
        }
        "core.v1.ServicePort" {
            self: Fill(default_target_port);
            name: Form(dns_label);
            port: Port;
            protocol: Default(&"TCP"), OneOf(PROTOCOLS);
            targetPort: Port;
            appProtocol: Form(qualified_name);
        }
        "core.v1.ClientIPConfig" {
            timeoutSeconds:
                Holds(|seconds| (1..=86400).contains(&seconds.int()), "must be greater than 0 and less than 86400");
        }
    },
};

fn default_spec(spec: &mut Value) {
    spec.set_default("type", "ClusterIP");
    spec.set_default("sessionAffinity", "None");
    match spec["sessionAffinity"].text() {
        "None" => drop(spec.remove("sessionAffinityConfig")),
        "ClientIP" => spec.set_default("sessionAffinityConfig.clientIP.timeoutSeconds", 10800),
        _ => {}
    }
    if takes_outside_traffic(spec) {
        spec.set_default("externalTrafficPolicy", "Cluster");
    }
    if has_node_ports(spec) || spec["type"] == "ClusterIP" {
        spec.set_default("internalTrafficPolicy", "Cluster");
    }
    if is_balanced(spec) {
        spec.set_default("allocateLoadBalancerNodePorts", true);
    }
}

fn default_ip_modes(service: &mut Value) {
    if is_balanced(&service["spec"]) {
        let entries = service.each_mut("status.loadBalancer.ingress").filter(|entry| !entry["ip"].is_zero());
        entries.for_each(|entry| entry.set_default("ipMode", "VIP"));
    }
}

fn default_target_port(port: &mut Value) {
    if port["targetPort"].is_zero() {
        port.set("targetPort", port["port"].int());
    }
}

fn of_external_name(field: &Cursor<'_>) -> bool {
    is_external_name(field.parent().value())
}

fn of_unbalanced(field: &Cursor<'_>) -> bool {
    !is_balanced(field.parent().value())
}

fn needs_ports(ports: &Cursor<'_>) -> bool {
    !is_headless(ports.parent().value()) && !of_external_name(ports)
}

fn check_topology_mode(annotations: &Cursor<'_>) {
    const HINTS: &str = "service.kubernetes.io/topology-aware-hints";
    const MODE: &str = "service.kubernetes.io/topology-mode";
    if let Some(hints) = annotations.value().get(HINTS) {
        let mode = annotations.member(MODE);
        if !mode.value().is_null() && mode.value() != hints {
            mode.invalid(format!("must match annotations[{HINTS}] when both are specified"));
        }
        annotations.remark(format!("annotation {HINTS} is deprecated, please use {MODE} instead"));
    }
}

fn check_headless(addresses: &Cursor<'_>) {
    let spec = addresses.parent().value();
    if is_headless(spec) && has_node_ports(spec) {
        addresses.item(0).invalid(format!("may not be set to 'None' for {} services", spec["type"].text()));
    }
}

fn check_external_name(name: &Cursor<'_>) {
    match name.text().strip_suffix('.').unwrap_or(name.text()) {
        "" => name.required(""),
        host => name.form_of(host, dns_subdomain),
    }
}

fn check_port_numbers(ports: &Cursor<'_>) {
    let (mut inside, mut outside) = (Seen::default(), Seen::default());
    for port in ports.items() {
        let (protocol, node_port) = (port.at("protocol").text(), port.get("nodePort"));
        if ports.parent().get("type").is("ClusterIP") {
            node_port.forbid("may not be used when `type` is 'ClusterIP'");
        }
        if node_port.is_set() && !outside.insert((protocol, node_port.int())) {
            node_port.duplicate();
        }
        if !inside.insert((protocol, port.at("port").int())) {
            port.duplicate();
        }
    }
}

fn check_external_ip(address: &Cursor<'_>) {
    if address.passes(|| check_ip(address)) {
        check_reachable(address);
    }
}

/// The ranges are in a field or else in an annotation, and may have spaces around them.
fn check_source_ranges(spec: &Cursor<'_>) {
    let (service, field) = (spec.root(), spec.get("loadBalancerSourceRanges").named("LoadBalancerSourceRanges"));
    let annotations = service.get("metadata.annotations");
    let ranges = if field.is_set() { field } else { annotations.member(SOURCE_RANGES) };
    if !ranges.value().is_null() && !is_balanced(spec.value()) {
        ranges.forbidden(ONLY_BALANCED);
    }
    let check = |at: &Cursor<'_>, range: &str| check_cidr(&at.showing(&range.trim().into()));
    ranges.items().for_each(|range| check(&range, range.text()));
    if !ranges.text().trim().is_empty() {
        ranges.text().split(',').for_each(|range| check(&ranges, range));
    }
}

fn check_external_policy(policy: &Cursor<'_>) {
    if takes_outside_traffic(policy.parent().value()) {
        policy.one_of(&["Cluster", "Local"]);
    } else {
        policy.invalid("may only be set for externally-accessible services");
    }
}

fn check_health_port(port: &Cursor<'_>) {
    let spec = port.parent();
    if !has_health_check(spec.value()) {
        return port.invalid("may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'");
    }
    if has_health_check(spec.old().value()) && port.changed() {
        port.forbidden("field is immutable");
    }
    port.port();
}

fn check_class(class: &Cursor<'_>) {
    let spec = class.parent();
    if !is_balanced(spec.value()) {
        return class.forbid(ONLY_BALANCED);
    }
    if is_balanced(spec.old().value()) && class.changed() {
        class.invalid_as(class.value(), "may not change once set");
    }
    if class.is_set() {
        class.form(qualified_name);
    }
}

fn warn(spec: &Cursor<'_>) {
    let is_set = |field| spec.get(field).is_set();
    let headless = spec.get("clusterIP").is("None");
    let ignored = |applies: bool, what: &str| {
        if applies {
            spec.remark(format!("spec.{what}"));
        }
    };
    spec.get("clusterIPs").items().for_each(|address| warn_of_ip(&address));
    ignored(headless && is_set("loadBalancerIP"), "loadBalancerIP is ignored for headless services");
    ignored(headless && is_set("externalIPs"), "externalIPs is ignored for headless services");
    ignored(headless && !spec.get("sessionAffinity").is("None"), "SessionAffinity is ignored for headless services");
    spec.get("externalIPs").items().for_each(|address| warn_of_ip(&address));
    warn_of_ip(&spec.get("loadBalancerIP"));
    spec.get("loadBalancerSourceRanges").items().for_each(|range| warn_of_cidr(&range));
    let external = is_external_name(spec.value());
    ignored(external && is_set("externalIPs"), "externalIPs is ignored when spec.type is \"ExternalName\"");
    ignored(!external && is_set("externalName"), "externalName is ignored when spec.type is not \"ExternalName\"");
}
