//! Catching up with what other servers have committed, and knowing whether that is possible.

use std::mem;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot, watch};
use tokio::time::timeout;

use super::grpc::CallError;
use super::members::{PAUSE, READ_TIMEOUT};
use super::{EtcdError, Replica};
use crate::StorageError;

/// How long a store goes without asking etcd, and so how late it may notice having lost it.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How many members in turn may fail to deliver a revision that etcd is known to have.
const WATCHES: usize = 3;

#[derive(Default)]
pub(super) struct Barrier {
    /// They came too late for the read that is under way, and share the next.
    waiting: Mutex<Vec<oneshot::Sender<Result<(), StorageError>>>>,
    wanted: Notify,
    /// Why the last round failed.
    failure: watch::Sender<Option<StorageError>>,
    /// Why every round will.
    ruin: OnceLock<EtcdError>,
}

impl Barrier {
    pub(super) async fn pass(&self) -> Result<(), StorageError> {
        self.health()?;
        let (sender, passed) = oneshot::channel();
        self.waiting.lock().push(sender);
        self.wanted.notify_one();
        passed.await.map_err(|_| StorageError::Closed)?
    }

    pub(super) fn health(&self) -> Result<(), StorageError> {
        self.failure.borrow().clone().map_or(Ok(()), Err)
    }

    pub(super) async fn failed(&self) {
        self.failure.subscribe().wait_for(Option::is_some).await.ok();
    }

    pub(super) fn give_up(&self, error: EtcdError) {
        self.ruin.get_or_init(|| error);
        self.wanted.notify_one();
    }

    fn report(&self, failure: Option<StorageError>) {
        self.failure.send_if_modified(|reported| {
            let has_changed = reported.is_some() != failure.is_some();
            match &failure {
                Some(failure) if has_changed => tracing::error!(error = ?failure.to_string(), "etcd is lost"),
                None if has_changed => tracing::info!("etcd is back"),
                _ => {}
            }
            *reported = failure;
            has_changed
        });
    }
}

pub(super) async fn run(replica: Arc<Replica>) {
    let barrier = &replica.barrier;
    loop {
        let rest = if barrier.health().is_ok() || barrier.ruin.get().is_some() { HEARTBEAT } else { PAUSE };
        let is_wanted = timeout(rest, barrier.wanted.notified()).await.is_ok();
        let mut waiters = mem::take(&mut *barrier.waiting.lock());
        // The last round may have served those who asked for this one.
        if is_wanted && waiters.is_empty() && barrier.ruin.get().is_none() {
            continue;
        }
        let outcome = round(&replica).await.map_err(|error| StorageError::Unavailable(error.to_string()));
        barrier.report(outcome.clone().err());
        if outcome.is_err() {
            waiters.append(&mut barrier.waiting.lock());
        }
        for waiter in waiters {
            waiter.send(outcome.clone()).ok();
        }
    }
}

async fn round(replica: &Replica) -> Result<(), EtcdError> {
    let (Replica { prefix, pipeline, barrier, .. }, mut why) = (replica, CallError::Broken(String::new()));
    for _ in 0..WATCHES {
        barrier.ruin.get().cloned().map_or(Ok(()), Err)?;
        let known = replica.revision();
        let head = prefix.head(known).await.inspect_err(|error| {
            if !matches!(error, EtcdError::Unreachable(_)) {
                barrier.give_up(error.clone());
            }
        })?;
        let member = prefix.members.current();
        if timeout(READ_TIMEOUT, pipeline.reach(head.revision)).await.is_ok() {
            return Ok(());
        }
        why = CallError::Broken("its watch is behind".into());
        if replica.revision() == known {
            prefix.members.leave(&member, &why);
        }
    }
    Err(why.into())
}
