//! Services, and the endpoints behind them.

mod addresses;
mod carry_over;
mod columns;

pub(crate) mod endpoints;
pub(crate) mod load_balancer;
pub(crate) mod spec;
#[cfg(test)]
mod tests;

pub use addresses::validate_service_addresses;

use skeg_core::Value;

const PROTOCOLS: &[&str] = &["SCTP", "TCP", "UDP"];

fn is_balanced(spec: &Value) -> bool {
    spec["type"] == "LoadBalancer"
}

fn is_external_name(spec: &Value) -> bool {
    spec["type"] == "ExternalName"
}

fn is_headless(spec: &Value) -> bool {
    matches!(spec["clusterIPs"].items(), [only] if only == "None")
}

fn has_node_ports(spec: &Value) -> bool {
    is_balanced(spec) || spec["type"] == "NodePort"
}

fn has_health_check(spec: &Value) -> bool {
    is_balanced(spec) && spec["externalTrafficPolicy"] == "Local"
}

fn takes_outside_traffic(spec: &Value) -> bool {
    has_node_ports(spec) || (spec["type"] == "ClusterIP" && !spec["externalIPs"].is_zero())
}
