//! What must hold against any server: skeg in this process, or the cluster that `SKEG_TEST_KUBECONFIG` names.

mod applying;
mod discovery;
mod editing;
mod listing;
mod verbs;
mod widget;

use std::net::Ipv4Addr;
use std::panic::{AssertUnwindSafe, resume_unwind};
use std::{env, future};

use futures_util::FutureExt;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skeg_client::{Api, Client, Kind, Kubeconfig, Namespaced, Overrides, ResourceExt};
use skeg_server::{Credentials, Server};
use skeg_store::{Limits, Store};
use skeg_transport::{Authority, Listener};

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

    /// The label that marks a CRD or a further namespace as the test's to delete.
    fn labels(&self) -> Value {
        json!({"skeg-test": self.namespace})
    }
}

/// Runs `test`, and then deletes what it made, even if it fails.
async fn in_sandbox(test: impl AsyncFnOnce(&Sandbox)) {
    let client = match env::var_os("SKEG_TEST_KUBECONFIG") {
        Some(path) => Client::from_kubeconfig(path).await.unwrap(),
        None => start_skeg().await,
    };
    let sandbox = Sandbox { client, namespace: format!("skeg-test-{:x}", fastrand::u64(..)) };
    let (client, name) = (&sandbox.client, &sandbox.namespace);
    let namespaces = client.core_v1().namespaces();
    namespaces.create(&object(json!({"metadata": {"name": name, "labels": sandbox.labels()}}))).await.unwrap();
    // Pods need this account, and the cluster may run no controller that makes it.
    let account = object(json!({"metadata": {"name": "default"}}));
    client.core_v1().service_accounts(name).apply(&account, "test").await.unwrap();

    let outcome = AssertUnwindSafe(test(&sandbox)).catch_unwind().await;

    let own = format!("skeg-test={name}");
    client.apiextensions_v1().custom_resource_definitions().delete_collection().labels(&own).await.unwrap();
    for namespace in namespaces.list().labels(&own).await.unwrap() {
        namespaces.delete(&namespace.name_any()).await.unwrap();
    }
    outcome.unwrap_or_else(|panic| resume_unwind(panic));
}

async fn start_skeg() -> Client {
    let credentials = Credentials::issue(&Authority::generate("test").unwrap(), Ipv4Addr::LOCALHOST.into()).unwrap();
    let listener = Listener::bind((Ipv4Addr::LOCALHOST, 0).into(), credentials.tls.clone()).unwrap();
    let kubeconfig = Kubeconfig::parse(credentials.kubeconfig(listener.local_addr().port()).to_string()).unwrap();
    let server = Server::start(Store::memory(Limits::default()), Default::default()).await.unwrap();
    tokio::spawn(server.serve(listener, future::pending()));
    Client::new(kubeconfig.config(&Overrides::default()).unwrap()).await.unwrap()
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
