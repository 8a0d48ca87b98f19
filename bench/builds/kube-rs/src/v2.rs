//! The second version, with a list of ranges.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::v1::NetworkStatus;

/// Ranges of addresses with a gateway.
#[derive(CustomResource, JsonSchema, Clone, Debug, Serialize, Deserialize)]
#[kube(group = "samplecrd.k8s.io", version = "v2", kind = "Network", status = "NetworkStatus", namespaced)]
#[kube(annotation("api-approved.kubernetes.io", "unapproved, an example only"))]
#[kube(printcolumn(name = "Ranges", type_ = "string", json_path = ".spec.ranges"))]
#[kube(printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type=='Ready')].status"))]
#[kube(printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
pub struct NetworkSpec {
    /// The network's addresses, such as 192.168.0.0/16.
    #[schemars(length(min = 1, max = 16))]
    pub ranges: Vec<String>,
    /// The address through which traffic leaves the network. By default it is the first of the first range.
    pub gateway: Option<String>,
}
