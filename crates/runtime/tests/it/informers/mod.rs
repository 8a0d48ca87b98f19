//! Informers and their caches. What uses `TestCluster::start` holds on a real cluster too.

mod cache;
mod faults;
mod handlers;
mod recovery;
mod script;
mod sharing;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, Stream, StreamExt};
use k8s_openapi::api::core::v1::ConfigMap;
use parking_lot::Mutex;
use serde_json::json;
use skeg_client::{Api, Resource, ResourceExt};
use skeg_runtime::{Event, Informer, Informers, Key, Namespaces, Objects};
use skeg_testing::{TestCluster, Verb};
use tokio::task::coop::unconstrained;

/// A cluster, and informers for a fresh namespace of it.
struct Setting {
    cluster: TestCluster,
    namespace: String,
    informers: Informers,
    /// Its requests are not listed, and meet no faults.
    maps: Api<ConfigMap>,
}

impl Setting {
    async fn anywhere() -> Self {
        Self::on(TestCluster::start().await.unwrap()).await
    }

    async fn in_process() -> Self {
        Self::on(TestCluster::in_process().await.unwrap()).await
    }

    async fn on(cluster: TestCluster) -> Self {
        let namespace = cluster.namespace().await.unwrap();
        let informers = Informers::new(cluster.client()).within(&Namespaces::new([&namespace]));
        Self { maps: cluster.plain_client().api(&namespace), cluster, namespace, informers }
    }

    /// The informer for the ConfigMaps that [`put`] makes, since a cluster may add some of its own.
    async fn synced(&self) -> Informer<ConfigMap> {
        let informer = self.informers.select(ours());
        soon(informer.synced()).await.unwrap();
        informer
    }

    /// The lists and watches of ConfigMaps since the last call, such as `stream watch list page`.
    fn reads(&self) -> String {
        let requests = self.cluster.take_requests().into_iter().filter(|request| request.is::<ConfigMap>());
        let words = requests.map(|request| match request.verb {
            Verb::Watch if request.param("sendInitialEvents").is_some() => "stream",
            Verb::Watch => "watch",
            _ if request.param("continue").is_some() => "page",
            _ if request.param("limit").is_some() => "list",
            _ => "whole",
        });
        words.collect::<Vec<_>>().join(" ")
    }
}

fn ours() -> skeg_runtime::Selection {
    skeg_runtime::Selection::all().labels("color")
}

/// Creates or changes a ConfigMap, which has `color` as a label and as data.
async fn put(maps: &Api<ConfigMap>, name: &str, color: &str) -> ConfigMap {
    let map = json!({"metadata": {"name": name, "labels": {"color": color}}, "data": {"color": color}});
    maps.apply(&serde_json::from_value::<ConfigMap>(map).unwrap(), "test").await.unwrap()
}

/// Turns what would hang into a failure.
async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(600), future).await.expect("it never happens")
}

async fn catch_up<K>(informer: &Informer<K>, written: &impl Resource) {
    let revision = written.resource_version().unwrap().parse().unwrap();
    assert!(soon(informer.reached(written.meta().namespace.as_deref(), revision)).await);
}

fn names<K: serde::de::DeserializeOwned + Resource>(objects: Objects<K>) -> Vec<String> {
    objects.map(|object| object.name_any()).collect()
}

/// The next events, such as `+a:red a:red>blue -a:blue`.
async fn next(events: &mut (impl Stream<Item = Event<ConfigMap>> + Unpin), count: usize) -> String {
    let color = |map: &ConfigMap| map.labels()["color"].clone();
    let words = events.take(count).map(|event| match &event {
        Event::Added(map) => format!("+{}:{}", map.name_any(), color(map)),
        Event::Updated { old, new } => format!("{}:{}>{}", new.name_any(), color(old), color(new)),
        Event::Deleted(map) => format!("-{}:{}", map.name_any(), color(map)),
    });
    soon(words.collect::<Vec<_>>()).await.join(" ")
}

/// The events that are waiting.
fn drain<T>(events: &mut (impl Stream<Item = T> + Unpin)) -> Vec<T> {
    std::iter::from_fn(|| unconstrained(events.next()).now_or_never()?).collect()
}

/// Makes the informers keep their errors.
fn errors_of(informers: &mut Informers) -> Arc<Mutex<Vec<String>>> {
    let errors = Arc::<Mutex<Vec<String>>>::default();
    let kept = errors.clone();
    *informers = informers.clone().with_error_handler(move |_, error| kept.lock().push(error.to_string()));
    errors
}

/// What a handler knows from its events, each of which must follow from those before it.
#[derive(Default)]
struct Replica(BTreeMap<Key, ConfigMap>);

impl Replica {
    fn apply(&mut self, event: Event<ConfigMap>, context: &impl Debug) {
        let key = Key::of(&event.object().metadata);
        let revision = |map: &ConfigMap| map.resource_version().unwrap().parse::<u64>().unwrap();
        match event {
            Event::Added(new) => assert_eq!(self.0.insert(key, new), None, "{context:?}"),
            Event::Updated { old, new } => {
                assert!(old.uid() == new.uid() && revision(&old) <= revision(&new), "{context:?}");
                assert_eq!(self.0.insert(key, new), Some(old), "{context:?}");
            }
            Event::Deleted(last) => assert_eq!(self.0.remove(&key).map(|it| it.uid()), Some(last.uid()), "{context:?}"),
        }
    }

    fn objects(self) -> Vec<ConfigMap> {
        self.0.into_values().collect()
    }
}
