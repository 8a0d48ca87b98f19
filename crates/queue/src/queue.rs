use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::schedule::Schedule;
use crate::{Pacing, Priority, Stage};

/// A handle to a work queue. It runs no task of its own.
pub struct Queue<K>(Arc<Shared<K>>);

struct Shared<K> {
    state: Mutex<State<K>>,
    changed: Notify,
}

struct State<K> {
    schedule: Schedule<K>,
    pacing: Pacing,
    is_closed: bool,
}

impl<K> Clone for Queue<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: Clone + Eq + Hash> Default for Queue<K> {
    fn default() -> Self {
        Self::new(Pacing::default())
    }
}

impl<K: Clone + Eq + Hash> Queue<K> {
    /// An empty queue.
    pub fn new(pacing: Pacing) -> Self {
        let state = Mutex::new(State { schedule: Schedule::new(), pacing, is_closed: false });
        Self(Arc::new(Shared { state, changed: Notify::new() }))
    }

    fn change(&self, change: impl FnOnce(&mut State<K>)) {
        change(&mut self.0.state.lock());
        self.0.changed.notify_waiters();
    }

    fn unless_closed(&self, add: impl FnOnce(&mut Schedule<K>)) {
        self.change(|state| {
            if !state.is_closed {
                add(&mut state.schedule);
            }
        });
    }

    /// Adds a key that something has happened to.
    pub fn add(&self, key: K) {
        self.add_as(key, Priority::Change);
    }

    /// Adds a key. One that is waiting already keeps its place, unless this one is better.
    pub fn add_as(&self, key: K, priority: Priority) {
        self.unless_closed(|schedule| schedule.add(key, priority));
    }

    /// Adds a key after `delay`, unless it is handed out before then.
    pub fn add_after(&self, key: K, delay: Duration) {
        self.unless_closed(|schedule| schedule.add_after(key, delay));
    }

    /// Waits for a key. Nothing comes once the queue is closed and drained. No key is lost if the future is dropped.
    pub async fn take(&self) -> Option<Work<K>> {
        let taken = self.wait_for(|state| match state.schedule.take() {
            Some(key) => Some(Some(key)),
            None => (state.is_closed && state.schedule.is_idle()).then_some(None),
        });
        Some(Work { key: taken.await?, queue: self.clone(), has_failed: true })
    }

    /// Waits until no key is ready and no worker has one. Keys may still be delayed or backing off.
    pub async fn idle(&self) {
        self.wait_for(|state| state.schedule.is_idle().then_some(())).await;
    }

    async fn wait_for<T>(&self, mut poll: impl FnMut(&mut State<K>) -> Option<T>) -> T {
        loop {
            let changed = self.0.changed.notified();
            let (next_due, found) = {
                let mut state = self.0.state.lock();
                (if state.is_closed { None } else { state.schedule.release_due() }, poll(&mut state))
            };
            match (found, next_due) {
                (Some(found), _) => return found,
                (None, Some(wait)) => drop(tokio::time::timeout(wait, changed).await),
                (None, None) => changed.await,
            }
        }
    }

    /// Takes no more keys. Those that are ready are still handed out, and delayed ones are not.
    pub fn close(&self) {
        self.change(|state| state.is_closed = true);
    }

    /// Moves this queue's clock forward, so that a test need not wait for a delay.
    pub fn advance(&self, time: Duration) {
        self.change(|state| {
            state.schedule.skip(time);
            state.schedule.release_due();
        });
    }

    /// Makes ready each key that is backing off after a failure.
    pub fn retry_now(&self) {
        self.unless_closed(|schedule| {
            let failed = schedule.stages().into_iter().filter(|(_, stage)| matches!(stage, Stage::BackingOff(_)));
            failed.for_each(|(key, _)| schedule.add(key, Priority::Change));
        });
    }

    /// Whether no key is ready and no worker has one.
    pub fn is_idle(&self) -> bool {
        self.0.state.lock().schedule.is_idle()
    }

    /// How many keys are waiting for a worker.
    pub fn depth(&self) -> usize {
        self.0.state.lock().schedule.ready()
    }

    /// Every key in the queue, in no order.
    pub fn stages(&self) -> Vec<(K, Stage)> {
        self.0.state.lock().schedule.stages()
    }
}

/// A key that one worker has to itself. Dropping it, as a panic or a timeout does, counts as a failure.
#[must_use]
pub struct Work<K: Clone + Eq + Hash> {
    key: K,
    queue: Queue<K>,
    has_failed: bool,
}

impl<K: Clone + Eq + Hash> Work<K> {
    /// The key.
    pub fn key(&self) -> &K {
        &self.key
    }

    /// How many times in a row the key has failed before.
    pub fn failures(&self) -> u32 {
        self.queue.0.state.lock().schedule.failures(&self.key)
    }

    /// Reports success, which resets the key's backoff.
    pub fn done(mut self) {
        self.has_failed = false;
    }

    /// Reports success, and asks for the key again after `delay`.
    pub fn again_after(self, delay: Duration) {
        self.queue.add_after(self.key.clone(), delay);
        self.done();
    }

    /// Reports failure. The key comes again after its backoff.
    pub fn retry(self) {}
}

impl<K: Clone + Eq + Hash> Drop for Work<K> {
    fn drop(&mut self) {
        self.queue.change(|State { schedule, pacing, .. }| {
            if self.has_failed {
                schedule.add_after(self.key.clone(), pacing.delay(schedule.failures(&self.key)));
            }
            schedule.give_back(&self.key, self.has_failed);
        });
    }
}
