use std::collections::{BTreeSet, HashMap, VecDeque};
use std::mem;
use std::time::{Duration, Instant};

use skeg_core::Str;

use crate::collection::Collection;
use crate::transaction::{Commit, Write};
use crate::watch::{Span, Wakeups};
use crate::{Event, Guard, Key, ReadError, Record, Revision, Scope};

/// How much history a store keeps. The limits are applied at each write, so an idle store runs no timer.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The memory that replaced and deleted records may hold.
    pub log_bytes: usize,
    /// How long a change is remembered.
    pub log_age: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { log_bytes: 32 << 20, log_age: Duration::from_secs(5 * 60) }
    }
}

/// Everything that is durable, and so may be read.
pub(crate) struct State {
    pub revision: Revision,
    pub collections: HashMap<Str, Collection>,
    /// What the live records weigh.
    pub live_bytes: usize,
    birth: Revision,
    limits: Limits,
    /// When and in which collection each logged event happened, oldest first.
    history: VecDeque<(Instant, Revision, Str)>,
    /// Every change after this is in `history`. Absent until there has been one.
    forgotten: Option<Revision>,
    history_bytes: usize,
}

impl State {
    pub(crate) fn new(birth: Revision, limits: Limits) -> Self {
        let (collections, history) = Default::default();
        Self { revision: birth, collections, live_bytes: 0, birth, limits, history, forgotten: None, history_bytes: 0 }
    }

    pub(crate) fn fork(&self) -> Self {
        let mut fork = Self::new(self.revision, self.limits);
        for record in self.collections.values().flat_map(|collection| &collection.records) {
            fork.write(&Write::Put(record.0.clone()));
        }
        fork
    }

    pub(crate) fn get(&self, key: &Key) -> Option<&Record> {
        self.collections.get(&key.collection)?.get(key)
    }

    pub(crate) fn records<'a>(&'a self, scope: &'a Scope) -> impl Iterator<Item = &'a Record> {
        let collection = self.collections.get(&scope.collection).into_iter();
        let near = collection.flat_map(|collection| collection.records.range::<Key, _>(scope.bounds()));
        near.map(|entry| &entry.0).filter(|record| scope.contains(record.key()))
    }

    pub(crate) fn holds(&self, guard: &Guard) -> bool {
        match guard {
            Guard::Absent(key) => self.get(key).is_none(),
            Guard::At(key, revision) => self.get(key).is_some_and(|record| record.revision() == *revision),
            Guard::Empty(scope) => self.records(scope).next().is_none(),
        }
    }

    pub(crate) fn last_change(&self, collection: &str) -> Revision {
        self.collections.get(collection).map_or(self.birth, Collection::last_change)
    }

    /// Whether every change to `collection` since `revision` is known.
    pub(crate) fn check_readable(&self, collection: &str, revision: Revision) -> Result<(), ReadError> {
        let oldest = self.collections.get(collection).map_or(self.birth, |collection| collection.floor);
        if revision < oldest {
            Err(ReadError::Expired { oldest })
        } else if revision > self.revision {
            Err(ReadError::TooNew { current: self.revision })
        } else {
            Ok(())
        }
    }

    /// The changes to all collections since `after`, in order within each.
    pub(crate) fn changes(&self, after: Revision) -> Result<Vec<Event>, ReadError> {
        let oldest = self.forgotten.unwrap_or(self.revision);
        if after < oldest {
            return Err(ReadError::Expired { oldest });
        }
        let recent = self.history.iter().rev().take_while(|(_, revision, _)| *revision > after);
        let touched = BTreeSet::from_iter(recent.map(|(.., name)| name));
        Ok(touched.into_iter().flat_map(|name| self.collections[name].events_after(after)).cloned().collect())
    }

    pub(crate) fn collection_mut(&mut self, name: &Str) -> &mut Collection {
        self.collections.entry(name.clone()).or_insert_with(|| Collection::new(self.birth))
    }

    /// Makes `commits` visible. The log is trimmed first, so that no batch, however large, outruns its watchers.
    pub(crate) fn apply(&mut self, commits: &[Commit]) -> Wakeups {
        let now = Instant::now();
        self.forgotten.get_or_insert(self.revision);
        self.trim(now);
        let mut wakeups = Wakeups::default();
        for Commit { revision, writes } in commits {
            self.revision = *revision;
            for write in writes {
                let event = Event { revision: *revision, before: self.write(write), after: write.record().cloned() };
                if event.before.is_some() || event.after.is_some() {
                    self.remember(event, now, &mut wakeups);
                }
            }
        }
        wakeups
    }

    /// Starts over from `objects`. Every earlier revision expires, and so does every watcher.
    pub(crate) fn reset(&mut self, revision: Revision, objects: &[Write]) -> Wakeups {
        let (earlier, mut wakeups) = (mem::replace(self, Self::new(revision, self.limits)), Wakeups::default());
        for (name, Collection { subscribers, .. }) in earlier.collections {
            subscribers.mark_all(Span { after: earlier.revision, through: revision }, &mut wakeups);
            self.collection_mut(&name).subscribers = subscribers;
        }
        objects.iter().for_each(|object| drop(self.write(object)));
        wakeups
    }

    /// Changes one object without logging it, and returns what it was.
    pub(crate) fn write(&mut self, write: &Write) -> Option<Record> {
        let before = self.collection_mut(&write.key().collection).write(write);
        self.live_bytes += write.record().map_or(0, Record::weight);
        self.live_bytes -= before.as_ref().map_or(0, Record::weight);
        before
    }

    fn remember(&mut self, event: Event, now: Instant, wakeups: &mut Wakeups) {
        self.history_bytes += event.weight();
        self.history.push_back((now, event.revision, event.key().collection.clone()));
        let collection = self.collection_mut(&event.key().collection);
        collection.subscribers.mark(&event, wakeups);
        collection.log.push_back(event);
    }

    fn trim(&mut self, now: Instant) {
        let Limits { log_bytes, log_age } = self.limits;
        while let Some((_, revision, name)) =
            self.history.pop_front_if(|(at, ..)| self.history_bytes > log_bytes || now - *at >= log_age)
        {
            self.forgotten = Some(revision);
            let collection = self.collection_mut(&name);
            if let Some(event) = collection.log.pop_front() {
                collection.floor = event.revision;
                if collection.log.is_empty() {
                    collection.log.shrink_to_fit();
                }
                self.history_bytes -= event.weight();
            }
        }
    }
}
