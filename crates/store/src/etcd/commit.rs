//! A transaction as one compare-and-swap.

use std::collections::{BTreeMap, HashSet};
use std::iter;
use std::sync::Arc;

use tokio::time::{Instant, timeout};

use super::Replica;
use super::grpc::{CallError, INVALID_ARGUMENT, PERMISSION_DENIED, RESOURCE_EXHAUSTED};
use super::members::PATIENCE;
use super::messages::{Compare, Operation, TxnRequest};
use super::prefix::Prefix;
use crate::{CommitError, Guard, Key, Revision, Scope, StorageError, Transaction};

/// By default etcd takes 128 comparisons and 128 operations. A nested transaction has what its parent leaves of that.
const MAX_OPERATIONS: usize = 128;
const GROUP: usize = MAX_OPERATIONS / 2;

/// Guards are judged in memory, which says which one failed. etcd only confirms that the verdict still stands.
pub(super) async fn commit(replica: Arc<Replica>, transaction: Transaction) -> Result<Revision, CommitError> {
    let (Transaction { guards, writes }, prefix) = (transaction, &replica.prefix);
    let is_check = writes.is_empty();
    let mut request = TxnRequest { compare: Vec::new(), success: operations(prefix, writes) };
    let (deadline, mut is_current) = (Instant::now() + PATIENCE, false);
    replica.barrier.health()?;
    loop {
        let (broken, seen) = {
            let state = replica.pipeline.state.read();
            (guards.iter().position(|guard| !state.holds(guard)), state.revision)
        };
        match broken {
            Some(index) if is_current || is_past(&guards[index], seen) => return Err(CommitError::Guard(index)),
            None if is_current && is_check => return Ok(seen),
            None if is_current && Instant::now() > deadline => {
                return Err(StorageError::Unavailable("other writes keep getting in between".into()).into());
            }
            None if !is_check => {
                request.compare = comparisons(prefix, &guards, seen);
                let reply = prefix.members.write(&request).await.map_err(failure)?;
                if reply.succeeded {
                    let revision = prefix.timeline.ours(reply.header.revision);
                    // The write stands even if the watch is late, and a read that catches up will wait for it.
                    timeout(PATIENCE, replica.pipeline.reach(revision)).await.ok();
                    return Ok(revision);
                }
            }
            _ => {}
        }
        replica.barrier.pass().await?;
        is_current = true;
    }
}

/// Whether a guard that is broken at `seen` can never hold again.
fn is_past(guard: &Guard, seen: Revision) -> bool {
    matches!(guard, Guard::At(_, revision) if *revision <= seen)
}

/// What holds only if the `guards`, which hold at `seen`, still do.
fn comparisons(Prefix { layout, timeline, .. }: &Prefix, guards: &[Guard], seen: Revision) -> Vec<Compare> {
    let no_newcomer = |scope: &Scope| Compare::none_created_after(layout.around(scope), timeline.etcds(seen));
    let mut summarized = HashSet::new();
    let compare = |guard: &Guard| match guard {
        Guard::Absent(key) if guards.len() >= MAX_OPERATIONS => {
            summarized.insert(key.collection.clone()).then(|| no_newcomer(&Scope::all(&key.collection)))
        }
        Guard::Absent(key) => Some(Compare::created_at(layout.locate(key), 0)),
        Guard::At(key, revision) => Some(Compare::written_at(layout.locate(key), timeline.etcds(*revision))),
        Guard::Empty(scope) => Some(no_newcomer(scope)),
    };
    let same_store = Compare::holds(layout.marker.clone(), timeline.marker.encode());
    guards.iter().filter_map(compare).chain([same_store]).collect()
}

fn operations(
    Prefix { layout, timeline, encryption, .. }: &Prefix,
    writes: Vec<(Key, Option<Vec<u8>>)>,
) -> Vec<Operation> {
    // etcd refuses a transaction that writes a key twice.
    let mut last = BTreeMap::new();
    last.extend(writes);
    let operation = |(key, bytes): (Key, Option<Vec<u8>>)| match bytes {
        Some(bytes) => Operation::put(layout.locate(&key), encryption.seal(&key, &bytes).into_owned().into()),
        None => Operation::delete(layout.locate(&key)),
    };
    let is_flat = last.len() < MAX_OPERATIONS;
    let mut all =
        last.into_iter().map(operation).chain([Operation::put(layout.marker.clone(), timeline.marker.encode())]);
    if is_flat {
        return all.collect();
    }
    let group = || Some(Vec::from_iter(all.by_ref().take(GROUP))).filter(|group| !group.is_empty());
    iter::from_fn(group).map(Operation::group).collect()
}

/// Only what etcd decides before it proposes a write is known not to have happened. Even "database space exceeded"
/// may be said of a write that was applied.
fn failure(error: CallError) -> StorageError {
    let is_about_size = |message: &str| {
        ["request is too large", "larger than max", "too many operations"].iter().any(|words| message.contains(words))
    };
    match error {
        CallError::Status { code: INVALID_ARGUMENT | RESOURCE_EXHAUSTED, message } if is_about_size(&message) => {
            StorageError::TooLarge(message)
        }
        CallError::Unsent(message) | CallError::Status { code: INVALID_ARGUMENT | PERMISSION_DENIED, message } => {
            StorageError::Unavailable(format!("cannot use etcd: {message}"))
        }
        CallError::Broken(message) | CallError::Status { message, .. } => StorageError::Uncertain(message),
    }
}
