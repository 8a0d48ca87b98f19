//! What clients asked and were told.
//!
//! Each object holds a list of numbers, and each write brings a number of its own. A write that removes numbers names
//! the version that it removes, which its client has read. So every write that took effect has been seen by someone.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

pub(crate) type Key = u8;
pub(crate) type Revision = u64;

/// One run. Times count from its beginning.
#[derive(Clone, Debug, Default, Serialize)]
pub struct History {
    /// Every request but watches.
    pub operations: Vec<Operation>,
    /// Every watch.
    pub watches: Vec<Watch>,
    /// Every start of a server after its first.
    pub restarts: Vec<Start>,
}

/// An object at one revision.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Version {
    /// Its `resourceVersion`.
    pub revision: Revision,
    /// The last is that of the write that made this version.
    pub numbers: Vec<u32>,
}

/// All objects at one revision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Listing {
    /// The list's `resourceVersion`.
    pub revision: Revision,
    /// Its items.
    pub objects: BTreeMap<Key, Version>,
}

/// A request, from before it was sent until after its answer was read.
#[derive(Clone, Debug, Serialize)]
pub struct Operation {
    /// Who asked.
    pub client: u32,
    /// Which server was asked.
    pub server: usize,
    /// When it began.
    pub called: Duration,
    /// When it ended.
    pub returned: Duration,
    /// What was asked.
    pub action: Action,
    /// What came back.
    pub answer: Answer,
}

/// What a client asks.
#[derive(Clone, Copy, Debug, Serialize)]
pub enum Action {
    /// A consistent read of one object.
    Get(Key),
    /// A consistent read of all.
    List,
    /// A change to one.
    Write(Key, Write),
}

/// A change to one object.
#[derive(Clone, Copy, Debug, Serialize)]
pub enum Write {
    /// Creates it with this number.
    Create(u32),
    /// Patches this number onto whatever is there. Applying it twice would show.
    Append(u32),
    /// If it is at this revision, leaves only this number.
    Replace(Revision, u32),
    /// If it is at this revision, deletes it.
    Delete(Revision),
}

/// What a client is told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Answer {
    /// The object that was read or written.
    Object(Version),
    /// A list.
    Listed(Listing),
    /// A delete succeeded.
    Deleted,
    /// 404.
    Absent,
    /// 409.
    Conflict,
    /// A timeout, a broken connection or a 5xx. A write may take effect at any later time, or never.
    Unknown,
    /// Anything else, which is never right.
    Unexpected(String),
}

/// A list, and the events that followed it over however many connections, to any server.
#[derive(Clone, Debug, Serialize)]
pub struct Watch {
    /// Where it began.
    pub from: Listing,
    /// In the order in which they came.
    pub events: Vec<Event>,
    /// How many requests it took.
    pub connections: usize,
    /// Set if it ended with 410. Otherwise it was kept up until it had the run's last write, or for long enough.
    pub expiry: Option<Expiry>,
}

impl Watch {
    /// Where it would resume.
    pub(crate) fn position(&self) -> Revision {
        self.events.last().map_or(self.from.revision, |event| event.revision)
    }
}

/// One event of a watch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Event {
    /// The `resourceVersion` of its object.
    pub revision: Revision,
    /// Its type, and the rest of its object.
    pub change: Change,
}

/// What an event says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Change {
    /// An object is new, with these numbers.
    Added(Key, Vec<u32>),
    /// An object now has these numbers.
    Modified(Key, Vec<u32>),
    /// An object is gone, and had these numbers.
    Deleted(Key, Vec<u32>),
    /// Every change so far has been sent.
    Bookmark,
}

/// A server's refusal to resume a watch.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Expiry {
    /// Which server.
    pub server: usize,
    /// When it was read.
    pub at: Duration,
}

/// A server's return after a kill.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Start {
    /// Which server.
    pub server: usize,
    /// When it was ready. No client knew its address before.
    pub ready: Duration,
}

impl Write {
    pub(crate) fn number(self) -> Option<u32> {
        match self {
            Self::Create(number) | Self::Append(number) | Self::Replace(_, number) => Some(number),
            Self::Delete(_) => None,
        }
    }
}

impl Operation {
    /// The versions that its answer shows.
    pub(crate) fn versions(&self) -> Vec<(Key, &Version)> {
        match (self.action, &self.answer) {
            (Action::Get(key) | Action::Write(key, _), Answer::Object(version)) => vec![(key, version)],
            (_, Answer::Listed(listing)) => listing.objects.iter().map(|(key, version)| (*key, version)).collect(),
            _ => Vec::new(),
        }
    }

    /// The revision that it was given, if it is a write and was given one.
    pub(crate) fn written(&self) -> Option<Revision> {
        if let (Action::Write(..), Answer::Object(version)) = (self.action, &self.answer) {
            Some(version.revision)
        } else {
            None
        }
    }

    pub(crate) fn listing(&self) -> Option<&Listing> {
        if let Answer::Listed(listing) = &self.answer { Some(listing) } else { None }
    }
}

impl History {
    /// Every version that any answer or event shows, as often as it does.
    pub(crate) fn versions(&self) -> impl Iterator<Item = (Key, Revision, &[u32])> {
        let answered = self.operations.iter().flat_map(Operation::versions);
        let answered = answered.map(|(key, version)| (key, version.revision, &version.numbers[..]));
        answered.chain(self.watches.iter().flat_map(|watch| &watch.events).filter_map(|event| match &event.change {
            Change::Added(key, numbers) | Change::Modified(key, numbers) => Some((*key, event.revision, &numbers[..])),
            Change::Deleted(..) | Change::Bookmark => None,
        }))
    }
}
