use std::fmt;
use std::time::{SystemTime, UNIX_EPOCH};

/// A point in a store's history. Each commit gets the next one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision(pub u64);

impl Revision {
    /// Where a new store starts: the wall clock in microseconds. That is past every revision of an earlier store,
    /// so a client that outlives its server is told that its revisions have expired.
    pub(crate) fn birth() -> Self {
        let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self(elapsed.as_micros() as u64)
    }

    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
