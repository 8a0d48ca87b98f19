//! A manager in the background, and what can be seen of it.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::time::Duration;

use parking_lot::Mutex;
use skeg_queue::Stage;
use tokio::sync::{oneshot, watch};
use tokio::task::JoinSet;

use super::{Manager, ManagerError};
use crate::controller::Started;
use crate::{Informers, Key};

#[derive(Default)]
pub(super) struct Status {
    controllers: Mutex<Vec<Arc<Started>>>,
    /// How many controllers have yet to sync. It is `None` until the manager leads.
    unsynced: watch::Sender<Option<usize>>,
    pub(super) health: OnceLock<SocketAddr>,
}

impl Status {
    pub(super) fn expect(&self, controllers: usize) {
        self.unsynced.send_replace(Some(controllers));
    }

    pub(super) fn add(&self, controller: Arc<Started>) {
        self.controllers.lock().push(controller);
    }

    pub(super) fn synced(&self) {
        self.unsynced.send_modify(|count| *count = count.map(|count| count - 1));
    }

    pub(super) fn unsynced(&self) -> Option<usize> {
        *self.unsynced.borrow()
    }

    pub(super) fn controllers(&self) -> Vec<Arc<Started>> {
        self.controllers.lock().clone()
    }
}

/// A manager that runs as a task. Dropping this cancels all that it does, and leaves its Lease to run out.
#[must_use = "the manager stops when this is dropped"]
pub struct Running {
    status: Arc<Status>,
    informers: Informers,
    stop: oneshot::Sender<()>,
    /// Its sender is dropped when the task ends.
    alive: watch::Receiver<()>,
    task: JoinSet<Result<(), ManagerError>>,
}

/// A key in a controller's queue.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pending {
    /// The controller's name.
    pub controller: String,
    /// The object.
    pub key: Key,
    /// What it is waiting for.
    pub stage: Stage,
}

impl Manager {
    /// Runs in the background, with no regard for signals. Must be called within a tokio runtime.
    pub fn start(self) -> Running {
        let (status, informers) = (Arc::<Status>::default(), self.informers.clone());
        let ((stop, stopped), (life, alive)) = (oneshot::channel(), watch::channel(()));
        let served = self.serve(status.clone(), stopped);
        let task = JoinSet::from_iter([async move {
            let _life = life;
            served.await
        }]);
        Running { status, informers, stop, alive, task }
    }
}

impl Running {
    /// The informers that the controllers share.
    pub fn informers(&self) -> &Informers {
        &self.informers
    }

    /// Where health and metrics are served, once they are.
    pub fn health_addr(&self) -> Option<SocketAddr> {
        self.status.health.get().copied()
    }

    /// Whether the manager has taken the lead, and every controller has its caches filled and its keys queued.
    pub fn has_started(&self) -> bool {
        self.status.unsynced() == Some(0)
    }

    /// Waits until it [has started](Self::has_started). It is false if the manager has ended instead.
    pub async fn started(&self) -> bool {
        let mut unsynced = self.status.unsynced.subscribe();
        tokio::select! {
            biased;
            () = self.ended() => false,
            _ = unsynced.wait_for(|count| *count == Some(0)) => true,
        }
    }

    /// Whether the manager has ended by itself.
    pub fn has_ended(&self) -> bool {
        self.alive.has_changed().is_err()
    }

    /// Waits until the manager ends by itself. [`stop`](Self::stop) then says why.
    pub async fn ended(&self) {
        _ = self.alive.clone().changed().await;
    }

    /// Waits until each controller in turn has had no key ready or taken, and no event to send.
    pub async fn idle(&self) {
        for controller in self.status.controllers() {
            controller.queue().idle().await;
            controller.recorder.flushed().await;
        }
    }

    /// Whether it has started, and nothing is being reconciled or sent, or is about to be.
    pub fn is_idle(&self) -> bool {
        let is_idle = |controller: &Arc<Started>| {
            controller.triggers.pass_one(controller.queue()) != Poll::Ready(Some(()))
                && controller.queue().is_idle()
                && controller.recorder.queue().is_idle()
        };
        self.has_started() && self.status.controllers().iter().all(is_idle)
    }

    /// Every key in every controller's queue.
    pub fn pending(&self) -> Vec<Pending> {
        let pending = |controller: Arc<Started>| {
            let stages = controller.queue().stages().into_iter();
            stages.map(move |(key, stage)| Pending { controller: controller.name.clone(), key, stage })
        };
        self.status.controllers().into_iter().flat_map(pending).collect()
    }

    /// Moves the clock of the queues forward, so that a test need not wait for a requeue.
    pub fn advance(&self, time: Duration) {
        for controller in self.status.controllers() {
            controller.queue().advance(time);
            controller.recorder.queue().advance(time);
        }
    }

    /// Ends the backoff of whatever has failed, and leaves requeues as they are.
    pub fn retry_now(&self) {
        for controller in self.status.controllers() {
            controller.queue().retry_now();
            controller.recorder.queue().retry_now();
        }
    }

    /// Shuts down as a signal would, and says why the manager has ended if that was earlier.
    pub async fn stop(self) -> Result<(), ManagerError> {
        drop(self.stop);
        self.task.join_all().await.into_iter().collect()
    }
}
