use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::ops::Bound::{self, Excluded, Included};
use std::ops::RangeBounds;

use itertools::{Either, Itertools};
use parking_lot::{RwLock, RwLockUpgradableReadGuard};
use skeg_core::Str;

use crate::collection::Collection;
use crate::index::{FEW, Index, MOST};
use crate::record::ByKey;
use crate::state::State;
use crate::{Key, ReadError, Record, Revision, Scope, Sieve};

/// Which part of a list is wanted. The default is all of it, as it is now.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// The revision to list at.
    pub at: Option<Revision>,
    /// The namespace and name of the last record of the page before.
    pub after: Option<(Str, Str)>,
    /// The most records to return.
    pub limit: Option<usize>,
}

/// One page of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// The revision that the page shows.
    pub revision: Revision,
    /// In key order.
    pub records: Vec<Record>,
    /// How many records of the scope follow the page, sifted but not filtered; and 0 if the filter keeps none of them.
    pub remaining: usize,
}

type Range = (Bound<Key>, Bound<Key>);

/// Builds the indexes that a list of `scope` would gain from. Reads go on meanwhile.
pub(crate) fn prepare(state: &RwLock<State>, sieves: &[Sieve], scope: &Scope) {
    let gains = |state: &State, sieve| {
        state.collections.get(&scope.collection).is_some_and(|collection| {
            collection.indexes.wants(sieve, sieves) && collection.records.range(scope.bounds()).nth(FEW).is_some()
        })
    };
    for sieve in sieves.iter().take(MOST).filter(|sieve| gains(&state.read(), sieve)) {
        let state = state.upgradable_read();
        if gains(&state, sieve) {
            let index = Index::new(sieve, &state.collections[&scope.collection].records);
            RwLockUpgradableReadGuard::upgrade(state).collection_mut(&scope.collection).indexes.add(sieve, index);
        }
    }
}

pub(crate) fn list(
    state: &State,
    sieves: &[Sieve],
    scope: &Scope,
    page: Page,
    mut keep: impl FnMut(&Record) -> bool,
) -> Result<Listing, ReadError> {
    let revision = page.at.unwrap_or(state.revision);
    state.check_readable(&scope.collection, revision)?;
    let mut listing = Listing { revision, records: Vec::new(), remaining: 0 };
    if let Some(collection) = state.collections.get(&scope.collection)
        && let Some(range) = range_after(scope, page.after)
    {
        let sets = collection.indexes.find(sieves).unwrap_or_else(|| vec![&collection.records]);
        let mut records = records_at(collection, &sets, revision, range)
            .filter(|record| scope.name.as_ref().is_none_or(|name| name == record.name()));
        listing
            .records
            .extend(records.by_ref().filter(|record| keep(record)).take(page.limit.unwrap_or(usize::MAX)).cloned());
        if let Some(passed_over) = records.position(keep) {
            listing.remaining = passed_over + 1 + records.count();
        }
    }
    Ok(listing)
}

/// The part of `scope` that follows `after`, if there is any.
fn range_after(scope: &Scope, after: Option<(Str, Str)>) -> Option<Range> {
    let (start, end) = scope.bounds();
    let Some((namespace, name)) = after else { return Some((start, end)) };
    let after = Key { collection: scope.collection.clone(), namespace, name };
    match (&start, &end) {
        (Included(first), _) if after < *first => Some((start, end)),
        (_, Included(last) | Excluded(last)) if after >= *last => None,
        _ => Some((Excluded(after), end)),
    }
}

/// The records in `range` as they were at `revision`: the live ones of `sets`, with every later change undone.
fn records_at<'a>(
    collection: &'a Collection,
    sets: &[&'a BTreeSet<ByKey>],
    revision: Revision,
    range: Range,
) -> impl Iterator<Item = &'a Record> {
    let mut earlier = BTreeMap::new();
    for event in collection.events_after(revision).filter(|event| range.contains(event.key())) {
        earlier.entry(event.key()).or_insert(event.before.as_ref());
    }
    let changed = !earlier.is_empty();
    let mut earlier = earlier.into_values().flatten().peekable();
    // With nothing to undo, counting the rest of a list touches no record.
    let live = match sets {
        [only] => Either::Left(only.range(range)),
        _ => Either::Right(sets.iter().map(|set| set.range(range.clone())).kmerge().dedup()),
    };
    let live = live.map(|entry| &entry.0);
    let mut unchanged = live.filter(move |record| !changed || record.revision() <= revision).peekable();
    iter::from_fn(move || {
        let next = unchanged.peek();
        earlier.next_if(|record| next.is_none_or(|next| record.key() < next.key())).or_else(|| unchanged.next())
    })
}
