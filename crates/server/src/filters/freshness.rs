//! Where servers share a store, a request waits until this one has what the others have acknowledged.
//!
//! That comes before authentication, so everything after it may treat memory as current: tokens, roles, webhooks,
//! policies, and answers that involve no commit, such as those to a dry run or a write that changes nothing.

use std::time::Duration;

use skeg_core::{Reason, Status};

use crate::Result;
use crate::cluster::Cluster;
use crate::request::{ListOptions, Request, Route, Target, Verb, parse_revision};

/// How long a request waits for CRDs to be compiled.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) async fn catch_up(cluster: &Cluster, request: &Request, route: &Route<'_>) -> Result<()> {
    if !cluster.store.is_shared() || matches!(route, Route::Other(path) if is_about_this_server(path)) {
        return Ok(());
    }
    if cluster.store.catch_up().await.is_err() && !may_be_stale(cluster, request, route) {
        // The caller may be anyone, so the cause is left to the log.
        return Err(Status::new(Reason::ServiceUnavailable, "this server has lost etcd; its log says why"));
    }
    if matches!(route, Route::Resource(target) if is_builtin(cluster, target)) {
        return Ok(());
    }
    let loaded = tokio::time::timeout(PATIENCE, cluster.registry.catch_up(&cluster.store)).await;
    loaded.map_err(|_| Status::new(Reason::ServiceUnavailable, "this server has yet to load the latest CRDs"))
}

fn is_about_this_server(path: &str) -> bool {
    matches!(path.split('/').next(), Some("healthz" | "livez" | "readyz" | "metrics" | "version"))
}

/// Discovery may be, and so may a get or a list that names a revision which this server has.
fn may_be_stale(cluster: &Cluster, request: &Request, route: &Route<'_>) -> bool {
    let is_content = |options: ListOptions| {
        let asked = parse_revision(&options.resource_version);
        !options.resource_version.is_empty() && asked.is_ok_and(|asked| asked <= Some(cluster.store.revision()))
    };
    match route {
        Route::Other(path) => matches!(path.split('/').next(), Some("api" | "apis" | "openapi")),
        Route::Resource(target) => {
            matches!(target.verb, Verb::Get | Verb::List) && request.query().is_ok_and(is_content)
        }
    }
}

fn is_builtin(cluster: &Cluster, target: &Target<'_>) -> bool {
    let catalog = cluster.registry.catalog();
    let served = catalog.group_version(target.group, target.version).and_then(|it| it.resource(target.resource));
    served.is_some_and(|served| !served.is_custom())
}
