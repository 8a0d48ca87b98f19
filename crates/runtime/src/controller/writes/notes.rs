//! What is known of the writes that a cache may not have yet. Nothing here waits or locks.
//!
//! A key with an empty name is a scope: all of its namespace, or with none, everything.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use skeg_core::Str;

use super::reply::Outcome;
use crate::{Cached, Informer, Key};

const FIRST_SWEEP: usize = 64;

#[derive(Default)]
pub(super) struct Notes {
    /// The revisions that the cache is sure to be sent.
    coming: BTreeMap<Key, u64>,
    /// The writes for which there is no such revision.
    doubts: BTreeMap<Key, Doubt>,
    /// By the scope that was listed.
    censuses: HashMap<Key, Census>,
    /// The digest of what was last applied to an object, and the revision that it then had.
    pub(super) applied: HashMap<Key, (u64, u64)>,
    /// Orders doubts and the lists that settle them.
    pub(super) clock: u64,
    size_after_sweep: usize,
}

struct Doubt {
    /// The times of the first and the last write.
    raised: (u64, u64),
    /// How the cache can show that it has the write, so that the server need not be asked.
    proof: Option<Proof>,
}

enum Proof {
    Reaching(u64),
    /// Being without the object, after having had it at `revision`.
    Losing {
        uid: Str,
        revision: u64,
    },
}

/// What a live list has found. No event may ever bring the cache to its revision, so it is not waited for.
pub(super) struct Census {
    pub(super) revision: u64,
    pub(super) present: HashSet<Key>,
}

impl Notes {
    pub(super) fn add(&mut self, cache: &Informer<()>, key: &Key, outcome: &Outcome) {
        // With a selector a write may cause no event, and an object may leave the cache without being deleted.
        let selection = cache.selection();
        let is_whole = selection.label_selector().is_empty() && selection.field_selector().is_empty();
        match outcome {
            Outcome::Refused => {}
            Outcome::Stored(revision) if is_whole => self.expect(key.clone(), *revision),
            Outcome::Stored(revision) => self.doubt(cache, key, Some(Proof::Reaching(*revision))),
            Outcome::Ended { uid, revision } if is_whole => {
                self.doubt(cache, key, Some(Proof::Losing { uid: uid.clone(), revision: *revision }));
            }
            Outcome::Ended { .. } | Outcome::Unknown => self.doubt(cache, key, None),
        }
        if self.size() >= FIRST_SWEEP.max(self.size_after_sweep * 2) {
            self.sweep(cache);
        }
    }

    pub(super) fn expect(&mut self, key: Key, revision: u64) {
        let known = self.coming.entry(key).or_default();
        *known = revision.max(*known);
    }

    fn doubt(&mut self, cache: &Informer<()>, key: &Key, proof: Option<Proof>) {
        let earlier = self.doubts.remove(key).filter(|earlier| !earlier.is_moot(cache, key));
        self.clock += 1;
        let raised = (earlier.as_ref().map_or(self.clock, |earlier| earlier.raised.0), self.clock);
        let proof = match (earlier.map(|earlier| earlier.proof), proof) {
            (None, proof) => proof,
            (Some(Some(Proof::Reaching(one))), Some(Proof::Reaching(other))) => Some(Proof::Reaching(one.max(other))),
            _ => None,
        };
        self.doubts.insert(key.clone(), Doubt { raised, proof });
    }

    pub(super) fn doubt_count(&self) -> usize {
        self.doubts.len()
    }

    /// The keys in or around `scope` that the server must be asked about, of those in doubt by the time `until`.
    pub(super) fn doubtful(&mut self, cache: &Informer<()>, scope: &Key, until: u64) -> Vec<Key> {
        if self.doubts.is_empty() {
            return Vec::new();
        }
        let around = self.doubts.get_key_value(&namespace_of(scope)).filter(|(key, _)| *key != scope);
        let doubts = around.into_iter().chain(within(&self.doubts, scope)).filter(|(_, doubt)| doubt.raised.0 <= until);
        let mut keys = Vec::from_iter(doubts.map(|(key, _)| key.clone()));
        keys.retain(|key| self.doubts.extract_if(key..=key, |key, doubt| doubt.is_moot(cache, key)).count() == 0);
        keys
    }

    /// Takes in a list of `scope` that was asked for at the time `began`.
    pub(super) fn settle(&mut self, scope: Key, began: u64, census: Census) {
        let settled = within(&self.doubts, &scope).filter(|(_, doubt)| doubt.raised.1 <= began);
        for key in Vec::from_iter(settled.map(|(key, _)| key.clone())) {
            self.doubts.remove(&key);
        }
        self.censuses.insert(scope, census);
    }

    /// The revisions in `scope` that the cache has yet to reach.
    pub(super) fn awaited(&mut self, cache: &Informer<()>, scope: &Key) -> Vec<(Key, u64)> {
        let mut awaited = Vec::from_iter(within(&self.coming, scope).map(|(key, revision)| (key.clone(), *revision)));
        awaited.retain(|(key, revision)| !has_reached(cache, key, *revision) || self.coming.remove(key).is_none());
        awaited
    }

    pub(super) fn may_hide(&self) -> bool {
        !self.censuses.is_empty()
    }

    /// Whether a later list has shown the object to be gone, or no longer selected.
    pub(super) fn hides(&self, object: &Cached) -> bool {
        let key = object.key();
        let mut censuses = [&key, &namespace_of(&key)].map(|scope| self.censuses.get(scope)).into_iter().flatten();
        censuses.any(|census| object.revision() <= Some(census.revision) && !census.present.contains(&key))
    }

    fn size(&self) -> usize {
        self.coming.len() + self.doubts.len() + self.censuses.len() + self.applied.len()
    }

    /// Forgets what no read has come to clear away.
    fn sweep(&mut self, cache: &Informer<()>) {
        let lister = cache.lister();
        self.coming.retain(|key, revision| !has_reached(cache, key, *revision));
        self.doubts.retain(|key, doubt| !doubt.is_moot(cache, key));
        self.censuses.retain(|scope, census| !has_reached(cache, scope, census.revision));
        self.applied.retain(|key, (_, at)| !has_reached(cache, key, *at) || lister.cached(key).is_some());
        self.size_after_sweep = self.size();
    }
}

impl Doubt {
    fn is_moot(&self, cache: &Informer<()>, key: &Key) -> bool {
        match &self.proof {
            Some(Proof::Reaching(revision)) => has_reached(cache, key, *revision),
            Some(Proof::Losing { uid, revision }) => {
                has_reached(cache, key, *revision) && cache.lister().cached(key).is_none_or(|it| it.uid() != uid)
            }
            None => cache.version(key.namespace()).is_none(),
        }
    }
}

/// A namespace that is not watched has nothing to wait for.
fn has_reached(cache: &Informer<()>, key: &Key, revision: u64) -> bool {
    cache.version(key.namespace()).is_none_or(|version| version >= revision)
}

pub(super) fn namespace_of(key: &Key) -> Key {
    Key::new(key.namespace(), "")
}

fn within<'a, V>(map: &'a BTreeMap<Key, V>, scope: &'a Key) -> impl Iterator<Item = (&'a Key, &'a V)> {
    map.range(scope..).take_while(move |(key, _)| match scope.name() {
        "" => scope.namespace().is_none_or(|namespace| key.namespace() == Some(namespace)),
        _ => *key == scope,
    })
}
