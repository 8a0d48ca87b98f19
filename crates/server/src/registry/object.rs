use bytes::Bytes;
use skeg_store::{Record, Revision};

/// An object as packed bytes, with its revision.
#[derive(Clone)]
pub(crate) struct Object {
    bytes: Held,
    /// 0 for an object that was never stored.
    pub(crate) revision: Revision,
}

#[derive(Clone)]
enum Held {
    Stored(Record),
    Made(Bytes),
}

impl Object {
    pub(crate) fn new(bytes: impl Into<Bytes>, revision: Revision) -> Self {
        Self { bytes: Held::Made(bytes.into()), revision }
    }

    /// The same object under another revision, as a deleted one is shown.
    pub(crate) fn at(self, revision: Revision) -> Self {
        Self { revision, ..self }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Held::Stored(record) => record.bytes(),
            Held::Made(bytes) => bytes,
        }
    }
}

impl From<Record> for Object {
    fn from(record: Record) -> Self {
        Self { revision: record.revision(), bytes: Held::Stored(record) }
    }
}
