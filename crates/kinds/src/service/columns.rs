//! The columns of Service.

use skeg_core::Value;

use super::load_balancer;
use crate::engine::{Column, Cursor, NONE, joined};
use crate::meta::selector::shown_labels;

pub(super) const COLUMNS: &[Column] = &[
    Column::NAME,
    Column::at("Type", "spec.type"),
    Column::at("Cluster-IP", "spec.clusterIP").or(NONE),
    Column::computed("External-IP", "Where it is reached from outside the cluster.", external_addresses).or(NONE),
    Column::computed("Port(s)", "Its ports, each with its node port.", ports).or(NONE),
    Column::AGE,
    Column::computed("Selector", "The labels of its pods.", |service| shown_labels(service.at("spec.selector")).into())
        .wide(),
];

fn external_addresses(service: &Cursor<'_>) -> Value {
    let chosen = service.at("spec.externalIPs").items().iter().map(Value::text);
    match service.at("spec.type").text() {
        "ExternalName" => service.at("spec.externalName").clone(),
        "LoadBalancer" => {
            let all = joined(load_balancer::addresses(service.value()).into_iter().chain(chosen));
            if all.is_empty() { "<pending>".into() } else { all.into() }
        }
        _ => joined(chosen).into(),
    }
}

fn ports(service: &Cursor<'_>) -> Value {
    let shown = |port: &Value| match (port["port"].int(), port["nodePort"].int(), port["protocol"].text()) {
        (number, 0, protocol) => format!("{number}/{protocol}"),
        (number, node_port, protocol) => format!("{number}:{node_port}/{protocol}"),
    };
    joined(service.at("spec.ports").items().iter().map(shown)).into()
}
