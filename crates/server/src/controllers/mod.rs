//! The work that the server does of its own accord. Each controller sleeps until the store wakes it.

mod bootstrap;
mod definitions;
mod expiry;

use std::sync::Arc;
use std::time::Duration;

use skeg_core::Status;
use skeg_store::{Listing, Page, Revision, Scope, Store};
use tokio::task::JoinSet;

use self::definitions::Definitions;
use crate::Result;
use crate::cluster::Cluster;

const RETRY_AFTER: Duration = Duration::from_secs(1);

/// Does what must be done before the first request, and starts the rest.
pub(crate) async fn start(cluster: &Arc<Cluster>) -> Result<JoinSet<()>> {
    bootstrap::create_first_objects(cluster).await?;
    let mut definitions = Definitions::new(cluster.clone());
    let revision = definitions.synchronize().await?;
    let mut tasks = JoinSet::new();
    tasks.spawn(definitions.run(revision));
    tasks.spawn(expiry::run(cluster.clone()));
    Ok(tasks)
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
