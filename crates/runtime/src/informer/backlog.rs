//! The events that one handler has yet to read.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use crate::cache::Change;
use crate::{Cached, Key};

/// How far a handler may fall behind and still get every single event.
const UNMERGED: usize = 1024;

#[derive(Default)]
pub(super) struct Backlog {
    single: VecDeque<Change<Cached>>,
    /// What came later, in the order in which each key first changed.
    merged: BTreeMap<u64, Sum>,
    places: HashMap<Key, u64>,
}

/// What several changes to one key come to.
#[derive(Default)]
struct Sum {
    /// The end of the object that the handler knows.
    ended: Option<Change<Cached>>,
    /// What has become of the object that has the key now.
    present: Option<Change<Cached>>,
}

impl Backlog {
    pub(super) fn push(&mut self, mut change: Change<Cached>) {
        if self.merged.is_empty() && self.single.len() < UNMERGED {
            return self.single.push_back(change);
        }
        let key = change.new.key();
        let last = self.merged.last_key_value().map_or(0, |(place, _)| place + 1);
        let place = *self.places.entry(key.clone()).or_insert(last);
        let sum = self.merged.entry(place).or_default();
        if let Some(earlier) = sum.present.take() {
            change.old = earlier.old;
        }
        if !change.is_deletion {
            sum.present = Some(change);
        } else if change.old.is_some() {
            sum.ended = Some(change);
        } else if sum.ended.is_none() {
            self.merged.remove(&place);
            self.places.remove(&key);
        }
    }

    pub(super) fn pop(&mut self) -> Option<Change<Cached>> {
        if self.single.is_empty() {
            let (_, Sum { ended, present }) = self.merged.pop_first()?;
            self.single.extend(ended.into_iter().chain(present));
            self.places.remove(&self.single.front()?.new.key());
        }
        self.single.pop_front()
    }
}
