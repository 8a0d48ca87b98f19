use std::collections::BTreeMap;
use std::mem;

use tokio::sync::oneshot;

use crate::state::State;
use crate::transaction::{Commit, Write};
use crate::{CommitError, Guard, Key, Record, Revision, StorageError, Transaction};

/// Puts transactions in order, and holds them until they are durable.
#[derive(Default)]
pub(crate) struct Queue {
    pub closed: bool,
    /// Why the last batch was not saved.
    pub failure: Option<StorageError>,
    /// The last revision given out, if it is not yet visible.
    head: Option<Revision>,
    /// The last write to each key, among those not yet visible.
    unpublished: BTreeMap<Key, Unpublished>,
    next: Batch,
}

struct Unpublished {
    revision: Revision,
    deleted: bool,
}

/// Commits that are saved together, and those who wait for them or for any earlier one.
#[derive(Default)]
pub(crate) struct Batch {
    pub commits: Vec<Commit>,
    pub waiters: Vec<oneshot::Sender<Result<(), StorageError>>>,
}

impl Queue {
    /// Checks the guards, and gives the writes their place in the next batch.
    pub(crate) fn admit(&mut self, state: &State, transaction: Transaction) -> Result<Revision, CommitError> {
        if let Some(index) = transaction.guards.iter().position(|guard| !self.holds(state, guard)) {
            return Err(CommitError::Guard(index));
        }
        let head = self.head.unwrap_or(state.revision);
        if transaction.writes.is_empty() {
            return Ok(head);
        }
        let revision = head.next();
        self.head = Some(revision);
        let writes = transaction.writes.into_iter().map(|(key, bytes)| {
            self.unpublished.insert(key.clone(), Unpublished { revision, deleted: bytes.is_none() });
            Write::new(key, revision, bytes.as_deref())
        });
        self.next.commits.push(Commit { revision, writes: writes.collect() });
        Ok(revision)
    }

    fn holds(&self, state: &State, guard: &Guard) -> bool {
        let written_at = |key: &Key| match self.unpublished.get(key) {
            Some(write) => (!write.deleted).then_some(write.revision),
            None => state.get(key).map(Record::revision),
        };
        match guard {
            Guard::Absent(key) => written_at(key).is_none(),
            Guard::At(key, revision) => written_at(key) == Some(*revision),
            Guard::Empty(scope) => {
                let unpublished = self.unpublished.keys().filter(|key| scope.contains(key));
                unpublished.chain(state.records(scope).map(Record::key)).all(|key| written_at(key).is_none())
            }
        }
    }

    /// Tells when everything admitted so far is visible. `None` if it already is.
    pub(crate) fn wait(&mut self) -> Option<oneshot::Receiver<Result<(), StorageError>>> {
        self.head?;
        let (sender, receiver) = oneshot::channel();
        self.next.waiters.push(sender);
        Some(receiver)
    }

    pub(crate) fn has_waiters(&self) -> bool {
        !self.next.waiters.is_empty()
    }

    pub(crate) fn take(&mut self) -> Batch {
        mem::take(&mut self.next)
    }

    /// Notes that everything up to `revision` is visible.
    pub(crate) fn published(&mut self, revision: Revision) {
        self.unpublished.retain(|_, write| write.revision > revision);
        self.head.take_if(|head| *head == revision);
        self.failure = None;
    }

    /// Notes that a batch was lost, and returns the one behind it, whose guards may have counted on it.
    pub(crate) fn abandon(&mut self, failure: StorageError) -> Batch {
        self.unpublished.clear();
        self.head = None;
        self.failure = Some(failure);
        self.take()
    }
}
