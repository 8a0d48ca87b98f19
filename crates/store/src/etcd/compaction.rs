//! Has etcd forget old revisions, without which it would fill up.
//!
//! Servers need not agree on who does: none asks for a revision that is younger than the interval, and nothing is
//! written, so it also works when etcd is full.

use std::sync::Arc;
use std::time::Duration;

use super::Replica;
use super::grpc::{CallError, OUT_OF_RANGE};
use super::messages::CompactionRequest;

pub(super) async fn run(replica: Arc<Replica>, interval: Duration) {
    let mut compacted = 0;
    loop {
        let revision = replica.prefix.timeline.etcds(replica.revision());
        tokio::time::sleep(interval).await;
        if revision > compacted && replica.barrier.health().is_ok() {
            match replica.prefix.members.write(&CompactionRequest { revision }).await {
                // Out of range means that another server has come further.
                Ok(()) | Err(CallError::Status { code: OUT_OF_RANGE, .. }) => compacted = revision,
                Err(error) => tracing::warn!(error = ?error.to_string(), "cannot compact etcd"),
            }
        }
    }
}
