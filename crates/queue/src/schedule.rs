//! Which key comes next. Nothing here waits or locks.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::time::Duration;

use tokio::time::Instant;

/// Which of two waiting keys goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Something has happened to it.
    Change,
    /// It is only being looked at, as after a first list or a resync.
    Routine,
}

/// Where a key is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// With a worker.
    Taken,
    /// Waiting for a worker.
    Ready,
    /// Waiting for its next try, after this many failures in a row.
    BackingOff(u32),
    /// Waiting for a time that was asked for.
    Delayed,
}

/// Orders keys that are otherwise level.
type Ticket = u64;

#[derive(Default)]
struct Entry {
    /// Its place in `ready`, which it takes up only once no worker has it.
    place: Option<(Priority, Ticket)>,
    /// Its place in `delayed`.
    due: Option<(Duration, Ticket)>,
    is_taken: bool,
    failures: u32,
}

pub(crate) struct Schedule<K> {
    entries: HashMap<K, Entry>,
    ready: BTreeMap<(Priority, Ticket), K>,
    /// By the time since `began`.
    delayed: BTreeMap<(Duration, Ticket), K>,
    began: Instant,
    /// How far time has been moved forward.
    skipped: Duration,
    tickets: Ticket,
    taken: usize,
}

impl<K: Clone + Eq + Hash> Schedule<K> {
    pub(crate) fn new() -> Self {
        let (entries, ready, delayed) = Default::default();
        Self { entries, ready, delayed, began: Instant::now(), skipped: Duration::ZERO, tickets: 0, taken: 0 }
    }

    fn now(&self) -> Duration {
        self.began.elapsed().saturating_add(self.skipped)
    }

    pub(crate) fn add(&mut self, key: K, priority: Priority) {
        let entry = self.entries.entry(key.clone()).or_default();
        if entry.place.is_none_or(|(known, _)| priority < known) {
            self.tickets += 1;
            entry.place.replace((priority, self.tickets)).and_then(|earlier| self.ready.remove(&earlier));
            if !entry.is_taken {
                self.ready.insert((priority, self.tickets), key);
            }
        }
    }

    /// Of two times for one key, the earlier holds.
    pub(crate) fn add_after(&mut self, key: K, delay: Duration) {
        let due = self.now().saturating_add(delay);
        let entry = self.entries.entry(key.clone()).or_default();
        if entry.due.is_none_or(|(known, _)| due < known) {
            self.tickets += 1;
            entry.due.replace((due, self.tickets)).and_then(|later| self.delayed.remove(&later));
            self.delayed.insert((due, self.tickets), key);
        }
    }

    pub(crate) fn skip(&mut self, time: Duration) {
        self.skipped = self.skipped.saturating_add(time);
    }

    /// Makes ready what is due, and says how long it is until more will be.
    pub(crate) fn release_due(&mut self) -> Option<Duration> {
        loop {
            let &(due, _) = self.delayed.first_key_value()?.0;
            let wait = due.saturating_sub(self.now());
            if !wait.is_zero() {
                return Some(wait);
            }
            let (_, key) = self.delayed.pop_first()?;
            self.entries.entry(key.clone()).or_default().due = None;
            self.add(key, Priority::Change);
        }
    }

    /// Handing a key out settles any delayed add of it: its worker says when it wants it next.
    pub(crate) fn take(&mut self) -> Option<K> {
        let (_, key) = self.ready.pop_first()?;
        let entry = self.entries.get_mut(&key)?;
        entry.due.take().and_then(|due| self.delayed.remove(&due));
        (entry.place, entry.is_taken) = (None, true);
        self.taken += 1;
        Some(key)
    }

    pub(crate) fn failures(&self, key: &K) -> u32 {
        self.entries.get(key).map_or(0, |entry| entry.failures)
    }

    pub(crate) fn give_back(&mut self, key: &K, has_failed: bool) {
        let Some(entry) = self.entries.get_mut(key) else { return };
        (entry.is_taken, entry.failures) = (false, if has_failed { entry.failures.saturating_add(1) } else { 0 });
        self.taken -= 1;
        match (entry.place, entry.due) {
            (Some(place), _) => drop(self.ready.insert(place, key.clone())),
            (None, Some(_)) => {}
            (None, None) => drop(self.entries.remove(key)),
        }
    }

    pub(crate) fn ready(&self) -> usize {
        self.ready.len()
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.ready.is_empty() && self.taken == 0
    }

    pub(crate) fn stages(&self) -> Vec<(K, Stage)> {
        let stage = |entry: &Entry| match entry {
            Entry { is_taken: true, .. } => Stage::Taken,
            Entry { place: Some(_), .. } => Stage::Ready,
            Entry { failures: 0, .. } => Stage::Delayed,
            Entry { failures, .. } => Stage::BackingOff(*failures),
        };
        self.entries.iter().map(|(key, entry)| (key.clone(), stage(entry))).collect()
    }
}
