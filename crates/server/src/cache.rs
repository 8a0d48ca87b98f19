use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use bytes::Bytes;
use parking_lot::RwLock;

/// Encoded bytes within a budget. The oldest entries make room for new ones.
pub(crate) struct Cache<K> {
    budget: usize,
    entries: RwLock<Entries<K>>,
}

struct Entries<K> {
    by_key: HashMap<K, Bytes>,
    by_age: VecDeque<K>,
    size: usize,
}

impl<K: Copy + Eq + Hash> Cache<K> {
    pub(crate) fn new(budget: usize) -> Self {
        Self { budget, entries: RwLock::new(Entries { by_key: HashMap::new(), by_age: VecDeque::new(), size: 0 }) }
    }

    pub(crate) fn get(&self, key: &K) -> Option<Bytes> {
        self.entries.read().by_key.get(key).cloned()
    }

    /// Keeps `bytes`, and hands them back shared.
    pub(crate) fn insert(&self, key: K, bytes: Vec<u8>) -> Bytes {
        let bytes = Bytes::from(bytes.into_boxed_slice());
        let entries = &mut *self.entries.write();
        if let Entry::Vacant(place) = entries.by_key.entry(key) {
            place.insert(bytes.clone());
            entries.by_age.push_back(key);
            entries.size += bytes.len();
        }
        while entries.size > self.budget
            && let Some(oldest) = entries.by_age.pop_front()
        {
            entries.size -= entries.by_key.remove(&oldest).map_or(0, |evicted| evicted.len());
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entries_go_when_the_budget_is_passed() {
        let cache = Cache::new(10);
        for key in [1, 2, 2, 3] {
            cache.insert(key, vec![key; 4]);
        }
        assert_eq!([1, 2, 3].map(|key| cache.get(&key).is_some()), [false, true, true]);
    }
}
