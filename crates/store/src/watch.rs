use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use tokio::sync::Notify;

use crate::state::State;
use crate::subscribers::Subscription;
use crate::{Event, ReadError, Record, Revision, Scope, Sieve};

/// A batch ends at the first revision past this much, which bounds what a stalled reader keeps alive.
const BATCH_BYTES: usize = 256 << 10;
/// Beyond this many, a stalled reader's last span grows instead.
const MAX_SPANS: usize = 64;

/// Reads the changes in one scope from the log, at its own pace. Writers never wait for it.
pub struct Watcher {
    state: Arc<RwLock<State>>,
    scope: Scope,
    subscription: Subscription,
    cursor: Arc<Cursor>,
}

/// How far a watcher has come. It moves only under the state's lock, so it always agrees with the log.
pub(crate) struct Cursor {
    /// The parts of the log that hold its unread events, oldest first. With none, the watcher depends on no part of
    /// the log, and cannot expire however busy the rest of its collection is.
    unread: Mutex<VecDeque<Span>>,
    fell_behind: Notify,
}

#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub after: Revision,
    pub through: Revision,
}

impl Watcher {
    pub(crate) fn new(
        state: Arc<RwLock<State>>,
        scope: Scope,
        sieves: Vec<Sieve>,
        after: Revision,
    ) -> Result<Self, ReadError> {
        let mut locked = state.write();
        locked.check_readable(&scope.collection, after)?;
        let collection = locked.collection_mut(&scope.collection);
        let first = collection.events_after(after).find(|event| scope.contains(event.key()));
        let past = first.map(|first| Span { after: just_before(first), through: collection.last_change() });
        let cursor = Arc::new(Cursor { unread: Mutex::new(VecDeque::from_iter(past)), fell_behind: Notify::new() });
        let subscription = collection.subscribers.add(&scope, sieves, &cursor);
        drop(locked);
        Ok(Self { state, scope, subscription, cursor })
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
        while self.cursor.unread.lock().is_empty() {
            self.cursor.fell_behind.notified().await;
        }
        let state = self.state.read();
        let (mut unread, mut bytes) = (self.cursor.unread.lock(), 0);
        while bytes < BATCH_BYTES
            && let Some(&Span { after, through }) = unread.front()
        {
            state.check_readable(&self.scope.collection, after)?;
            let logged = state.collections[&self.scope.collection].events_after(after);
            let within = logged.take_while(|event| event.revision <= through);
            let (mut within, mut last) = (within.filter(|event| self.scope.contains(event.key())).peekable(), after);
            while let Some(event) = within.next_if(|event| bytes < BATCH_BYTES || event.revision == last) {
                bytes += event.after.as_ref().or(event.before.as_ref()).map_or(0, Record::weight);
                last = event.revision;
                events.push(event.clone());
            }
            match within.next() {
                Some(event) => unread[0].after = just_before(event),
                None => drop(unread.pop_front()),
            }
        }
        Ok(())
    }

    /// The latest revision up to which every event that the watcher waits for has been handed out.
    pub fn progress(&self) -> Revision {
        let state = self.state.read();
        self.cursor.unread.lock().front().map_or(state.revision, |span| span.after)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.state.write().collection_mut(&self.scope.collection).subscribers.remove(&self.subscription);
    }
}

fn just_before(event: &Event) -> Revision {
    Revision(event.revision.0 - 1)
}

impl Cursor {
    /// Notes that `event`, which is the latest, awaits the watcher.
    pub(crate) fn mark(self: &Arc<Self>, event: &Event, wakeups: &mut Wakeups) {
        self.mark_span(Span { after: just_before(event), through: event.revision }, wakeups);
    }

    pub(crate) fn mark_span(self: &Arc<Self>, span: Span, wakeups: &mut Wakeups) {
        let mut unread = self.unread.lock();
        if unread.is_empty() {
            wakeups.0.push(self.clone());
        }
        let is_full = unread.len() == MAX_SPANS;
        match unread.back_mut() {
            Some(last) if is_full || last.through >= span.after => last.through = span.through,
            _ => unread.push_back(span),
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
