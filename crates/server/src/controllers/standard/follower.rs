//! Which task each change calls for.

use std::collections::{BTreeSet, HashMap, HashSet};

use skeg_codec::{Layout, Packed};
use skeg_core::selector::LabelSelector;
use skeg_core::{Str, Value};
use skeg_queue::Queue;
use skeg_store::{Key, Page, Record, Revision, Scope};

use super::aggregation::selectors;
use super::{NEW_REFERENCE_DELAY, Task};
use crate::cluster::Cluster;
use crate::registry::{CLUSTER_ROLES, DEFINITIONS, Known, NAMESPACES, SERVICE_ACCOUNTS};
use crate::write::{FOREGROUND, ORPHAN};

#[derive(Default)]
pub(super) struct Follower {
    /// Absent until the store has been scanned.
    revision: Option<Revision>,
    /// By uid, for each owner that something refers to.
    owners: HashMap<Str, Owner>,
    /// Objects with an owner of a kind that is not served.
    pub(super) unresolved: HashSet<Key>,
    /// By uid, the objects whose deletion waits for their dependents.
    waiting: HashMap<Str, Key>,
    terminating_namespaces: HashSet<Str>,
    aggregating_roles: HashMap<Str, Vec<LabelSelector>>,
}

#[derive(Default)]
struct Owner {
    dependents: BTreeSet<Key>,
    /// How many of them hold up a foreground deletion.
    blockers: usize,
    /// Remembered because the owner's kind may go right after it.
    is_gone: bool,
}

/// Every kind packs its metadata alike.
fn metadata(record: &Record) -> Packed<'_> {
    Packed::new(record.bytes(), Layout::Custom).metadata_only()
}

fn member(record: Option<&Record>, path: &str) -> Value {
    record.and_then(|record| metadata(record).member(path)).unwrap_or_default()
}

impl Follower {
    pub(super) fn revision(&self) -> Revision {
        self.revision.unwrap_or_default()
    }

    pub(super) fn dependents(&self, uid: &str) -> Vec<Key> {
        self.owners.get(uid).into_iter().flat_map(|owner| owner.dependents.iter().cloned()).collect()
    }

    pub(super) fn is_blocked(&self, uid: &str) -> bool {
        self.owners.get(uid).is_some_and(|owner| owner.blockers > 0)
    }

    pub(super) fn is_gone(&self, uid: &str) -> bool {
        self.owners.get(uid).is_some_and(|owner| owner.is_gone)
    }

    pub(super) fn catch_up(&mut self, cluster: &Cluster, queue: &Queue<Task>) {
        loop {
            match self.revision.and_then(|revision| cluster.store.changes(revision).ok()) {
                Some((events, revision)) => {
                    events
                        .iter()
                        .for_each(|event| self.observe(cluster, queue, event.before.as_ref(), event.after.as_ref()));
                    self.revision = Some(revision);
                    return;
                }
                None => self.scan(cluster, queue),
            }
        }
    }

    /// Starts over from all objects as they are at one revision.
    fn scan(&mut self, cluster: &Cluster, queue: &Queue<Task>) {
        *self = Self::default();
        let revision = cluster.store.revision();
        for name in cluster.store.collections() {
            let page = Page { at: Some(revision), ..Page::default() };
            let Ok(listing) = cluster.store.list(&Scope::all(&name), page, |_| true) else { return };
            listing.records.iter().for_each(|record| self.observe(cluster, queue, None, Some(record)));
        }
        self.revision = Some(revision);
    }

    fn observe(&mut self, cluster: &Cluster, queue: &Queue<Task>, before: Option<&Record>, after: Option<&Record>) {
        let Some(key) = after.or(before).map(Record::key) else { return };
        let is_terminating = !member(after, "metadata.deletionTimestamp").is_null();
        self.follow_references(queue, key, before, after);
        if is_terminating || after.is_none() {
            self.follow_deletion(queue, key, member(after.or(before), "metadata.uid").text(), after);
        }
        if self.terminating_namespaces.contains(&key.namespace) {
            queue.add(Task::EmptyNamespace(key.namespace.clone()));
        }

        let is = |kind| Known::holds(kind, key);
        if is(NAMESPACES) && is_terminating {
            self.terminating_namespaces.insert(key.name.clone());
            queue.add(Task::EmptyNamespace(key.name.clone()));
        } else if is(NAMESPACES) {
            self.terminating_namespaces.remove(&key.name);
            queue.add(Task::DefaultAccount(key.name.clone()));
        } else if is(SERVICE_ACCOUNTS) && key.name == "default" && after.is_none() {
            queue.add(Task::DefaultAccount(key.namespace.clone()));
        } else if is(DEFINITIONS) {
            queue.add(Task::ResolveKinds);
        } else if is(CLUSTER_ROLES) {
            self.follow_role(cluster, queue, key, before, after);
        }
    }

    fn follow_references(&mut self, queue: &Queue<Task>, key: &Key, before: Option<&Record>, after: Option<&Record>) {
        let [old, new] = [before, after].map(|record| member(record, "metadata.ownerReferences"));
        if old == new {
            return;
        }
        for reference in new.items() {
            let owner = self.owners.entry(reference["uid"].text().into()).or_default();
            owner.dependents.insert(key.clone());
            owner.blockers += usize::from(reference["blockOwnerDeletion"].is_true());
            queue.add_after(Task::Collect(key.clone()), NEW_REFERENCE_DELAY);
        }
        let kept = HashSet::<_>::from_iter(new.items().iter().map(|reference| reference["uid"].text()));
        for reference in old.items() {
            let uid = reference["uid"].text();
            let Some(owner) = self.owners.get_mut(uid) else { continue };
            owner.blockers -= usize::from(reference["blockOwnerDeletion"].is_true());
            if !kept.contains(uid) {
                owner.dependents.remove(key);
            }
            if let Some(waiting) = self.waiting.get(uid).filter(|_| owner.blockers == 0) {
                queue.add(Task::Collect(waiting.clone()));
            }
            if owner.dependents.is_empty() {
                self.owners.remove(uid);
            }
        }
    }

    fn follow_deletion(&mut self, queue: &Queue<Task>, key: &Key, uid: &str, after: Option<&Record>) {
        let finalizers = member(after, "metadata.finalizers");
        let has = |wanted: &str| finalizers.items().iter().any(|finalizer| finalizer == wanted);
        if has(ORPHAN) || has(FOREGROUND) {
            queue.add(Task::Collect(key.clone()));
        }
        let has_begun_waiting = has(FOREGROUND) && self.waiting.insert(uid.into(), key.clone()).is_none();
        if !has(FOREGROUND) {
            self.waiting.remove(uid);
        }
        if after.is_none() {
            self.unresolved.remove(key);
        }
        if let Some(owner) = self.owners.get_mut(uid).filter(|_| has_begun_waiting || after.is_none()) {
            owner.is_gone = after.is_none();
            owner.dependents.iter().for_each(|dependent| queue.add(Task::Collect(dependent.clone())));
        }
    }

    fn follow_role(
        &mut self,
        cluster: &Cluster,
        queue: &Queue<Task>,
        key: &Key,
        before: Option<&Record>,
        after: Option<&Record>,
    ) {
        let rule = after
            .and_then(|record| cluster.registry.known(CLUSTER_ROLES).peek(record.bytes()).member("aggregationRule"));
        match rule {
            Some(rule) => self.aggregating_roles.insert(key.name.clone(), selectors(&rule)),
            None => self.aggregating_roles.remove(&key.name),
        };
        let selects = |selector: &LabelSelector| {
            before.into_iter().chain(after).any(|record| selector.matches(|label| metadata(record).label(label)))
        };
        for (name, selectors) in &self.aggregating_roles {
            if *name == key.name || selectors.iter().any(selects) {
                queue.add(Task::AggregateRole(name.clone()));
            }
        }
    }
}
