//! The open connections of a listener, and which to close when there is no room.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{AbortHandle, Id, JoinSet};
use tokio::time::{Interval, MissedTickBehavior, interval};

use crate::backlog::{Backlog, FEW_REQUESTS, OVERFLOWING, Outbox, SHORT};

/// While memory is short, a connection that finishes no chunk for this long is closed.
const STALL: Duration = Duration::from_secs(2);
/// For how many finished requests all connections together may keep room. Each takes nearly 1 KiB.
const SPARE_ROOM: usize = 32 << 10;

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
    fn is_busy(&self) -> bool {
        self.backlog.requests() > 0
    }

    /// Least for the connection that will be missed least.
    fn activity(&self) -> (bool, Duration) {
        (self.is_busy(), self.backlog.moved())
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
            let quietest = self.open.iter().min_by_key(|(_, open)| open.activity());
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
            () = self.outbox.swelled.notified() => {
                self.close_stalled();
                self.close_roomy();
            }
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

    fn close_roomy(&mut self) {
        let rooms = self.open.iter().map(|(id, open)| (open.activity(), open.backlog.spare_room(), *id));
        let mut rooms = Vec::from_iter(rooms.filter(|(_, room, _)| *room > FEW_REQUESTS));
        rooms.sort_unstable();
        let mut total: usize = rooms.iter().map(|(_, room, _)| room).sum();
        for ((is_busy, _), room, id) in rooms {
            if total > SPARE_ROOM
                && let Some(Open { address, task, .. }) = self.open.remove(&id)
            {
                if is_busy {
                    tracing::warn!(client = %address, "closing a connection for the memory that a burst of requests took");
                }
                task.abort();
                total -= room;
            }
        }
    }

    pub(crate) async fn close(mut self) {
        self.tasks.shutdown().await;
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use super::*;

    /// Adds a connection that once had `burst` requests at the same time, and returns one that it still has.
    fn add(connections: &mut Connections, port: u16, burst: usize) -> Arc<Backlog> {
        let mut requests = Vec::new();
        connections.add(([127, 0, 0, 1], port).into(), |backlog| {
            requests.resize(burst, backlog.clone());
            async move {
                let _kept = backlog;
                pending().await
            }
        });
        requests[0].arrive();
        requests.swap_remove(0)
    }

    #[tokio::test]
    async fn idle_connections_are_closed_first_when_past_bursts_hold_too_much_room() {
        let mut connections = Connections::new(0);
        let _busy = add(&mut connections, 1, 1000);
        add(&mut connections, 2, FEW_REQUESTS);
        (3..50).for_each(|port| drop(add(&mut connections, port, 1000)));
        connections.tend().await;
        let ports = Vec::from_iter(connections.open.values().map(|open| open.address.port()));
        assert!(ports.contains(&1) && ports.contains(&2));
        assert_eq!(ports.len(), 1 + SPARE_ROOM / 1000);
    }
}
