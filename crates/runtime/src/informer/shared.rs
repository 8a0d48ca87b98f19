//! What the users of one informer share, and the task that runs its feeds.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use futures_util::StreamExt;
use futures_util::future::{AbortHandle, abortable};
use futures_util::stream::FuturesUnordered;
use skeg_client::{Api, RawObject, Result};
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::feed::Feed;
use super::progress::{Progress, Stage, retell};
use super::selection::Scope;
use super::{Selection, Source};
use crate::cache::Store;

pub(super) struct Shared {
    pub(super) store: Arc<Store>,
    pub(super) selection: Selection,
    /// It changes at most once, from protobuf to JSON.
    pub(super) api: watch::Sender<Api<RawObject>>,
    pub(super) source: Arc<dyn Source>,
    pub(super) patience: Duration,
    pub(super) progress: Progress,
}

/// An informer's task, which ends when this is dropped.
pub(super) struct Running {
    shared: Arc<Shared>,
    task: JoinHandle<()>,
}

impl Deref for Running {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.shared
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Shared {
    pub(super) fn start(self) -> Running {
        let shared = Arc::new(self);
        Running { task: tokio::spawn(shared.clone().run()), shared }
    }

    /// Keeps one feed for each scope. All run in this task, so that one that is stopped changes nothing afterwards.
    async fn run(self: Arc<Self>) {
        let (mut api, mut namespaces) = (self.api.subscribe(), self.selection.reach.changes());
        let (mut feeds, mut running) = (FuturesUnordered::new(), HashMap::<Scope, AbortHandle>::default());
        loop {
            let scopes = self.selection.reach.scopes();
            let is_dropped = |scope: &Scope| scopes.binary_search(scope).is_err();
            running.extract_if(|scope, _| is_dropped(scope)).for_each(|(_, feed)| feed.abort());
            self.forget(is_dropped);
            for scope in scopes {
                running.entry(scope).or_insert_with_key(|scope| {
                    let (feed, handle) = abortable(Feed::new(&self, scope.clone()).run());
                    feeds.push(feed);
                    handle
                });
            }
            tokio::select! {
                biased;
                _ = api.changed() => std::mem::take(&mut running).values().for_each(AbortHandle::abort),
                Some(_) = async { Some(namespaces.as_mut()?.changed().await) } => {}
                () = async { while feeds.next().await.is_some() {} std::future::pending().await } => {}
            }
        }
    }

    fn forget(&self, is_dropped: impl Fn(&Scope) -> bool) {
        let dropped: Vec<Scope> = self.progress.state().feeds.keys().filter(|it| is_dropped(it)).cloned().collect();
        for scope in &dropped {
            self.store.sweep(scope.as_deref(), self.store.begin_pass());
        }
        self.progress.update(|state| state.feeds.retain(|scope, _| !is_dropped(scope)));
    }

    /// Changes over to JSON if a further user, whose view of the objects is `wanted`, needs that.
    pub(super) fn serve(&self, wanted: impl FnOnce(&Api<RawObject>) -> Api<RawObject>) {
        self.api.send_if_modified(|api| {
            let must_change = !api.is_json() && wanted(api).is_json();
            if must_change {
                *api = api.json();
            }
            must_change
        });
    }

    pub(super) fn is_synced(&self) -> bool {
        let (scopes, json) = (self.selection.reach.scopes(), self.api.borrow().is_json());
        let feeds = &self.progress.state().feeds;
        feeds.keys().eq(&scopes)
            && feeds.values().all(|stage| matches!(stage, Stage::Following { is_json, .. } if *is_json == json))
    }

    pub(super) async fn synced(&self) -> Result<()> {
        // An earlier failure may have been put right since.
        let earlier = self.progress.state().failures;
        let outcome = || {
            if self.is_synced() {
                return Some(Ok(()));
            }
            let state = self.progress.state();
            state.last_failure.as_ref().filter(|_| state.failures > earlier).map(|error| Err(retell(error, "")))
        };
        self.progress.until(outcome).await
    }

    pub(super) fn version(&self, namespace: Option<&str>) -> Option<u64> {
        let scope = self.selection.reach.scope_of(namespace)?;
        match self.progress.state().feeds.get(&scope) {
            Some(Stage::Following { revision, .. }) => *revision,
            Some(Stage::Listing) | None => Some(0),
        }
    }

    /// Whether all changes up to `revision` have been applied.
    pub(super) fn has_passed(&self, revision: u64) -> bool {
        let has_passed =
            |stage: &Stage| matches!(stage, Stage::Following { revision: Some(own), .. } if *own >= revision);
        self.is_synced() && self.progress.state().feeds.values().all(has_passed)
    }
}
