use crate::{Key, Record, Revision, Scope};

/// Writes that happen together, under one revision, if every guard holds.
#[derive(Clone, Debug, Default)]
pub struct Transaction {
    /// Checked in order against every earlier commit, including those that are not yet durable.
    pub guards: Vec<Guard>,
    /// `None` deletes. A transaction without writes only checks its guards, and takes no revision.
    pub writes: Vec<(Key, Option<Vec<u8>>)>,
}

/// A condition on which a [`Transaction`] depends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    /// Nothing is stored under the key.
    Absent(Key),
    /// The key exists, and was last written at this revision.
    At(Key, Revision),
    /// Nothing is stored in the scope.
    Empty(Scope),
}

/// A transaction whose guards held.
pub(crate) struct Commit {
    pub revision: Revision,
    pub writes: Vec<Write>,
}

pub(crate) enum Write {
    Put(Record),
    Delete(Key),
}

impl Write {
    pub(crate) fn new(key: Key, revision: Revision, bytes: Option<&[u8]>) -> Self {
        match bytes {
            Some(bytes) => Self::Put(Record::new(key, revision, bytes)),
            None => Self::Delete(key),
        }
    }

    pub(crate) fn key(&self) -> &Key {
        match self {
            Self::Put(record) => record.key(),
            Self::Delete(key) => key,
        }
    }

    pub(crate) fn record(&self) -> Option<&Record> {
        match self {
            Self::Put(record) => Some(record),
            Self::Delete(_) => None,
        }
    }
}
