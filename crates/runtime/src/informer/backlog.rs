//! The events that one handler has yet to read.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use crate::{Cached, Event, Key};

/// How far a handler may fall behind and still get every single event.
const UNMERGED: usize = 1024;

#[derive(Default)]
pub(super) struct Backlog {
    single: VecDeque<Event<Cached>>,
    /// What came later, in the order in which each key first changed.
    merged: BTreeMap<u64, Net>,
    places: HashMap<Key, u64>,
}

/// The sum of several events for one key.
#[derive(Default)]
struct Net {
    /// The end of the object that the handler knows.
    deleted: Option<Cached>,
    /// What the handler knows, if that object still exists.
    old: Option<Cached>,
    new: Option<Cached>,
}

impl Backlog {
    pub(super) fn push(&mut self, event: Event<Cached>) {
        if self.merged.is_empty() && self.single.len() < UNMERGED {
            return self.single.push_back(event);
        }
        let key = event.object().key();
        let last = self.merged.last_key_value().map_or(0, |(place, _)| place + 1);
        let place = *self.places.entry(key.clone()).or_insert(last);
        let net = self.merged.entry(place).or_default();
        match event {
            Event::Added(new) => net.new = Some(new),
            Event::Updated { old, new } => {
                if net.new.replace(new).is_none() {
                    net.old = Some(old);
                }
            }
            Event::Deleted(last) => {
                let was_never_announced = net.new.take().is_some() && net.old.take().is_none();
                if !was_never_announced {
                    net.deleted = Some(last);
                } else if net.deleted.is_none() {
                    self.merged.remove(&place);
                    self.places.remove(&key);
                }
            }
        }
    }

    pub(super) fn pop(&mut self) -> Option<Event<Cached>> {
        if self.single.is_empty() {
            let (_, Net { deleted, old, new }) = self.merged.pop_first()?;
            self.single.extend(deleted.map(Event::Deleted));
            self.single.extend(new.map(|new| match old {
                Some(old) => Event::Updated { old, new },
                None => Event::Added(new),
            }));
            self.places.remove(&self.single.front()?.object().key());
        }
        self.single.pop_front()
    }
}
