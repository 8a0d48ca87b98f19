//! The addresses of a load balancer, in the status of a Service or an Ingress.

use std::collections::BTreeSet;

use skeg_core::Value;
use skeg_core::names::dns_subdomain;

use super::is_balanced;
use crate::address::{check_ip, check_not_ip, warn_of_ip};
use crate::engine::{Cursor, Declarations, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "core.v1.LoadBalancerStatus" {
            ingress: When(is_allowed);
        }
        "core.v1.LoadBalancerIngress" {
            ipMode: Check(check_mode);
        }
        "core.v1.LoadBalancerIngress", "networking.v1.IngressLoadBalancerIngress" {
            ip: Check(check_ip), Named(""), Check(warn_of_ip);
            hostname: Form(dns_subdomain), Check(check_not_ip);
        }
        "core.v1.ServiceStatus" {
            conditions: Unchecked;
        }
    },
};

fn is_allowed(entries: &Cursor<'_>) -> bool {
    is_balanced(entries.root().at("spec"))
        || entries.passes(|| entries.forbid("may only be used when `spec.type` is 'LoadBalancer'"))
}

fn check_mode(mode: &Cursor<'_>) {
    if mode.parent().get("ip").is_set() {
        mode.one_of(&["Proxy", "VIP"]);
    } else {
        mode.forbidden("may not be specified when `ip` is not set");
    }
}

/// The address, or else the host name, of each entry in an object's status.
pub(crate) fn addresses(object: &Value) -> BTreeSet<&str> {
    let entries = object.at("status.loadBalancer.ingress").items().iter();
    entries.filter_map(|entry| entry["ip"].as_str().or(entry["hostname"].as_str())).collect()
}
