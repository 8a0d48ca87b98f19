//! The second version, with a list of ranges. It is the hub.

use serde::{Deserialize, Serialize};
use skeg::prelude::*;

/// Ranges of addresses with a gateway.
#[derive(CustomResource, Schema, Clone, Debug, Serialize, Deserialize)]
#[skeg(group = "samplecrd.k8s.io", version = "v2", kind = "Network", status = crate::v1::NetworkStatus)]
#[skeg(annotation("api-approved.kubernetes.io" = "unapproved, an example only"))]
#[skeg(column(name = "Ranges", path = ".spec.ranges", type = "string"))]
#[skeg(column(name = "Ready", path = ".status.conditions[?(@.type=='Ready')].status"))]
#[skeg(column(name = "Age", path = ".metadata.creationTimestamp"))]
pub struct NetworkSpec {
    /// The network's addresses, such as 192.168.0.0/16.
    #[skeg(min_items = 1, max_items = 16, items(format = "cidr"))]
    pub ranges: Vec<String>,
    /// The address through which traffic leaves the network. By default it is the first of the first range.
    pub gateway: Option<String>,
}

pub(crate) fn first(ranges: Vec<String>) -> String {
    ranges.into_iter().next().unwrap_or_default()
}
