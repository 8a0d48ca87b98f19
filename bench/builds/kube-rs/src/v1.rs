//! The first version, with one range.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::{CustomResource, KubeSchema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A range of addresses with a gateway.
#[derive(CustomResource, JsonSchema, Clone, Debug, Serialize, Deserialize)]
#[kube(group = "samplecrd.k8s.io", version = "v1", kind = "Network", status = "NetworkStatus", namespaced)]
#[kube(annotation("api-approved.kubernetes.io", "unapproved, an example only"))]
#[kube(printcolumn(name = "CIDR", type_ = "string", json_path = ".spec.cidr"))]
#[kube(printcolumn(name = "Gateway", type_ = "string", json_path = ".spec.gateway"))]
#[kube(printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type=='Ready')].status"))]
#[kube(printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
pub struct NetworkSpec {
    /// The network's addresses, such as 192.168.0.0/16.
    #[schemars(extend("format" = "cidr"))]
    pub cidr: String,
    /// The address through which traffic leaves the network. By default it is the first.
    pub gateway: Option<String>,
}

/// What the operator has found.
#[derive(KubeSchema, Clone, Debug, Default, Serialize, Deserialize)]
pub struct NetworkStatus {
    /// Ready is true unless the network overlaps another in its namespace.
    #[serde(default)]
    #[x_kube(merge_strategy = ListMerge::Map(vec!["type".into()]))]
    pub conditions: Vec<Condition>,
}
