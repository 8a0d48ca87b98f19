//! Most of these run on a paused clock, where a sleep ends only when nothing else can happen.

mod context;
mod election;
mod events;
mod finalizers;
mod freshness;
mod manager;
mod reconciling;
mod webhooks;

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::ConfigMap;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skeg_client::{Api, Kind, Patch, ResourceExt, Result};
use skeg_runtime::{Context, Controller, ControllerBuilder, Manager, Running};
use skeg_testing::TestCluster;

const SECOND: Duration = Duration::from_secs(1);

fn object<K: DeserializeOwned>(json: Value) -> K {
    serde_json::from_value(json).unwrap()
}

fn named<K: DeserializeOwned>(name: &str) -> K {
    object(json!({"metadata": {"name": name}}))
}

/// A cluster, and its ConfigMaps in `default`, among which are these.
async fn cluster_with(names: &[&str]) -> (TestCluster, Api<ConfigMap>) {
    let cluster = TestCluster::in_process().await.unwrap();
    let maps = cluster.plain_client().api("default");
    for name in names {
        maps.create(&named(name)).await.unwrap();
    }
    (cluster, maps)
}

async fn merge<K: Kind>(api: &Api<K>, name: &str, patch: Value) {
    api.patch(name, Patch::Merge(patch)).await.unwrap();
}

/// For the ConfigMaps of `default`, since a server keeps some of its own elsewhere.
fn builder(name: &str) -> ControllerBuilder<ConfigMap> {
    let selection = skeg_runtime::Selection::all().namespace("default");
    Controller::builder(name).select::<ConfigMap>(selection)
}

async fn start(cluster: &TestCluster, controller: Controller) -> Running {
    let running = Manager::new(cluster.client()).add(controller).start();
    assert!(running.started().await);
    running
}

async fn quiet() {
    tokio::time::sleep(SECOND / 10).await;
}

/// What reconciles have written down.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn push(&self, line: impl ToString) {
        self.0.lock().push(line.to_string());
    }

    /// What has come since the last call, once nothing more is happening.
    async fn take(&self) -> Vec<String> {
        quiet().await;
        std::mem::take(&mut self.0.lock())
    }
}

async fn log_name<K: Kind>(object: Arc<K>, cx: Context<K, Log>) -> Result<()> {
    cx.state().push(object.name_any());
    Ok(())
}

/// The context of a reconcile of the ConfigMap `own`, to be used outside it.
async fn context_of(cluster: &TestCluster, builder: ControllerBuilder<ConfigMap>) -> (Running, Context<ConfigMap>) {
    let (send, mut contexts) = tokio::sync::mpsc::unbounded_channel();
    let controller = builder.build(move |map: Arc<ConfigMap>, cx| {
        if map.name_any() == "own" {
            _ = send.send(cx);
        }
        async { Result::<()>::Ok(()) }
    });
    (start(cluster, controller).await, contexts.recv().await.unwrap())
}
