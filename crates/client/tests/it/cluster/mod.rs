//! What must hold against any server: skeg in this process, or the cluster that `SKEG_TEST_KUBECONFIG` names.

mod applying;
mod discovery;
mod editing;
mod listing;
mod verbs;
mod widget;

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skeg_client::{Api, Client, Kind, Namespaced};
use skeg_testing::TestCluster;

/// A namespace of the test's own.
struct Sandbox {
    client: Client,
    namespace: String,
}

impl Sandbox {
    fn api<K: Kind<Scope: Namespaced>>(&self) -> Api<K> {
        self.client.api(&self.namespace)
    }

    /// The API group for the test's CRDs.
    fn group(&self) -> String {
        format!("{}.example.com", self.namespace)
    }
}

async fn in_sandbox(test: impl AsyncFnOnce(&Sandbox)) {
    let cluster = TestCluster::start().await.unwrap();
    // The connection is under test too, so skeg is reached through its port.
    let client = match cluster.is_real() {
        true => cluster.plain_client(),
        false => Client::from_kubeconfig(cluster.kubeconfig().unwrap()).await.unwrap(),
    };
    test(&Sandbox { client, namespace: cluster.namespace().await.unwrap() }).await;
}

fn object<K: DeserializeOwned>(json: Value) -> K {
    serde_json::from_value(json).unwrap()
}

fn config_map(name: &str, value: &str) -> ConfigMap {
    object(json!({"metadata": {"name": name, "labels": {"value": value}}, "data": {"key": value}}))
}

/// No scheduler picks it up.
fn pod_spec() -> Value {
    json!({"schedulerName": "none", "containers": [{"name": "web", "image": "web:1"}]})
}

fn pod(name: &str) -> Pod {
    object(json!({"metadata": {"name": name}, "spec": pod_spec()}))
}

fn deployment(name: &str) -> Deployment {
    let labels = json!({"app": name});
    let template = json!({"metadata": {"labels": labels}, "spec": pod_spec()});
    object(json!({"metadata": {"name": name}, "spec": {"selector": {"matchLabels": labels}, "template": template}}))
}
