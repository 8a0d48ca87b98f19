//! The first version, with one range.

use serde::{Deserialize, Serialize};
use skeg::prelude::*;

/// A range of addresses with a gateway.
#[derive(CustomResource, Schema, Convert, Clone, Debug, Serialize, Deserialize)]
#[skeg(group = "samplecrd.k8s.io", version = "v1", kind = "Network", status = NetworkStatus)]
#[skeg(annotation("api-approved.kubernetes.io" = "unapproved, an example only"))]
#[skeg(column(name = "CIDR", path = ".spec.cidr"), column(name = "Gateway", path = ".spec.gateway"))]
#[skeg(column(name = "Ready", path = ".status.conditions[?(@.type=='Ready')].status"))]
#[skeg(column(name = "Age", path = ".metadata.creationTimestamp"))]
#[convert(hub = crate::v2::NetworkSpec)]
pub struct NetworkSpec {
    /// The network's addresses, such as 192.168.0.0/16.
    #[skeg(format = "cidr")]
    #[convert(rename = ranges, into_hub = |cidr| vec![cidr], from_hub = crate::v2::first, keep)]
    pub cidr: String,
    /// The address through which traffic leaves the network. By default it is the first.
    pub gateway: Option<String>,
}

/// What the operator has found.
#[derive(Schema, Clone, Debug, Default, Serialize, Deserialize)]
pub struct NetworkStatus {
    /// Ready is true unless the network overlaps another in its namespace.
    #[serde(default)]
    #[skeg(list_map_keys("type"))]
    pub conditions: Vec<Condition>,
}
