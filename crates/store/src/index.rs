//! Records by tag, so that a list with a selector looks only at those that it may select.
//!
//! The first list that needs an index builds it. It goes once keeping it unused has cost as much as building it.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};

use skeg_core::Str;

use crate::record::ByKey;
use crate::{Record, Sieve, Tagger};

/// A list that has no more records than this to look at needs no index.
pub(crate) const FEW: usize = 200;
/// Each index of a collection adds to the cost of its writes.
pub(crate) const MOST: usize = 16;

/// The indexes of one collection, by the name of their sieve.
#[derive(Default)]
pub(crate) struct Indexes(HashMap<Str, Index>);

pub(crate) struct Index {
    tagger: Tagger,
    by_tag: HashMap<u64, BTreeSet<ByKey>>,
    writes_since_use: AtomicUsize,
}

impl Indexes {
    /// Whether `sieve`, which is one of `all`, may get an index, and those that there are leave many records.
    pub(crate) fn wants(&self, sieve: &Sieve, all: &[Sieve]) -> bool {
        self.0.len() < MOST && !self.0.contains_key(&sieve.name) && self.find(all).is_none_or(|sets| size(&sets) > FEW)
    }

    pub(crate) fn add(&mut self, sieve: &Sieve, index: Index) {
        self.0.insert(sieve.name.clone(), index);
    }

    /// The records that pass the finest of `sieves` that has an index, as one set for each tag.
    pub(crate) fn find(&self, sieves: &[Sieve]) -> Option<Vec<&BTreeSet<ByKey>>> {
        let passing = sieves.iter().filter_map(|sieve| {
            let index = self.0.get(&sieve.name)?;
            Some((index, Vec::from_iter(sieve.wanted.iter().filter_map(|tag| index.by_tag.get(tag)))))
        });
        let (finest, sets) = passing.min_by_key(|(_, sets)| size(sets))?;
        finest.writes_since_use.store(0, Ordering::Relaxed);
        Some(sets)
    }

    /// Follows a change to one of the collection's `count` records.
    pub(crate) fn write(&mut self, before: Option<&Record>, after: Option<&Record>, count: usize) {
        self.0.retain(|_, index| {
            index.write(before, after);
            index.writes_since_use.fetch_add(1, Ordering::Relaxed) < count
        });
    }
}

impl Index {
    pub(crate) fn new(sieve: &Sieve, records: &BTreeSet<ByKey>) -> Self {
        let mut by_tag: HashMap<u64, Vec<ByKey>> = HashMap::new();
        for ByKey(record) in records {
            for tag in tags(&sieve.tagger, Some(record)) {
                by_tag.entry(tag).or_default().push(ByKey(record.clone()));
            }
        }
        let by_tag = by_tag.into_iter().map(|(tag, records)| (tag, BTreeSet::from_iter(records))).collect();
        Self { tagger: sieve.tagger.clone(), by_tag, writes_since_use: AtomicUsize::new(0) }
    }

    fn write(&mut self, before: Option<&Record>, after: Option<&Record>) {
        let now = tags(&self.tagger, after);
        for tag in tags(&self.tagger, before).iter().filter(|tag| !now.contains(tag)) {
            if let (Some(records), Some(before)) = (self.by_tag.get_mut(tag), before)
                && records.remove(before.key())
                && records.is_empty()
            {
                self.by_tag.remove(tag);
            }
        }
        for (tag, after) in now.into_iter().zip(after.into_iter().cycle()) {
            self.by_tag.entry(tag).or_default().replace(ByKey(after.clone()));
        }
    }
}

fn size(sets: &[&BTreeSet<ByKey>]) -> usize {
    sets.iter().map(|set| set.len()).sum()
}

fn tags(tagger: &Tagger, record: Option<&Record>) -> Vec<u64> {
    let mut tags = Vec::new();
    record.into_iter().for_each(|record| tagger(record, &mut tags));
    tags
}
