//! NetworkPolicy.

use skeg_core::Value;

use crate::block::{check_cidr, parse_block, warn_of_cidr};
use crate::engine::{Column, Cursor, Declarations, Kind, types};
use crate::meta::selector;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        generation: &["spec"],
        columns: &[
            Column::NAME,
            Column::computed("Pod-Selector", "The pods that it applies to.", |policy| {
                selector::shown(policy.at("spec.podSelector")).into()
            }),
            Column::AGE,
        ],
        ..Kind::new("networking.k8s.io/v1", "NetworkPolicy")
    }],
    types: types! {
        "networking.v1.NetworkPolicySpec" {
            self: Fill(default_types);
            podSelector, ingress, egress: Nested;
            policyTypes: Check(check_types);
        }
        "networking.v1.NetworkPolicyIngressRule", "networking.v1.NetworkPolicyEgressRule" {
            ports: Nested;
        }
        "networking.v1.NetworkPolicyPort" {
            protocol: Default(&"TCP"), OneOf(&["TCP", "UDP", "SCTP"]);
            port: Port;
            endPort: Check(check_end_port);
        }
        "networking.v1.NetworkPolicyPeer" {
            podSelector, namespaceSelector, ipBlock: Nested;
            self: Check(check_peer);
        }
        "networking.v1.IPBlock" {
            cidr: Required, Check(check_cidr), Check(warn_of_cidr), Check(check_exceptions);
        }
    },
};

fn default_types(spec: &mut Value) {
    let types = if spec["egress"].is_zero() { vec!["Ingress"] } else { vec!["Ingress", "Egress"] };
    spec.set_default("policyTypes", types);
}

fn check_types(types: &Cursor<'_>) {
    if types.len() > 2 {
        return types.invalid("may not specify more than two policyTypes");
    }
    types.items().for_each(|each| each.one_of(&["Ingress", "Egress"]));
}

fn check_end_port(end: &Cursor<'_>) {
    match end.parent().at("port") {
        Value::Int(start) => {
            if end.int() < *start {
                end.invalid_as(*start, "must be greater than or equal to `port`");
            }
            end.port();
        }
        Value::Null => end.invalid("may not be specified when `port` is not specified"),
        _ => end.invalid("may not be specified when `port` is non-numeric"),
    }
}

fn check_peer(peer: &Cursor<'_>) {
    match peer.set_among(&["podSelector", "namespaceSelector", "ipBlock"]).count() {
        0 => peer.required("must specify a peer"),
        2.. if peer.get("ipBlock").is_set() => peer.forbidden("may not specify both ipBlock and another peer"),
        _ => {}
    }
}

fn check_exceptions(cidr: &Cursor<'_>) {
    let Some(whole) = parse_block(cidr.text()) else { return };
    for exception in cidr.parent().get("except").items() {
        check_cidr(&exception);
        warn_of_cidr(&exception);
        let inside = parse_block(exception.text())
            .is_none_or(|part| whole.contains(&part) && part.prefix_len() > whole.prefix_len());
        exception.ensure(inside, "must be a strict subset of `cidr`");
    }
}
