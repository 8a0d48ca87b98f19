//! A source that gives exactly what a test sends it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::{StreamExt, stream};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};
use skeg_client::{Body, Client, Encoding, RawObject, Result, WatchEvent};
use skeg_runtime::{Changes, Informer, Informers, Query, Source};
use tokio::sync::{Mutex, mpsc};

use super::soon;

type Item = Result<WatchEvent<RawObject>>;

pub(super) struct Script {
    pub(super) informers: Informers,
    sender: mpsc::UnboundedSender<Item>,
    revision: AtomicU64,
}

struct Scripted(Arc<Mutex<mpsc::UnboundedReceiver<Item>>>);

impl Source for Scripted {
    fn list(&self, query: &Query) -> Changes {
        self.watch(query, "")
    }

    fn watch(&self, _: &Query, _: &str) -> Changes {
        stream::unfold(self.0.clone(), async |items| Some((items.clone().lock().await.recv().await?, items))).boxed()
    }
}

impl Script {
    pub(super) fn new() -> Self {
        let nobody = tower::service_fn(async |_| http::Response::builder().status(404).body(Body::default()));
        let (sender, receiver) = mpsc::unbounded_channel();
        let informers = Informers::new(Client::from_service(nobody)).with_source(Scripted(Arc::new(receiver.into())));
        Self { informers, sender, revision: AtomicU64::default() }
    }

    /// An informer whose first list was empty.
    pub(super) async fn synced(&self) -> Informer<ConfigMap> {
        let informer = self.informers.informer();
        self.end_list(&informer).await;
        informer
    }

    pub(super) fn send(&self, item: Item) {
        self.sender.send(item).unwrap();
    }

    /// A ConfigMap in the namespace `n`, at a new version. It decodes if `color` is a string.
    pub(super) fn object(&self, name: &str, uid: &str, color: impl Into<Value>) -> RawObject {
        let (version, color) = (self.next_revision().to_string(), color.into());
        let labels = json!({"color": color.as_str().unwrap_or("odd")});
        let metadata =
            json!({"namespace": "n", "name": name, "uid": uid, "resourceVersion": version, "labels": labels});
        raw(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"color": color}}))
    }

    pub(super) fn put(&self, name: &str, color: impl Into<Value>) {
        self.send(Ok(WatchEvent::Modified(self.object(name, name, color))));
    }

    pub(super) fn delete(&self, name: &str, color: impl Into<Value>) {
        self.send(Ok(WatchEvent::Deleted(self.object(name, name, color))));
    }

    /// Ends the list, if one is under way, and returns when everything that was sent has been applied.
    pub(super) async fn end_list<K>(&self, informer: &Informer<K>) {
        let revision = self.next_revision();
        self.send(Ok(WatchEvent::Bookmark { resource_version: revision.to_string(), initial_events_end: true }));
        assert!(soon(informer.reached(None, revision)).await);
    }

    fn next_revision(&self) -> u64 {
        self.revision.fetch_add(1, Ordering::Relaxed) + 1
    }
}

pub(super) fn raw(object: &Value) -> RawObject {
    RawObject { bytes: object.to_string().into(), encoding: Encoding::Json }
}
