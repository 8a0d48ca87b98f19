use std::collections::{BTreeSet, HashSet, VecDeque};

use crate::index::Indexes;
use crate::record::ByKey;
use crate::subscribers::Subscribers;
use crate::transaction::Write;
use crate::{Event, Key, Record, Revision};

/// The objects of one resource, with their recent changes.
pub(crate) struct Collection {
    pub records: BTreeSet<ByKey>,
    /// The same records. A search of the tree would fetch the keys of some thirty others.
    hashed: HashSet<ByKey>,
    pub indexes: Indexes,
    /// Every change after `floor`, oldest first.
    pub log: VecDeque<Event>,
    /// The last change that has left the log. Other collections never move it, so a quiet one does not expire.
    pub floor: Revision,
    pub subscribers: Subscribers,
}

impl Collection {
    pub(crate) fn new(floor: Revision) -> Self {
        let (records, hashed, indexes, log, subscribers) = Default::default();
        Self { records, hashed, indexes, log, floor, subscribers }
    }

    pub(crate) fn get(&self, key: &Key) -> Option<&Record> {
        self.hashed.get(key).map(|entry| &entry.0)
    }

    /// Changes one object, and returns what it was.
    pub(crate) fn write(&mut self, write: &Write) -> Option<Record> {
        let before = match write {
            Write::Put(record) => {
                self.hashed.replace(ByKey(record.clone()));
                self.records.replace(ByKey(record.clone()))
            }
            Write::Delete(key) => self.hashed.take(key).and_then(|_| self.records.take(key)),
        };
        let before = before.map(|entry| entry.0);
        self.indexes.write(before.as_ref(), write.record(), self.records.len());
        before
    }

    pub(crate) fn last_change(&self) -> Revision {
        self.log.back().map_or(self.floor, |event| event.revision)
    }

    pub(crate) fn events_after(&self, revision: Revision) -> impl Iterator<Item = &Event> {
        self.log.range(self.log.partition_point(|event| event.revision <= revision)..)
    }
}
