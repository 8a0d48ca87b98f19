//! The work that the server does of its own accord. Each controller sleeps until the store wakes it.

mod bootstrap;
mod definitions;
mod expiry;
mod standard;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use skeg_core::{Reason, Status, Value};
use skeg_store::{Listing, Page, Revision, Scope, Store};
use tokio::task::JoinSet;

use self::definitions::Definitions;
use self::standard::Standard;
use crate::cluster::Cluster;
use crate::registry::Known;
use crate::write::{Change, Source, Write};
use crate::{Controllers, Result, admission};

const RETRY_AFTER: Duration = Duration::from_secs(1);

/// The controllers of one server. Dropping this stops them.
pub(crate) struct Running {
    standard: Option<Arc<Standard>>,
    _tasks: JoinSet<()>,
}

impl Running {
    /// Does what must be done before the first request, and starts the rest.
    pub(crate) async fn start(cluster: &Arc<Cluster>) -> Result<Self> {
        bootstrap::create_first_objects(cluster).await?;
        let own = cluster.config.extensions.kinds.iter().map(|kind| kind.definition());
        try_join_all(own.clone().map(|crd| bootstrap::define(cluster, crd))).await?;
        let mut definitions = Definitions::new(cluster.clone());
        let revision = definitions.synchronize().await?;
        if let Some(name) = own.map(Value::name).find(|name| cluster.registry.catalog().collection(name).is_none()) {
            return Err(Status::unexplained(format!(
                "{name} is not served: another CRD of its group has one of its names"
            )));
        }
        admission::enforce(cluster);
        let mut tasks = JoinSet::new();
        tasks.spawn(definitions.run(revision));
        tasks.spawn(expiry::run(cluster.clone()));
        let standard =
            (cluster.config.controllers == Controllers::All).then(|| Arc::new(Standard::new(cluster.clone())));
        standard.clone().map(|standard| tasks.spawn(standard.run()));
        Ok(Self { standard, _tasks: tasks })
    }

    pub(crate) async fn idle(&self) {
        if let Some(standard) = &self.standard {
            standard.idle().await;
        }
    }
}

/// Creates `object` unless there is one of its name.
async fn ensure(cluster: &Cluster, kind: Known, object: &Value) -> Result<()> {
    let served = cluster.registry.known(kind);
    let exists = || cluster.store.get(&served.collection.key(object.namespace(), object.name())).is_some();
    if exists() {
        return Ok(());
    }
    let created = Write::own(cluster, served, object.namespace(), "").run(Change::Create(Source::Own(object))).await;
    // Another server may have been quicker, and have taken the name or the address.
    if exists() { Ok(()) } else { created.map(drop) }
}

/// Whether the cluster-scoped `object` is in the store, rather than a namesake or nothing.
fn still_exists(cluster: &Cluster, kind: Known, object: &Value) -> bool {
    let served = cluster.registry.known(kind);
    let record = cluster.store.get(&served.collection.key("", object.name()));
    record.is_some_and(|record| served.peek(record.bytes()).scalar("metadata.uid").as_deref() == Some(object.uid()))
}

/// An object that has gone meanwhile needs no more work.
fn unless_gone<T>(outcome: Result<T>) -> Result<()> {
    outcome.map(drop).or_else(|status| if status.is(Reason::NotFound) { Ok(()) } else { Err(status) })
}

fn list(store: &Store, scope: &Scope) -> Result<Listing> {
    store.list(scope, Page::default(), |_| true).map_err(Status::internal)
}

/// Waits until something in `scope` changes after `revision`, or may have.
async fn changed(store: &Store, scope: Scope, revision: Revision) {
    if let Ok(mut watcher) = store.watch(scope, revision) {
        let _ = watcher.next(&mut Vec::new()).await;
    }
}

/// Logs a failure, and waits before the next try.
async fn back_off(task: &str, failure: &Status) {
    tracing::warn!(error = ?failure.message, "cannot {task}; trying again");
    tokio::time::sleep(RETRY_AFTER).await;
}
