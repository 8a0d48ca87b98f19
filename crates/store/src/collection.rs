use std::collections::{BTreeSet, VecDeque};

use crate::record::ByKey;
use crate::subscribers::Subscribers;
use crate::{Event, Revision};

/// The objects of one resource, with their recent changes.
pub(crate) struct Collection {
    pub records: BTreeSet<ByKey>,
    /// Every change after `floor`, oldest first.
    pub log: VecDeque<Event>,
    /// The last change that has left the log. Other collections never move it, so a quiet one does not expire.
    pub floor: Revision,
    pub subscribers: Subscribers,
}

impl Collection {
    pub(crate) fn new(floor: Revision) -> Self {
        Self { records: BTreeSet::new(), log: VecDeque::new(), floor, subscribers: Subscribers::default() }
    }

    pub(crate) fn last_change(&self) -> Revision {
        self.log.back().map_or(self.floor, |event| event.revision)
    }

    pub(crate) fn events_after(&self, revision: Revision) -> impl Iterator<Item = &Event> {
        self.log.range(self.log.partition_point(|event| event.revision <= revision)..)
    }
}
