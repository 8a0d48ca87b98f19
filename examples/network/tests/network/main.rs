//! The operator against a real server in this process, and the files in `deploy/`.
#![cfg(test)]

mod deployment;
mod generated;
mod operator;
mod versions;

use anyhow::Result;
use k8s_openapi::api::core::v1::ConfigMap;
use network_operator::v1::{Network, NetworkSpec};
use skeg::prelude::*;
use skeg::testing::TestCluster;

fn network(name: &str, cidr: &str) -> Network {
    Network::new(name, NetworkSpec { cidr: cidr.into(), gateway: None })
}

/// A cluster with the CRD and the controller, and the Networks of a namespace of the test's own.
async fn start() -> Result<(TestCluster, Api<Network>)> {
    let cluster = TestCluster::start().await?;
    cluster.install::<Network>().await?;
    cluster.run(network_operator::controller());
    let networks = cluster.plain_client().api(&cluster.namespace().await?);
    Ok((cluster, networks))
}

fn beside<K: Kind>(networks: &Api<Network>) -> Api<K> {
    networks.client().api_all().within(networks.namespace().unwrap_or_default())
}

/// The `cidr` and the `gateway` in a Network's ConfigMap.
async fn settings(networks: &Api<Network>, name: &str) -> Result<String> {
    let data = beside::<ConfigMap>(networks).get_opt(name).await?.and_then(|map| map.data);
    Ok(Vec::from_iter(data.unwrap_or_default().into_values()).join(" "))
}

/// The status and the reason of a Network's `Ready` condition.
async fn readiness(networks: &Api<Network>, name: &str) -> Result<String> {
    let status = networks.get(name).await?.status.unwrap_or_default();
    let ready = conditions::find(&status.conditions, "Ready");
    Ok(ready.map(|ready| format!("{} {}", ready.status, ready.reason)).unwrap_or_default())
}
