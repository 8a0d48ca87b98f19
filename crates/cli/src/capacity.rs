//! The flags for overload, under kube-apiserver's names where it has them.

use std::time::Duration;

use clap::Args;
use skeg_server::Capacity;

use crate::values::{Boolean, positive_duration};

#[derive(Args)]
#[command(next_help_heading = "Limits (0 means none)")]
pub(crate) struct CapacityFlags {
    /// Reads in flight, apart from open watches. More wait their turn, and then get 429.
    #[arg(long, value_name = "COUNT", default_value_t = Capacity::default().reads)]
    max_requests_inflight: usize,

    /// Writes in flight. More wait their turn, and then get 429.
    #[arg(long, value_name = "COUNT", default_value_t = Capacity::default().writes)]
    max_mutating_requests_inflight: usize,

    /// Open watches. More get 429.
    #[arg(long, value_name = "COUNT", default_value_t = Capacity::default().watches)]
    max_watches: usize,

    /// Whether part of each of the above is kept for other users.
    #[arg(long, boolean = Capacity::default().fairness)]
    enable_priority_and_fairness: bool,

    /// Open connections. A new one then closes the one that has been idle longest.
    #[arg(long, value_name = "COUNT", default_value_t = skeg_transport::MAX_CONNECTIONS)]
    pub max_connections: usize,

    /// How long any request but a watch may take. It waits for its turn for a quarter of this.
    #[arg(long, value_name = "DURATION", default_value = "1m", value_parser = positive_duration)]
    request_timeout: Duration,
}

impl CapacityFlags {
    pub(crate) fn capacity(&self) -> Capacity {
        Capacity {
            reads: self.max_requests_inflight,
            writes: self.max_mutating_requests_inflight,
            watches: self.max_watches,
            fairness: self.enable_priority_and_fairness,
            request_timeout: self.request_timeout,
        }
    }
}
