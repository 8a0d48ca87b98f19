//! Endpoints and EndpointSlice.

use skeg_core::Value;
use skeg_core::names::{dns_label, dns_subdomain, label_value, qualified_name};

use super::PROTOCOLS;
use crate::address::{canonical_ip, check_ip, check_reachable, parse_ip, warn_of_ip};
use crate::engine::{Column, Cursor, Declarations, Kind, NONE, UNSET, joined, types};
use crate::formats::check_domain;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind {
            create_on_update: true,
            deprecation: Some("v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice"),
            columns: &[Column::NAME, Column::computed("Endpoints", "The first ready ones.", ready), Column::AGE],
            ..Kind::new("v1", "Endpoints")
        },
        Kind {
            generation: &["addressType", "endpoints", "ports", "metadata.labels"],
            columns: &[
                Column::NAME,
                Column::at("AddressType", "addressType"),
                Column::computed("Ports", "The first ports.", slice_ports).or(UNSET),
                Column::computed("Endpoints", "The first addresses.", slice_addresses).or(UNSET),
                Column::AGE,
            ],
            ..Kind::new("discovery.k8s.io/v1", "EndpointSlice")
        },
    ],
    types: types! {
        "core.v1.EndpointSubset" {
            self: Check(has_addresses);
            addresses, notReadyAddresses: Nested;
            ports: Check(check_port_names);
        }
        "core.v1.EndpointAddress" {
            ip: Check(check_ip);
            hostname: Form(dns_label);
            nodeName: Form(dns_subdomain);
            ip: Check(check_reachable), When(is_written_by_hand), Check(warn_of_ip);
        }
        "core.v1.EndpointPort" {
            name: Form(dns_label);
            port: Port;
        }
        "discovery.v1.EndpointSlice" {
            addressType: Required, OneOf(&["FQDN", "IPv4", "IPv6"]), Check(warn_of_names);
            endpoints: IfChanged, Limit(1000);
            ports: Limit(20000), Unique("name");
            addressType: Immutable;
        }
        "discovery.v1.Endpoint" {
            deprecatedTopology: Dropped;
            addresses: Needed("must contain at least 1 address"), MaxItems(100), Each(&[Check(check_slice_address)]);
            nodeName: Form(dns_subdomain);
            hostname: Form(dns_label);
        }
        "discovery.v1.EndpointHints" {
            forZones, forNodes: Limit(8), Unique("name");
        }
        "discovery.v1.ForZone" {
            name: Form(label_value);
        }
        "discovery.v1.ForNode" {
            name: Form(dns_subdomain);
        }
        "discovery.v1.EndpointPort" {
            name: Default(&""), IfNotZero, Form(dns_label);
        }
        "core.v1.EndpointPort", "discovery.v1.EndpointPort" {
            protocol: Default(&"TCP"), OneOf(PROTOCOLS);
            appProtocol: Form(qualified_name);
        }
    },
};

fn has_addresses(subset: &Cursor<'_>) {
    if subset.set_among(&["addresses", "notReadyAddresses"]).next().is_none() {
        subset.required("must specify `addresses` or `notReadyAddresses`");
    }
}

/// Only a port that is alone can do without a name.
pub(super) fn check_port_names(ports: &Cursor<'_>) {
    if ports.len() > 1 {
        ports.items().for_each(|port| _ = port.get("name").require(""));
    }
}

/// Kubernetes' own controllers copy addresses from elsewhere, so a warning would reach nobody who can act on it.
fn is_written_by_hand(place: &Cursor<'_>) -> bool {
    let object = place.root().value();
    object.label("endpoints.kubernetes.io/managed-by") != Some("endpoint-controller")
        && !matches!(
            object.label("endpointslice.kubernetes.io/managed-by"),
            Some("endpointslice-controller.k8s.io" | "endpointslicemirroring-controller.k8s.io")
        )
}

fn warn_of_names(address_type: &Cursor<'_>) {
    if address_type.is("FQDN") && !address_type.is_update() {
        address_type.remark("spec.addressType: FQDN endpoints are deprecated");
    }
}

fn check_slice_address(address: &Cursor<'_>) {
    let (family, check): (_, fn(&Cursor<'_>)) = match address.root().at("addressType").text() {
        "IPv4" => ("IPv4", check_ip),
        "IPv6" => ("IPv6", |address| address.form(canonical_ip)),
        "FQDN" => return check_domain(address, address.text().strip_suffix('.').unwrap_or(address.text()), 2),
        _ => return,
    };
    if address.passes(|| check(address)) {
        if parse_ip(address.text()).is_some_and(|ip| ip.is_ipv4() != (family == "IPv4")) {
            address.named("").invalid(format!("must be an {family} address"));
        }
        check_reachable(address);
        if is_written_by_hand(address) {
            warn_of_ip(address);
        }
    }
}

/// The first three of `count` parts, and how many more there are.
fn first_three(parts: impl Iterator<Item = String>, count: usize) -> Value {
    let shown = joined(parts.take(3));
    if count > 3 { format!("{shown} + {} more...", count - 3).into() } else { shown.into() }
}

fn ready(endpoints: &Cursor<'_>) -> Value {
    let subsets = endpoints.at("subsets").items();
    if subsets.is_empty() {
        return NONE.into();
    }
    let pairs = subsets.iter().flat_map(|subset| {
        let ports = subset["ports"].as_list().unwrap_or(&[Value::Null]);
        ports.iter().flat_map(|port| subset["addresses"].items().iter().map(move |address| (address, port)))
    });
    let shown = pairs.map(|(address, port)| match (address["ip"].text(), port["port"].as_i64()) {
        (ip, None) => ip.to_owned(),
        (ip, Some(port)) if ip.contains(':') => format!("[{ip}]:{port}"),
        (ip, Some(port)) => format!("{ip}:{port}"),
    });
    let counts = subsets.iter().map(|subset| subset["addresses"].items().len() * subset["ports"].items().len().max(1));
    first_three(shown, counts.sum())
}

fn slice_ports(slice: &Cursor<'_>) -> Value {
    let ports = slice.at("ports").items();
    let shown =
        |port: &Value| port["port"].as_i64().map_or(port["name"].text().to_owned(), |number| number.to_string());
    first_three(ports.iter().map(shown), ports.len())
}

fn slice_addresses(slice: &Cursor<'_>) -> Value {
    let addresses = slice.at("endpoints").items().iter().flat_map(|endpoint| endpoint["addresses"].items());
    first_three(addresses.clone().map(|address| address.text().to_owned()), addresses.count())
}
