//! What the server has only so much of, and how users share it.
//!
//! A user's requests are one [`Flow`], and the user's Lease requests another. A flow takes a [`Share`] of a pool, and
//! may hold no more than a few times what it leaves free, so a newcomer finds room however greedy the others are.

mod flow;
mod pool;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::flow::{Flow, Share};
use self::pool::Pool;
use crate::roster::Roster;

const LEASES: usize = 200;
/// A list that is being sent holds about a MiB.
const LISTS: usize = 32;
const RECEIVED_BYTES: usize = 32 << 20;
const DECODED_BYTES: usize = 1200 << 10;
const IDLE_FLOWS: usize = 1000;

/// How much a server does at once, and for how long. A count of 0 means no limit.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    /// Reads in flight, apart from open watches.
    pub reads: usize,
    /// Writes in flight.
    pub writes: usize,
    /// Open watches.
    pub watches: usize,
    /// Whether part of each of these three is kept from a user who has the rest.
    pub fairness: bool,
    /// How long any request but a watch may take. It waits for its turn for a quarter of this.
    pub request_timeout: Duration,
}

impl Default for Capacity {
    fn default() -> Self {
        Self { reads: 400, writes: 200, watches: 10_000, fairness: true, request_timeout: Duration::from_secs(60) }
    }
}

/// What a pool is of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scarce {
    Reads,
    Writes,
    Watches,
    /// Requests for one Lease, on which leaders and nodes depend for their lives.
    Leases,
    /// Lists, until their last byte is made.
    Lists,
    /// The bytes of requests that are arriving, waiting or running.
    Received,
    /// The bytes of large objects that are being worked on, as trees of many times that size.
    Decoded,
    /// Threads, for flows that have lately kept one busy.
    Threads,
}

const POOLS: usize = Scarce::Threads as usize + 1;

pub(crate) struct Load {
    pools: Arc<[Pool; POOLS]>,
    flows: Roster<Flow>,
}

impl Load {
    pub(crate) fn new(capacity: Capacity) -> Self {
        let pool = |size, is_fair| Pool::new(size, is_fair, capacity.request_timeout / 4);
        let given = |size| pool(if size == 0 { usize::MAX } else { size }, capacity.fairness);
        // In the order of `Scarce`.
        let pools = [
            given(capacity.reads),
            given(capacity.writes),
            given(capacity.watches),
            pool(LEASES, true),
            pool(LISTS, true),
            pool(RECEIVED_BYTES, true),
            pool(DECODED_BYTES, true),
            pool(tokio::runtime::Handle::current().metrics().num_workers(), true),
        ];
        Self { pools: Arc::new(pools), flows: Roster::new(IDLE_FLOWS) }
    }

    pub(crate) fn flow(&self, user: &str, is_for_leases: bool) -> Arc<Flow> {
        self.flows.get_or_add((user, is_for_leases), || Flow::new(self.pools.clone()))
    }

    pub(crate) fn in_use(&self, scarce: Scarce) -> usize {
        self.pools[scarce as usize].in_use()
    }

    pub(crate) fn waiting(&self, scarce: Scarce) -> usize {
        self.pools[scarce as usize].waiting()
    }
}
