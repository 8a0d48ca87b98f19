use std::io;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;
use skeg_core::Str;

use crate::backend::{Backend, Pipeline};
use crate::disk::Disk;
use crate::state::State;
use crate::{
    CommitError, Event, Key, Limits, Listing, OpenError, Page, ReadError, Record, Revision, Scope, StorageError,
    Transaction, Watcher, list,
};

/// A handle to a store. The store closes when its last handle is dropped.
#[derive(Clone)]
pub struct Store {
    pipeline: Arc<Pipeline>,
    /// `None` in memory, where a commit is visible at once.
    writer: Option<Arc<Writer>>,
}

impl Store {
    /// An empty store that lasts as long as its handles.
    pub fn memory(limits: Limits) -> Self {
        Self { pipeline: Pipeline::new(State::new(Revision::birth(), limits)), writer: None }
    }

    /// Opens the store in `folder`, creating both if need be. Blocks while it reads the data.
    pub fn disk(folder: &Path, limits: Limits) -> Result<Self, OpenError> {
        let (disk, state) = Disk::open(folder, limits)?;
        Self::backed(state, disk).map_err(|error| OpenError::Io { path: folder.into(), error })
    }

    pub(crate) fn backed(state: State, backend: impl Backend) -> io::Result<Self> {
        let pipeline = Pipeline::new(state);
        let running = pipeline.clone();
        let thread = thread::Builder::new().name("skeg-store".into()).spawn(move || running.run(backend))?;
        let writer = Writer { pipeline: pipeline.clone(), thread: Mutex::new(Some(thread)) };
        Ok(Self { pipeline, writer: Some(Arc::new(writer)) })
    }

    /// The revision of the last visible commit.
    pub fn revision(&self) -> Revision {
        self.pipeline.state.read().revision
    }

    /// A revision after which nothing in `collection` has changed. It moves on with each change there, and only then.
    pub fn last_change(&self, collection: &str) -> Revision {
        self.pipeline.state.read().last_change(collection)
    }

    /// Waits until the store has come to `revision`.
    pub async fn reach(&self, revision: Revision) {
        loop {
            let advanced = self.pipeline.advanced.notified();
            if self.revision() >= revision {
                return;
            }
            advanced.await;
        }
    }

    /// The object under `key`.
    pub fn get(&self, key: &Key) -> Option<Record> {
        self.pipeline.state.read().get(key).cloned()
    }

    /// One page of the records in `scope` that `keep` accepts.
    ///
    /// `keep` runs while the store is locked for reading, so it must be quick and must not use the store.
    pub fn list(&self, scope: &Scope, page: Page, keep: impl FnMut(&Record) -> bool) -> Result<Listing, ReadError> {
        list::list(&self.pipeline.state.read(), scope, page, keep)
    }

    /// Watches the changes in `scope` that come after the revision `after`.
    pub fn watch(&self, scope: Scope, after: Revision) -> Result<Watcher, ReadError> {
        Watcher::new(self.pipeline.state.clone(), scope, after)
    }

    /// The changes to all collections since `after`, in order within each, and the revision that they lead to.
    pub fn changes(&self, after: Revision) -> Result<(Vec<Event>, Revision), ReadError> {
        let state = self.pipeline.state.read();
        Ok((state.changes(after)?, state.revision))
    }

    /// Like [`Self::changes`], for `collections` alone. What other collections forget does not make this expire.
    pub fn changes_in(&self, collections: &[&str], after: Revision) -> Result<(Vec<Event>, Revision), ReadError> {
        let (state, mut events) = (self.pipeline.state.read(), Vec::new());
        for (name, collection) in collections.iter().filter_map(|name| state.collections.get_key_value(*name)) {
            if collection.last_change() > after {
                state.check_readable(name, after)?;
                events.extend(collection.events_after(after).cloned());
            }
        }
        Ok((events, state.revision))
    }

    /// The names of the collections that have ever been used.
    pub fn collections(&self) -> Vec<Str> {
        self.pipeline.state.read().collections.keys().cloned().collect()
    }

    /// Commits `transaction`, and returns its revision once it is durable and visible.
    ///
    /// Once polled, the commit finishes even if the future is dropped. A failed guard is reported only when the
    /// write that broke it can be read, so a caller may read again and retry without spinning.
    pub async fn commit(&self, transaction: Transaction) -> Result<Revision, CommitError> {
        let (verdict, visible) = {
            let mut queue = self.pipeline.queue.lock();
            if queue.closed {
                return Err(StorageError::Closed.into());
            }
            let verdict = queue.admit(&self.pipeline.state.read(), transaction);
            if let (None, Ok(revision)) = (&self.writer, &verdict) {
                self.pipeline.publish(&queue.take().commits);
                queue.published(*revision);
            }
            (verdict, queue.wait())
        };
        if let Some(visible) = visible {
            self.pipeline.work.notify_one();
            visible.await.map_err(|_| StorageError::Closed)??;
        }
        verdict
    }

    /// Whether the store is open, and its last attempt to save succeeded.
    pub fn health(&self) -> Result<(), StorageError> {
        let queue = self.pipeline.queue.lock();
        if queue.closed { Err(StorageError::Closed) } else { queue.failure.clone().map_or(Ok(()), Err) }
    }

    /// Refuses further commits, finishes those under way, and releases the folder. Reading still works.
    pub async fn close(&self) {
        self.pipeline.queue.lock().closed = true;
        if let Some(writer) = self.writer.clone() {
            // This fails only if the runtime is going down, and then dropping the handles stops the writer.
            tokio::task::spawn_blocking(move || writer.stop()).await.ok();
        }
    }
}

/// The thread that runs the backend.
struct Writer {
    pipeline: Arc<Pipeline>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Writer {
    fn stop(&self) {
        self.pipeline.queue.lock().closed = true;
        self.pipeline.work.notify_one();
        // Held across the join, so that a second caller waits too.
        let mut thread = self.thread.lock();
        if let Some(thread) = thread.take() {
            thread.join().ok();
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.stop();
    }
}
