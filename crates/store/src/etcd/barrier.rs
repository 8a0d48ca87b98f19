//! Catching up with what other servers have committed, and knowing whether that is possible.

use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot, watch};
use tokio::time::timeout;

use super::grpc::CallError;
use super::members::{PAUSE, READ_TIMEOUT};
use super::prefix::{Head, Prefix};
use super::{EtcdError, Replica};
use crate::{Revision, StorageError};

/// How long a store goes without asking etcd, and so how late it may notice having lost it.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How many members in turn may fail to deliver a revision that etcd is known to have.
const WATCHES: usize = 3;
/// How long each has once no request waits. A watch that begins far back sends up to 1,000 revisions as one message.
const BACKLOG_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct Barrier {
    /// They came too late for the read that is under way, and share the next.
    waiting: Mutex<Vec<oneshot::Sender<Result<(), StorageError>>>>,
    wanted: Notify,
    /// Why the last round failed.
    failure: watch::Sender<Option<StorageError>>,
    /// Why every round will.
    ruin: OnceLock<EtcdError>,
    /// The last of etcd's own revisions at which memory was found to lack nothing.
    confirmed: AtomicU64,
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
        self.ruin.get_or_init(|| {
            tracing::error!(error = ?error.to_string(), "no longer following etcd");
            error
        });
        self.wanted.notify_one();
    }

    /// Reads where `prefix` is now, for a memory that has come to `known`.
    pub(super) async fn head(&self, prefix: &Prefix, known: Revision) -> Result<Head, EtcdError> {
        self.ruin.get().cloned().map_or(Ok(()), Err)?;
        let head = prefix.head(known).await;
        match &head {
            Ok(head) if head.revision <= known => self.confirm(*head),
            Ok(_) | Err(EtcdError::Unreachable(_)) => {}
            Err(error) => self.give_up(error.clone()),
        }
        head
    }

    /// Notes that memory has all of `head`.
    pub(super) fn confirm(&self, head: Head) {
        self.confirmed.fetch_max(head.cluster, Ordering::Relaxed);
    }

    pub(super) fn confirmed(&self) -> u64 {
        self.confirmed.load(Ordering::Relaxed)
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
    let Replica { prefix, pipeline, barrier } = replica;
    let limit = if barrier.health().is_ok() { READ_TIMEOUT } else { BACKLOG_TIMEOUT };
    let behind = || CallError::Broken("its watch is behind".into());
    for _ in 0..WATCHES {
        let known = replica.revision();
        let (head, member) = (barrier.head(prefix, known).await?, prefix.members.current());
        if timeout(limit, pipeline.reach(head.revision)).await.is_ok() {
            return Ok(());
        } else if replica.revision() == known {
            prefix.members.leave(&member, &behind());
        }
    }
    Err(behind().into())
}
