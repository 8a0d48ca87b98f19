//! What a store promises, on every backend.

#![cfg(test)]

mod commits;
mod disk;
mod encryption;
mod etcd;
mod indexes;
mod lists;
mod model;
mod snapshots;
mod watches;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use skeg_store::{Etcd, Event, Key, Limits, Page, Record, Revision, Scope, Sieve, Store, Transaction, Watcher};
use skeg_test_etcd::EtcdCluster;

/// Remembers only the last batch.
const FORGETFUL: Limits = Limits { log_bytes: 0, log_age: Duration::MAX };

/// Runs `test` on a new store of each kind.
async fn on_each_backend(limits: Limits, test: impl AsyncFn(Store)) {
    let folder = tempfile::tempdir().unwrap();
    test(Store::memory(limits)).await;
    test(Store::disk(folder.path(), limits).unwrap()).await;
    if let Some(cluster) = EtcdCluster::start(1, &[]) {
        test(Store::etcd(&at(cluster.urls()), limits).await.unwrap()).await;
    }
}

fn at(servers: Vec<String>) -> Etcd {
    Etcd { servers, ..Etcd::default() }
}

/// From `collection/namespace/name`.
fn key(path: &str) -> Key {
    let [collection, namespace, name] = Vec::from_iter(path.splitn(3, '/'))[..] else { panic!("bad key {path}") };
    Key::new(collection, namespace, name)
}

/// From `collection/namespace/name`, where `*` matches anything.
fn scope(path: &str) -> Scope {
    let Key { collection, namespace, name } = key(path);
    Scope {
        collection,
        namespace: Some(namespace).filter(|part| part != "*"),
        name: Some(name).filter(|part| part != "*"),
    }
}

fn writing(path: &str, bytes: Option<&[u8]>) -> Transaction {
    Transaction { guards: Vec::new(), writes: vec![(key(path), bytes.map(Vec::from))] }
}

async fn put(store: &Store, path: &str, bytes: impl AsRef<[u8]>) -> Revision {
    store.commit(writing(path, Some(bytes.as_ref()))).await.unwrap()
}

async fn delete(store: &Store, path: &str) -> Revision {
    store.commit(writing(path, None)).await.unwrap()
}

fn all(store: &Store, path: &str) -> Vec<Record> {
    store.list(&scope(path), Page::default(), |_| true).unwrap().records
}

/// Passes the records that have one of the bytes in `wanted`.
fn sieve(wanted: &str) -> Sieve {
    let tagger = |record: &Record, tags: &mut Vec<u64>| tags.extend(record.bytes().iter().map(|byte| u64::from(*byte)));
    Sieve { name: "bytes".into(), tagger: Arc::new(tagger), wanted: wanted.bytes().map(u64::from).collect() }
}

/// Every event that `watcher` has ready.
fn drain(watcher: &mut Watcher) -> Vec<Event> {
    let mut events = Vec::new();
    while let Some(outcome) = tokio::task::coop::unconstrained(watcher.next(&mut events)).now_or_never() {
        outcome.unwrap();
    }
    events
}
