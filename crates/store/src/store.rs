use std::io;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;
use skeg_core::Str;

use crate::backend::{Backend, Pipeline};
use crate::disk::{self, Disk};
#[cfg(feature = "etcd")]
use crate::etcd::{self, Etcd, EtcdError, Remote};
use crate::state::State;
use crate::transaction::{Commit, Write};
use crate::{
    CommitError, Encryption, Event, Key, Listing, OpenError, Options, Page, ReadError, Record, Revision, Scope, Sieve,
    Snapshot, SnapshotError, StorageError, Transaction, Watcher, list, snapshot,
};

/// A handle to a store. The store closes when its last handle is dropped.
#[derive(Clone)]
pub struct Store {
    pipeline: Arc<Pipeline>,
    medium: Medium,
    encryption: Encryption,
}

/// Where commits go.
#[derive(Clone)]
enum Medium {
    /// Nowhere, so a commit is visible at once.
    Memory,
    Disk(Arc<Writer>),
    #[cfg(feature = "etcd")]
    Etcd(Arc<Remote>),
}

impl Store {
    /// An empty store that lasts as long as its handles.
    pub fn memory(options: impl Into<Options>) -> Self {
        let Options { limits, encryption } = options.into();
        Self { pipeline: Pipeline::new(State::new(Revision::birth(), limits)), medium: Medium::Memory, encryption }
    }

    /// A store in memory with the objects of `snapshot`, under new revisions. Earlier ones count as expired.
    pub fn memory_from(snapshot: &mut Snapshot, options: impl Into<Options>) -> Result<Self, SnapshotError> {
        let Options { limits, encryption } = options.into();
        let mut state = State::new(snapshot.birth(), limits);
        for object in snapshot.objects(&encryption)? {
            let ((key, bytes), revision) = (object?, state.revision.next());
            state.apply(&[Commit { revision, writes: vec![Write::new(key, revision, Some(&bytes))] }]);
        }
        Ok(Self { pipeline: Pipeline::new(state), medium: Medium::Memory, encryption })
    }

    /// A store in memory that begins with this one's objects and revision, and shares their bytes. It has no history.
    pub fn fork(&self) -> Self {
        let state = self.pipeline.state.read().fork();
        Self { pipeline: Pipeline::new(state), medium: Medium::Memory, encryption: self.encryption.clone() }
    }

    /// Opens the store in `folder`, creating both if need be. Blocks while it reads the data.
    pub fn disk(folder: &Path, options: impl Into<Options>) -> Result<Self, OpenError> {
        let options = options.into();
        let (disk, state) = Disk::open(folder, &options)?;
        let store = Self::backed(state, disk).map_err(|error| OpenError::Io { path: folder.into(), error })?;
        Ok(Self { encryption: options.encryption, ..store })
    }

    /// Like [`Self::memory_from`], into a `folder` that has no store yet. [`Self::disk`] then opens it.
    pub fn restore_disk(folder: &Path, snapshot: &mut Snapshot, encryption: &Encryption) -> Result<(), OpenError> {
        disk::restore(folder, snapshot, encryption)
    }

    /// Opens the store in `etcd`, beginning one if the prefix is empty. It needs the current runtime for as long as
    /// it lives.
    #[cfg(feature = "etcd")]
    pub async fn etcd(etcd: &Etcd, options: impl Into<Options>) -> Result<Self, EtcdError> {
        let options = options.into();
        let (remote, pipeline) = Remote::open(etcd, &options).await?;
        Ok(Self { pipeline, medium: Medium::Etcd(Arc::new(remote)), encryption: options.encryption })
    }

    /// Like [`Self::memory_from`], into an empty prefix. [`Self::etcd`] then opens it.
    #[cfg(feature = "etcd")]
    pub async fn restore_etcd(etcd: &Etcd, snapshot: &mut Snapshot, encryption: &Encryption) -> Result<(), EtcdError> {
        etcd::restore(etcd, snapshot, encryption).await
    }

    pub(crate) fn backed(state: State, backend: impl Backend) -> io::Result<Self> {
        let pipeline = Pipeline::new(state);
        let running = pipeline.clone();
        let thread = thread::Builder::new().name("skeg-store".into()).spawn(move || running.run(backend))?;
        let writer = Writer { pipeline: pipeline.clone(), thread: Mutex::new(Some(thread)) };
        Ok(Self { pipeline, medium: Medium::Disk(Arc::new(writer)), encryption: Encryption::default() })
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
        self.pipeline.reach(revision).await;
    }

    /// Whether other stores may commit to the same data, so that this one can be behind.
    pub fn is_shared(&self) -> bool {
        match self.medium {
            #[cfg(feature = "etcd")]
            Medium::Etcd(_) => true,
            _ => false,
        }
    }

    /// Waits until every commit that any store has acknowledged so far is visible in this one. Callers that wait
    /// together share one read of etcd.
    pub async fn catch_up(&self) -> Result<(), StorageError> {
        match &self.medium {
            #[cfg(feature = "etcd")]
            Medium::Etcd(remote) => remote.catch_up().await,
            _ => Ok(()),
        }
    }

    /// Waits until the store cannot catch up, and so may be missing changes.
    pub async fn lost(&self) {
        match &self.medium {
            #[cfg(feature = "etcd")]
            Medium::Etcd(remote) => remote.lost().await,
            _ => std::future::pending().await,
        }
    }

    /// The object under `key`.
    pub fn get(&self, key: &Key) -> Option<Record> {
        self.pipeline.state.read().get(key).cloned()
    }

    /// How many objects `collection` has.
    pub fn count(&self, collection: &str) -> usize {
        self.pipeline.state.read().collections.get(collection).map_or(0, |collection| collection.records.len())
    }

    /// One page of the records in `scope` that `keep` accepts.
    ///
    /// `keep` runs while the store is locked for reading, so it must be quick and must not use the store.
    pub fn list(&self, scope: &Scope, page: Page, keep: impl FnMut(&Record) -> bool) -> Result<Listing, ReadError> {
        self.list_through(&[], scope, page, keep)
    }

    /// Like [`Self::list`], for a `keep` that accepts only what each of `sieves` passes, and so need not see the rest.
    pub fn list_through(
        &self,
        sieves: &[Sieve],
        scope: &Scope,
        page: Page,
        keep: impl FnMut(&Record) -> bool,
    ) -> Result<Listing, ReadError> {
        list::prepare(&self.pipeline.state, sieves, scope);
        list::list(&self.pipeline.state.read(), sieves, scope, page, keep)
    }

    /// Watches the changes in `scope` that come after the revision `after`.
    pub fn watch(&self, scope: Scope, after: Revision) -> Result<Watcher, ReadError> {
        self.watch_through(Vec::new(), scope, after)
    }

    /// Like [`Self::watch`], but may leave out a change unless each of `sieves` passes the object before or after it.
    pub fn watch_through(&self, sieves: Vec<Sieve>, scope: Scope, after: Revision) -> Result<Watcher, ReadError> {
        Watcher::new(self.pipeline.state.clone(), scope, sieves, after)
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

    /// The bytes of a [`Snapshot`] of this moment, piece by piece, without the collections in `except`.
    ///
    /// It shares the objects with the store, and holds up no writer. What is encrypted at rest is encrypted in it.
    pub fn snapshot(&self, except: &[&str]) -> impl Iterator<Item = Vec<u8>> + use<> {
        let state = self.pipeline.state.read();
        let kept = state.collections.iter().filter(|(name, _)| !except.contains(&name.as_str()));
        let records = kept.flat_map(|(_, collection)| &collection.records).map(|entry| entry.0.clone());
        snapshot::write(state.revision, records.collect(), self.encryption.clone())
    }

    /// Commits `transaction`, and returns its revision once it is durable and visible.
    ///
    /// Once polled, the commit finishes even if the future is dropped. A failed guard is reported only when the
    /// write that broke it can be read, so a caller may read again and retry without spinning.
    pub async fn commit(&self, transaction: Transaction) -> Result<Revision, CommitError> {
        #[cfg(feature = "etcd")]
        if let Medium::Etcd(remote) = &self.medium {
            return remote.commit(transaction).await;
        }
        let (verdict, visible) = {
            let mut queue = self.pipeline.queue.lock();
            if queue.closed {
                return Err(StorageError::Closed.into());
            }
            let verdict = queue.admit(&self.pipeline.state.read(), transaction);
            if let (Medium::Memory, Ok(revision)) = (&self.medium, &verdict) {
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

    /// Whether the store is open, and its last attempt to save, or to catch up with etcd, succeeded.
    pub fn health(&self) -> Result<(), StorageError> {
        #[cfg(feature = "etcd")]
        if let Medium::Etcd(remote) = &self.medium {
            remote.health()?;
        }
        let queue = self.pipeline.queue.lock();
        if queue.closed { Err(StorageError::Closed) } else { queue.failure.clone().map_or(Ok(()), Err) }
    }

    /// Refuses further commits, finishes those under way, and releases the folder. Reading still works.
    pub async fn close(&self) {
        self.pipeline.queue.lock().closed = true;
        match self.medium.clone() {
            Medium::Memory => {}
            // This fails only if the runtime is going down, and then dropping the handles stops the writer.
            Medium::Disk(writer) => drop(tokio::task::spawn_blocking(move || writer.stop()).await),
            #[cfg(feature = "etcd")]
            Medium::Etcd(remote) => remote.finish().await,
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
