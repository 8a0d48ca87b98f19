//! A watch is ordered, gapless, free of duplicates and resumable, and it gets to the end.

use std::collections::{BTreeMap, BTreeSet};

use super::Violation;
use crate::history::{Change, Event, Expiry, History, Key, Operation, Revision, Version, Watch};

pub(super) fn check(watch: &Watch, history: &History) -> Result<(), Violation> {
    order(watch)?;
    gaps(watch, history)?;
    contents(watch, history)?;
    let last_write = history.operations.iter().filter_map(Operation::written).max();
    match watch.expiry {
        Some(expiry) => excuse(expiry, watch.position(), history),
        None if Some(watch.position()) < last_write => Err(Violation::Stalled(watch.position())),
        None => Ok(()),
    }
}

fn order(watch: &Watch) -> Result<(), Violation> {
    let mut position = watch.from.revision;
    for event in &watch.events {
        if event.revision < position || event.revision == position && event.change != Change::Bookmark {
            return Err(Violation::OutOfOrder(position, event.clone()));
        }
        position = event.revision;
    }
    Ok(())
}

/// Every change that anyone saw, within the revisions that `watch` covers, is among its events.
fn gaps(watch: &Watch, history: &History) -> Result<(), Violation> {
    let own = BTreeSet::from_iter(changes(watch));
    let known = history.versions().map(|(_, revision, _)| revision).chain(history.watches.iter().flat_map(changes));
    let covered = watch.from.revision + 1..=watch.position();
    let missed = known.filter(|revision| covered.contains(revision) && !own.contains(revision)).min();
    missed.map_or(Ok(()), |revision| Err(Violation::Gap(revision)))
}

fn changes(watch: &Watch) -> impl Iterator<Item = Revision> {
    watch.events.iter().filter(|event| event.change != Change::Bookmark).map(|event| event.revision)
}

/// Its first list and its events add up to every later list.
fn contents(watch: &Watch, history: &History) -> Result<(), Violation> {
    let mut listings = Vec::from_iter(history.operations.iter().filter_map(Operation::listing));
    listings.retain(|listing| (watch.from.revision..=watch.position()).contains(&listing.revision));
    listings.sort_by_key(|listing| listing.revision);
    let (mut objects, mut events) = (watch.from.objects.clone(), watch.events.iter().peekable());
    for listing in listings {
        while let Some(event) = events.next_if(|event| event.revision <= listing.revision) {
            apply(event, &mut objects)?;
        }
        if objects != listing.objects {
            return Err(Violation::Diverged(listing.revision));
        }
    }
    events.try_for_each(|event| apply(event, &mut objects))
}

fn apply(event: &Event, objects: &mut BTreeMap<Key, Version>) -> Result<(), Violation> {
    let version = |numbers: &[u32]| Version { revision: event.revision, numbers: numbers.into() };
    let fits = match &event.change {
        Change::Added(key, numbers) => objects.insert(*key, version(numbers)).is_none() && numbers.len() == 1,
        // A replace leaves one number, and an append adds one.
        Change::Modified(key, numbers) => objects.insert(*key, version(numbers)).is_some_and(|before| {
            numbers.split_last().is_some_and(|(_, earlier)| earlier.is_empty() || earlier == before.numbers)
        }),
        Change::Deleted(key, numbers) => objects.remove(key).is_some_and(|before| before.numbers == *numbers),
        Change::Bookmark => true,
    };
    if fits { Ok(()) } else { Err(Violation::Inconsistent(event.clone())) }
}

/// A server may lack the history from before its start. A list that began after that start is never older than it.
fn excuse(Expiry { server, at }: Expiry, revision: Revision, history: &History) -> Result<(), Violation> {
    let starts = history.restarts.iter().filter(|start| start.server == server && start.ready <= at);
    let started = starts.map(|start| start.ready).max().unwrap_or_default();
    let mut later = history.operations.iter().filter(|operation| operation.called >= started);
    if later.any(|operation| operation.listing().is_some_and(|listing| listing.revision <= revision)) {
        return Err(Violation::NotResumable(server, revision));
    }
    Ok(())
}
