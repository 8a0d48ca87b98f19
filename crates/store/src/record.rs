use std::borrow::Borrow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Key, Revision};

/// One version of one object. Clones share its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record(Arc<Contents>);

#[derive(Debug, PartialEq, Eq)]
struct Contents {
    key: Key,
    revision: Revision,
    bytes: Box<[u8]>,
}

impl Record {
    /// Copies `bytes`, because an allocator may keep a vector's spare capacity even when asked to shrink it.
    pub(crate) fn new(key: Key, revision: Revision, bytes: &[u8]) -> Self {
        Self(Arc::new(Contents { key, revision, bytes: bytes.into() }))
    }

    /// Where the object is kept.
    pub fn key(&self) -> &Key {
        &self.0.key
    }

    /// The object's namespace, which may be empty.
    pub fn namespace(&self) -> &str {
        &self.0.key.namespace
    }

    /// The object's name.
    pub fn name(&self) -> &str {
        &self.0.key.name
    }

    /// The commit that wrote this version.
    pub fn revision(&self) -> Revision {
        self.0.revision
    }

    /// What was written.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// About how much memory the record takes.
    pub(crate) fn weight(&self) -> usize {
        size_of::<Contents>() + self.namespace().len() + self.name().len() + self.bytes().len()
    }
}

/// A record that compares by its key alone, so that a set of them needs no second copy of the keys.
pub(crate) struct ByKey(pub Record);

impl Borrow<Key> for ByKey {
    fn borrow(&self) -> &Key {
        self.0.key()
    }
}

impl Ord for ByKey {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key().cmp(other.0.key())
    }
}

impl PartialOrd for ByKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ByKey {
    fn eq(&self, other: &Self) -> bool {
        self.0.key() == other.0.key()
    }
}

impl Eq for ByKey {}

impl Hash for ByKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key().hash(state);
    }
}

/// A change to one object. At least one of `before` and `after` is present.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// The commit that made the change.
    pub revision: Revision,
    /// `None` if the object was created.
    pub before: Option<Record>,
    /// `None` if the object was deleted.
    pub after: Option<Record>,
}

impl Event {
    /// The key that changed.
    pub fn key(&self) -> &Key {
        self.after.as_ref().or(self.before.as_ref()).expect("an event has a record on one side").key()
    }

    /// About how much memory is held only because the event is remembered.
    pub(crate) fn weight(&self) -> usize {
        size_of::<Self>() + self.before.as_ref().map_or(0, Record::weight)
    }
}
