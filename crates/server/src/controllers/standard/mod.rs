//! The controllers that a control plane cannot do without: garbage collection, namespace deletion, the default
//! ServiceAccount and role aggregation.
//!
//! One follower turns the store's changes into tasks. A task then reads the store itself, so it never acts on a stale
//! view, and everything that it needs to go on after a crash is in the objects.

mod accounts;
mod aggregation;
mod follower;
mod garbage;
mod namespaces;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use skeg_core::{Reason, Str};
use skeg_queue::{Queue, Work};
use skeg_store::{Key, Revision};
use tokio::task::JoinSet;

use self::follower::Follower;
use crate::Result;
use crate::cluster::Cluster;

/// Tasks that run together share an fsync.
const AT_ONCE: usize = 64;
/// Kubernetes' collector takes a moment too, and tests that make up an owner count on reading their object back.
const NEW_REFERENCE_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Task {
    /// See to an object whose owners may be gone, or whose own deletion waits for its dependents.
    Collect(Key),
    /// Look again at the objects whose owners were of no known kind.
    ResolveKinds,
    EmptyNamespace(Str),
    DefaultAccount(Str),
    AggregateRole(Str),
}

pub(crate) struct Standard {
    cluster: Arc<Cluster>,
    queue: Queue<Task>,
    follower: Mutex<Follower>,
}

impl Standard {
    pub(super) fn new(cluster: Arc<Cluster>) -> Self {
        Self { cluster, queue: Queue::default(), follower: Mutex::default() }
    }

    pub(super) async fn run(self: Arc<Self>) {
        let mut running = JoinSet::new();
        loop {
            let next = Revision(self.caught_up().revision().0 + 1);
            tokio::select! {
                () = self.cluster.store.reach(next) => {}
                Some(work) = self.queue.take(), if running.len() < AT_ONCE => drop(running.spawn(self.clone().perform(work))),
                Some(_) = running.join_next() => {}
            }
        }
    }

    /// Waits until every change so far has been acted on, apart from what has failed and is to be tried again.
    pub(crate) async fn idle(&self) {
        loop {
            let revision = self.caught_up().revision();
            self.queue.advance(NEW_REFERENCE_DELAY);
            self.queue.idle().await;
            if self.cluster.store.revision() == revision {
                return;
            }
        }
    }

    /// The follower, once it has seen everything that is in the store now.
    fn caught_up(&self) -> MutexGuard<'_, Follower> {
        let mut follower = self.follower.lock();
        follower.catch_up(&self.cluster, &self.queue);
        follower
    }

    async fn perform(self: Arc<Self>, work: Work<Task>) {
        match self.attempt(work.key()).await {
            Ok(()) => work.done(),
            // The object changed or went meanwhile, so the task starts from what is there now.
            Err(status) if status.is(Reason::Conflict) || status.is(Reason::AlreadyExists) => {
                self.queue.add(work.key().clone());
                work.done();
            }
            Err(status) => {
                tracing::warn!(task = ?work.key(), error = ?status.message, "a controller failed, and will try again");
                work.retry();
            }
        }
    }

    async fn attempt(&self, task: &Task) -> Result<()> {
        let cluster = &*self.cluster;
        // Or the objects of a CRD that another server has just taken in would be overlooked.
        if cluster.store.is_shared() {
            cluster.registry.catch_up(&cluster.store).await;
        }
        match task {
            Task::Collect(key) => garbage::collect(self, key).await,
            Task::ResolveKinds => {
                cluster.registry.settle(cluster.store.revision()).await;
                self.follower.lock().unresolved.drain().for_each(|key| self.queue.add(Task::Collect(key)));
                Ok(())
            }
            Task::EmptyNamespace(name) => namespaces::empty(cluster, name).await,
            Task::DefaultAccount(namespace) => accounts::provide(cluster, namespace).await,
            Task::AggregateRole(name) => aggregation::aggregate(cluster, name).await,
        }
    }
}
