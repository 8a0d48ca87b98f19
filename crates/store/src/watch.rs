use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use skeg_core::Str;
use tokio::sync::Notify;

use crate::state::State;
use crate::{Event, ReadError, Record, Revision, Scope};

/// A batch ends at the first revision past this much, which bounds what a stalled reader keeps alive.
const BATCH_BYTES: usize = 256 << 10;

/// Reads the changes in one scope from the log, at its own pace. Writers never wait for it.
pub struct Watcher {
    state: Arc<RwLock<State>>,
    scope: Scope,
    id: u64,
    cursor: Arc<Cursor>,
}

/// How far a watcher has come. It moves only under the state's lock, so it always agrees with the log.
struct Cursor {
    /// Events in scope may be waiting after this revision. `None` when the watcher has seen them all: it then
    /// depends on no part of the log, and cannot expire however busy the rest of its collection is.
    behind: Mutex<Option<Revision>>,
    fell_behind: Notify,
}

impl Watcher {
    pub(crate) fn new(state: Arc<RwLock<State>>, scope: Scope, after: Revision) -> Result<Self, ReadError> {
        let mut locked = state.write();
        locked.check_readable(&scope.collection, after)?;
        let collection = locked.collection_mut(&scope.collection);
        let first = collection.events_after(after).find(|event| scope.contains(event.key()));
        let cursor = Arc::new(Cursor { behind: Mutex::new(first.map(just_before)), fell_behind: Notify::new() });
        let id = collection.subscribers.add(&scope, cursor.clone());
        drop(locked);
        Ok(Self { state, scope, id, cursor })
    }

    /// Waits for changes, and appends a batch of at least one to `events`. A revision is never split across batches.
    /// No event is lost if the future is dropped.
    ///
    /// # Errors
    ///
    /// [`ReadError::Expired`] if a change left the log before it was read.
    pub async fn next(&mut self, events: &mut Vec<Event>) -> Result<(), ReadError> {
        // A watcher that is catching up never waits, and must still let other tasks run.
        tokio::task::coop::consume_budget().await;
        while self.cursor.behind.lock().is_none() {
            self.cursor.fell_behind.notified().await;
        }
        let state = self.state.read();
        let mut behind = self.cursor.behind.lock();
        let after = behind.unwrap_or(state.revision);
        state.check_readable(&self.scope.collection, after)?;
        let unread = state.collections[&self.scope.collection].events_after(after);
        let mut unread = unread.filter(|event| self.scope.contains(event.key())).peekable();
        let (mut bytes, mut last) = (0, after);
        while let Some(event) = unread.next_if(|event| bytes < BATCH_BYTES || event.revision == last) {
            bytes += event.after.as_ref().or(event.before.as_ref()).map_or(0, Record::weight);
            last = event.revision;
            events.push(event.clone());
        }
        *behind = unread.next().map(just_before);
        Ok(())
    }

    /// The latest revision up to which every event in scope has been handed out.
    pub fn progress(&self) -> Revision {
        let state = self.state.read();
        self.cursor.behind.lock().unwrap_or(state.revision)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.state.write().collection_mut(&self.scope.collection).subscribers.remove(&self.scope, self.id);
    }
}

fn just_before(event: &Event) -> Revision {
    Revision(event.revision.0 - 1)
}

/// The namespace and name that a watcher is limited to.
type Topic = (Option<Str>, Option<Str>);

/// The watchers of one collection, by topic, so that a write touches only those whom it concerns.
#[derive(Default)]
pub(crate) struct Subscribers {
    topics: HashMap<Topic, BTreeMap<u64, Arc<Cursor>>>,
    last_id: u64,
}

impl Subscribers {
    fn add(&mut self, scope: &Scope, cursor: Arc<Cursor>) -> u64 {
        self.last_id += 1;
        self.topics.entry((scope.namespace.clone(), scope.name.clone())).or_default().insert(self.last_id, cursor);
        self.last_id
    }

    fn remove(&mut self, scope: &Scope, id: u64) {
        let topic = (scope.namespace.clone(), scope.name.clone());
        if let Some(cursors) = self.topics.get_mut(&topic) {
            cursors.remove(&id);
            if cursors.is_empty() {
                self.topics.remove(&topic);
            }
        }
    }

    /// Tells the watchers of `event` that it awaits them.
    pub(crate) fn mark(&self, event: &Event, wakeups: &mut Wakeups) {
        if self.topics.is_empty() {
            return;
        }
        let (namespace, name) = (Some(event.key().namespace.clone()), Some(event.key().name.clone()));
        let topics = [(None, None), (namespace.clone(), None), (None, name.clone()), (namespace, name)];
        for cursor in topics.iter().filter_map(|topic| self.topics.get(topic)).flat_map(BTreeMap::values) {
            let mut behind = cursor.behind.lock();
            if behind.is_none() {
                *behind = Some(just_before(event));
                wakeups.0.push(cursor.clone());
            }
        }
    }
}

/// Watchers to wake once the state is unlocked, since the first thing each does is to lock it.
#[derive(Default)]
pub(crate) struct Wakeups(Vec<Arc<Cursor>>);

impl Wakeups {
    pub(crate) fn send(self) {
        for cursor in self.0 {
            cursor.fell_behind.notify_one();
        }
    }
}
