use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;

/// Shared values that are made on first use. When there are too many, those that nobody holds are forgotten.
///
/// Only a randomly seeded digest of each key is kept, so that a key may be any tuple of borrowed text.
pub(crate) struct Roster<T> {
    limit: usize,
    entries: RwLock<Entries<T>>,
}

struct Entries<T> {
    by_digest: HashMap<u64, Arc<T>>,
    /// How many were in use when the rest were last forgotten.
    kept: usize,
}

impl<T> Roster<T> {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, entries: RwLock::new(Entries { by_digest: HashMap::default(), kept: 0 }) }
    }

    pub(crate) fn get(&self, key: impl Hash) -> Option<Arc<T>> {
        let Entries { by_digest, .. } = &*self.entries.read();
        by_digest.get(&by_digest.hasher().hash_one(key)).cloned()
    }

    pub(crate) fn get_or_add(&self, key: impl Hash, make: impl FnOnce() -> T) -> Arc<T> {
        self.get(&key).unwrap_or_else(|| {
            let Entries { by_digest, kept } = &mut *self.entries.write();
            if by_digest.len() >= *kept + self.limit {
                by_digest.retain(|_, value| Arc::strong_count(value) > 1);
                *kept = by_digest.len();
            }
            by_digest.entry(by_digest.hasher().hash_one(key)).or_insert_with(|| Arc::new(make())).clone()
        })
    }

    pub(crate) fn all(&self) -> Vec<Arc<T>> {
        self.entries.read().by_digest.values().cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_values_in_use_outlast_the_limit() {
        let roster = Roster::new(10);
        let held = roster.get_or_add("held", || 0);
        for key in 1..1000 {
            roster.get_or_add(key, || key);
            assert!(roster.all().len() <= 11);
        }
        assert!(Arc::ptr_eq(&held, &roster.get_or_add("held", || 1)));
    }
}
