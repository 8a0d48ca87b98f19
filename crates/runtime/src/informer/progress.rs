//! How far each of an informer's feeds has come.

use std::collections::BTreeMap;

use parking_lot::{Mutex, MutexGuard};
use skeg_client::{Error, Status};
use tokio::sync::Notify;

use super::selection::Scope;

#[derive(Default)]
pub(super) struct Progress {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
pub(super) struct State {
    /// Each scope that may have objects in the cache.
    pub(super) feeds: BTreeMap<Scope, Stage>,
    /// How often a first list has failed in a way that whoever waits for it should hear of.
    pub(super) failures: u64,
    pub(super) last_failure: Option<Error>,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Listing,
    /// The revision is absent if the server's versions are not numbers.
    Following {
        revision: Option<u64>,
        is_json: bool,
    },
}

impl Progress {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.changed.notify_waiters();
    }

    /// Asks `outcome` now and after each update, until it gives one.
    pub(super) async fn until<T>(&self, outcome: impl Fn() -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            match outcome() {
                Some(outcome) => return outcome,
                None => changed.await,
            }
        }
    }
}

/// An equal error for one of several waiters, with `context` before its message where it has one.
pub(super) fn retell(error: &Error, context: &str) -> Error {
    match error {
        Error::Api(status) => Status { message: format!("{context}{}", status.message), ..status.clone() }.into(),
        Error::Request(problem) => Error::Request(format!("{context}{problem}")),
        Error::Decode { subject, problem } => Error::Decode { subject: subject.clone(), problem: problem.clone() },
        Error::Timeout(limit) => Error::Timeout(*limit),
        Error::Unreachable { server, cause } => Error::Unreachable {
            server: server.clone(),
            cause: skeg_transport::causes(cause.as_ref()).to_string().into(),
        },
        Error::Disconnected(cause) => Error::Disconnected(format!("{context}{cause}").into()),
        other => Error::Request(format!("{context}{other}")),
    }
}
