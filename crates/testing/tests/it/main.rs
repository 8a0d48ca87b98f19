//! `TestCluster` as a test meets it. What uses `TestCluster::start` holds on a real cluster too.
#![cfg(test)]

mod controllers;
mod faults;
mod forks;
mod installing;
mod real;
mod requests;
mod webhooks;

use k8s_openapi::api::core::v1::ConfigMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skeg::prelude::*;
use skeg::testing::TestCluster;

/// A network that pods can join.
#[derive(CustomResource, Schema, Clone, Debug, Serialize, Deserialize)]
#[skeg(group = "testing.example.com", version = "v1", kind = "Network", status = NetworkStatus)]
struct NetworkSpec {
    #[skeg(immutable, rule = "isCIDR(self)")]
    cidr: String,
    gateway: Option<String>,
}

#[derive(Schema, Clone, Debug, Serialize, Deserialize)]
struct NetworkStatus {
    ready: bool,
}

fn example() -> Network {
    Network::new("example-network", NetworkSpec { cidr: "192.168.0.0/16".into(), gateway: Some("192.168.0.1".into()) })
}

fn object<K: DeserializeOwned>(json: Value) -> K {
    serde_json::from_value(json).unwrap()
}

fn config_map(name: &str) -> ConfigMap {
    object(json!({"metadata": {"name": name}}))
}

/// The ConfigMaps of a new namespace.
async fn config_maps(cluster: &TestCluster) -> Api<ConfigMap> {
    cluster.client().api(&cluster.namespace().await.unwrap())
}
