//! Records what concurrent clients see of a cluster, and checks it. README.md has the method.

mod api;
mod check;
mod cluster;
mod history;
mod tally;
mod workload;

pub use api::Servers;
pub use check::{Violation, check};
pub use cluster::{Cluster, Topology};
pub use history::{Action, Answer, Change, Event, Expiry, History, Listing, Operation, Start, Version, Watch, Write};
pub use tally::Tally;
pub use workload::record;
