use std::cmp::Ordering;
use std::fmt;

use super::{Str, Value};

/// Up to this size, comparing lengths in a scan beats ordering strings in a binary search.
const SCAN_LIMIT: usize = 24;

/// Most keys differ in their first bytes, which a loop finds sooner than a call to `memcmp`.
#[inline]
fn order(a: &str, b: &str) -> Ordering {
    let difference = a.bytes().zip(b.bytes()).take(4).map(|(a, b)| a.cmp(&b)).find(|order| order.is_ne());
    difference.unwrap_or_else(|| a.cmp(b))
}

/// `a == b` for names. Most are so short that calling `memcmp` would take longer than comparing them.
#[inline]
pub fn is_same_name(a: &str, b: &str) -> bool {
    fn ends<const N: usize>(text: &str) -> Option<[&[u8; N]; 2]> {
        Some([text.as_bytes().first_chunk()?, text.as_bytes().last_chunk()?])
    }
    match a.len() {
        length if length != b.len() => false,
        4..8 => ends::<4>(a) == ends(b),
        8..=16 => ends::<8>(a) == ends(b),
        _ => a == b,
    }
}

/// The members of an object, in byte order of their keys, so that two maps can be walked side by side.
///
/// Inserting shifts later members: build a large map by collecting it.
#[derive(Clone, Default, PartialEq)]
pub struct Map(Vec<(Str, Value)>);

impl Map {
    /// A map without members.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The number of members.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no members.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    fn position(&self, key: &str) -> Option<usize> {
        if self.0.len() > SCAN_LIMIT {
            return self.search(key).ok();
        }
        self.0.iter().position(|(name, _)| is_same_name(name, key))
    }

    fn search(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(name, _)| order(name, key))
    }

    /// The member named `key`.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|index| &self.0[index].1)
    }

    /// The member named `key`, for editing.
    #[inline]
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.position(key).map(|index| &mut self.0[index].1)
    }

    /// Whether a member is named `key`.
    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// The member named `key`, which is added as null if it is missing.
    pub fn entry(&mut self, key: &str) -> &mut Value {
        let index = self.search(key).unwrap_or_else(|index| {
            self.0.insert(index, (key.into(), Value::Null));
            index
        });
        &mut self.0[index].1
    }

    /// Sets a member, and returns the value that it replaces. Adding in key order costs no search.
    pub fn insert(&mut self, key: impl Into<Str>, value: impl Into<Value>) -> Option<Value> {
        let (key, value) = (key.into(), value.into());
        let goes_last = self.0.last().is_none_or(|(last, _)| order(last, &key).is_lt());
        match if goes_last { Err(self.0.len()) } else { self.search(&key) } {
            Ok(index) => Some(std::mem::replace(&mut self.0[index].1, value)),
            Err(index) => {
                self.0.insert(index, (key, value));
                None
            }
        }
    }

    /// Takes out the member named `key`.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.position(key).map(|index| self.0.remove(index).1)
    }

    /// Keeps the members that `keep` accepts, visiting them in order.
    pub fn retain(&mut self, mut keep: impl FnMut(&Str, &mut Value) -> bool) {
        self.0.retain_mut(|(key, value)| keep(key, value));
    }

    /// The members in order.
    #[inline]
    pub fn as_slice(&self) -> &[(Str, Value)] {
        &self.0
    }

    /// The members in order.
    #[inline]
    pub fn iter(&self) -> std::slice::Iter<'_, (Str, Value)> {
        self.0.iter()
    }

    /// The members in order, with their values open to editing.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Str, &mut Value)> {
        self.0.iter_mut().map(|(key, value)| (&*key, value))
    }

    /// The keys in order.
    pub fn keys(&self) -> impl Iterator<Item = &Str> {
        self.0.iter().map(|(key, _)| key)
    }

    /// The values in the order of their keys.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|(_, value)| value)
    }

    /// Orders `members`. Where a key repeats, `merge` gets the key, the value so far and the later one.
    pub fn merging(mut members: Vec<(Str, Value)>, mut merge: impl FnMut(&Str, &mut Value, Value)) -> Self {
        if !members.is_sorted_by(|a, b| order(&a.0, &b.0).is_lt()) {
            members.sort_by(|a, b| order(&a.0, &b.0));
            members.dedup_by(|later, kept| {
                let repeats = later.0 == kept.0;
                if repeats {
                    merge(&kept.0, &mut kept.1, std::mem::take(&mut later.1));
                }
                repeats
            });
        }
        Self(members)
    }
}

/// Where a key repeats, the last value wins.
impl From<Vec<(Str, Value)>> for Map {
    fn from(members: Vec<(Str, Value)>) -> Self {
        Self::merging(members, |_, kept, later| *kept = later)
    }
}

impl<K: Into<Str>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        members.into_iter().map(|(key, value)| (key.into(), value.into())).collect::<Vec<_>>().into()
    }
}

impl<K: Into<Str>, V: Into<Value>> Extend<(K, V)> for Map {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, members: I) {
        self.0.extend(members.into_iter().map(|(key, value)| (key.into(), value.into())));
        *self = std::mem::take(&mut self.0).into();
    }
}

impl IntoIterator for Map {
    type Item = (Str, Value);
    type IntoIter = std::vec::IntoIter<(Str, Value)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Map {
    type Item = &'a (Str, Value);
    type IntoIter = std::slice::Iter<'a, (Str, Value)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.0.iter().map(|(key, value)| (key, value))).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn behaves_as_an_ordered_map_on_both_sides_of_the_scan_limit() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut map, mut model) = (Map::new(), BTreeMap::new());
        for step in 0..2000 {
            let key = Str::from(random.u8(..60).to_string());
            if random.u8(..3) == 0 {
                assert_eq!(map.remove(&key), model.remove(&key));
            } else {
                assert_eq!(map.insert(key.clone(), step), model.insert(key, Value::Int(step)));
            }
        }
        assert_eq!(map.as_slice(), Vec::from_iter(model));
    }

    #[test]
    fn names_that_differ_in_any_one_byte_are_told_apart() {
        for (length, at) in (1..20).flat_map(|length| (0..length).map(move |at| (length, at))) {
            let (name, mut other) = ("a".repeat(length), "a".repeat(length));
            assert!(is_same_name(&name, &other) && !is_same_name(&name, &other[1..]));
            other.replace_range(at..=at, "b");
            assert!(!is_same_name(&name, &other), "{other}");
        }
    }

    #[test]
    fn the_last_of_a_repeated_key_wins() {
        let map: Map = [("b", 1), ("a", 2), ("b", 3), ("b", 4)].into_iter().collect();
        assert_eq!(Value::Map(map), crate::value!({"a": 2, "b": 4}));
    }
}
