//! The open connections of a listener, and which to close when there is no room.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{AbortHandle, Id, JoinSet};
use tokio::time::{Interval, MissedTickBehavior, interval};

use crate::backlog::{Backlog, OVERFLOWING, Outbox, SHORT};

/// While memory is short, a connection that finishes no chunk for this long is closed.
const STALL: Duration = Duration::from_secs(2);

pub(crate) struct Connections {
    limit: usize,
    tasks: JoinSet<()>,
    open: HashMap<Id, Open>,
    outbox: Arc<Outbox>,
    sweeps: Interval,
}

struct Open {
    address: SocketAddr,
    task: AbortHandle,
    backlog: Arc<Backlog>,
}

impl Open {
    /// Beside this and the connection, only requests and their answers hold the backlog.
    fn is_busy(&self) -> bool {
        Arc::strong_count(&self.backlog) > 2
    }
}

impl Connections {
    /// A `limit` of 0 is none.
    pub(crate) fn new(limit: usize) -> Self {
        let mut sweeps = interval(STALL / 4);
        sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self { limit, tasks: JoinSet::new(), open: HashMap::new(), outbox: Outbox::new(), sweeps }
    }

    /// The newcomer is never the one to lose, so that no flood locks a health check out.
    pub(crate) fn add<F>(&mut self, address: SocketAddr, serve: impl FnOnce(Arc<Backlog>) -> F)
    where
        F: Future<Output = io::Result<()>> + Send + 'static,
    {
        if self.open.len() == self.limit {
            let quietest = self.open.iter().min_by_key(|(_, open)| (open.is_busy(), open.backlog.moved()));
            if let Some(open) = quietest.map(|(id, _)| *id).and_then(|id| self.open.remove(&id)) {
                if open.is_busy() {
                    tracing::warn!(client = %open.address, limit = self.limit, "too many connections; closing one in use");
                }
                open.task.abort();
            }
        }
        let backlog = self.outbox.backlog();
        let served = serve(backlog.clone());
        let task = self.tasks.spawn(async move {
            if let Err(error) = served.await {
                tracing::debug!(client = %address, %error, "a connection failed");
            }
        });
        self.open.insert(task.id(), Open { address, task, backlog });
    }

    /// Waits for one chore, and does it.
    pub(crate) async fn tend(&mut self) {
        tokio::select! {
            Some(ended) = self.tasks.join_next_with_id() => {
                self.open.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
            () = self.outbox.swelled.notified() => self.close_stalled(),
            _ = self.sweeps.tick(), if self.outbox.bytes() > SHORT => self.close_stalled(),
        }
    }

    fn close_stalled(&mut self) {
        let holdings = self.open.iter().map(|(id, open)| (open.backlog.moved(), open.backlog.bytes(), *id));
        let mut holdings = Vec::from_iter(holdings.filter(|(_, bytes, _)| *bytes > 0));
        holdings.sort_unstable();
        let (mut total, now) = (holdings.iter().map(|(_, bytes, _)| bytes).sum::<usize>(), self.outbox.age());
        let is_short = total > SHORT;
        for (moved, bytes, id) in holdings {
            if (total > OVERFLOWING || is_short && moved + STALL <= now)
                && let Some(Open { address, task, .. }) = self.open.remove(&id)
            {
                tracing::warn!(client = %address, unsent = bytes, "closing a connection that is not being read");
                task.abort();
                total -= bytes;
            }
        }
    }

    pub(crate) async fn close(mut self) {
        self.tasks.shutdown().await;
    }
}
