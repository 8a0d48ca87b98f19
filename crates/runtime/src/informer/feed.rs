//! The loop of lists and watches for one namespace, or for all.

use std::time::Duration;

use futures_util::StreamExt;
use skeg_client::{Error, RawObject, Result, WatchEvent};
use tokio::task::coop::consume_budget;
use tokio::time::{Instant, sleep, timeout};

use super::Query;
use super::progress::{Stage, retell};
use super::selection::Scope;
use super::shared::Shared;
use super::source::cut_short;
use crate::cache::Pass;
use crate::{Cached, Origin};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A watch that ends sooner than this, and has brought nothing, counts as a failure.
const SHORTEST_WATCH: Duration = Duration::from_secs(1);
/// How often a first list may fail, for a reason that might pass, before whoever waits for it is told.
const TOLERATED_FAILURES: u32 = 10;

pub(super) struct Feed<'a> {
    shared: &'a Shared,
    scope: Scope,
    query: Query,
    /// What to watch from. While it is absent, a list is due or under way.
    version: Option<String>,
    pass: Pass,
    origin: Origin,
    /// The attempts since a watch last did any good.
    failures: u32,
}

impl<'a> Feed<'a> {
    pub(super) fn new(shared: &'a Shared, scope: Scope) -> Self {
        let api = shared.api.borrow().clone();
        let api = scope.as_ref().map_or_else(|| api.clone(), |namespace| api.within(namespace));
        let (labels, fields) = (shared.selection.label_selector().into(), shared.selection.field_selector().into());
        shared.progress.update(|state| _ = state.feeds.entry(scope.clone()).or_insert(Stage::Listing));
        let query = Query { api, labels, fields };
        Self { shared, scope, query, version: None, pass: Pass::default(), origin: Origin::Initial, failures: 0 }
    }

    pub(super) async fn run(mut self) {
        loop {
            let began = Instant::now();
            let outcome = self.follow().await;
            let merely_ended = self.version.is_some() && matches!(outcome, Ok(()) | Err(Error::Disconnected(_)));
            if merely_ended && began.elapsed() >= SHORTEST_WATCH {
                self.failures = 0;
            }
            self.failures = self.failures.saturating_add(1);
            let asked = outcome.err().map(|error| self.fail(&error)).unwrap_or_default();
            match backoff(self.failures).max(asked) {
                Duration::ZERO => consume_budget().await,
                pause => sleep(pause).await,
            }
        }
    }

    /// Applies the changes of one list or watch, until it ends or falls silent.
    async fn follow(&mut self) -> Result<()> {
        let Shared { source, store, patience, .. } = self.shared;
        let mut changes = match &self.version {
            Some(version) => source.watch(&self.query, version),
            None => {
                self.pass = store.begin_pass();
                source.list(&self.query)
            }
        };
        loop {
            match timeout(*patience, changes.next()).await {
                Ok(Some(change)) => self.apply(change?),
                _ if self.version.is_some() => return Ok(()),
                Ok(None) => return Err(cut_short()),
                Err(_) => return Err(Error::Timeout(*patience)),
            }
            // Handlers on this thread get their turn, however fast the changes come.
            consume_budget().await;
        }
    }

    fn apply(&mut self, change: WatchEvent<RawObject>) {
        let store = &self.shared.store;
        let is_deletion = matches!(change, WatchEvent::Deleted(_));
        match change {
            WatchEvent::Added(object) | WatchEvent::Modified(object) | WatchEvent::Deleted(object) => {
                let object = match Cached::new(&object) {
                    Ok(object) => object,
                    Err(error) => return store.report(&error),
                };
                match is_deletion {
                    true => store.remove(&object),
                    false => store.put(&object, self.pass, self.origin),
                }
                self.advance(object.resource_version());
            }
            WatchEvent::Bookmark { resource_version, initial_events_end: true } if self.version.is_none() => {
                store.sweep(self.scope.as_deref(), self.pass);
                self.origin = Origin::Change;
                self.publish(&resource_version);
                self.version = Some(resource_version);
            }
            WatchEvent::Bookmark { resource_version, .. } => self.advance(&resource_version),
        }
    }

    /// The objects of a list come in no order of versions, so only a watch advances.
    fn advance(&mut self, to: &str) {
        let Some(version) = self.version.as_mut().filter(|version| !to.is_empty() && *version != to) else { return };
        to.clone_into(version);
        self.failures = 0;
        self.publish(to);
    }

    fn publish(&self, version: &str) {
        let stage = Stage::Following { revision: version.parse().ok(), is_json: self.query.api.is_json() };
        self.shared.progress.update(|state| _ = state.feeds.insert(self.scope.clone(), stage));
    }

    /// Acts on an error, and returns the pause that the server has asked for.
    fn fail(&mut self, error: &Error) -> Duration {
        let verb = if self.version.is_some() { "watch" } else { "list" };
        let place = self.scope.as_ref().map(|namespace| format!(" in {namespace:?}")).unwrap_or_default();
        let told = retell(error, &format!("cannot {verb} {}{place}: ", self.shared.store.resource));
        let is_expired = error.is_gone() || error.is_version_too_large();
        if is_expired || is_lasting(error) {
            self.version = None;
        }
        if is_expired && self.failures == 1 {
            tracing::debug!(resource = %self.shared.store.resource, "the version has expired, so a list is due");
        } else {
            self.shared.store.report(&told);
        }
        if self.origin == Origin::Initial && (is_lasting(error) || self.failures >= TOLERATED_FAILURES) {
            self.shared
                .progress
                .update(|state| (state.failures, state.last_failure) = (state.failures + 1, Some(told)));
        }
        let details = error.status().filter(|_| !is_expired).and_then(|status| status.details.as_ref());
        Duration::from_secs(details.map_or(0, |details| details.retry_after_seconds.into())).min(LONGEST_PAUSE * 2)
    }
}

/// Whether the same request would fail again until somebody does something about it.
fn is_lasting(error: &Error) -> bool {
    match error {
        Error::Api(status) => status.code < 500 && !matches!(status.code, 408 | 409 | 410 | 429),
        Error::Unreachable { .. } | Error::Disconnected(_) | Error::Timeout(_) => false,
        _ => true,
    }
}

/// No pause after one failure, and then one that doubles. It is random, so that a server's clients fall out of step.
fn backoff(failures: u32) -> Duration {
    let Some(doublings) = failures.checked_sub(2) else { return Duration::ZERO };
    FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_PAUSE).mul_f64(0.5 + fastrand::f64() / 2.0)
}
