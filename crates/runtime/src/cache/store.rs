//! The objects of one informer, and whom to tell when they change.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use foldhash::{HashMap, HashSet};
use parking_lot::{Mutex, RwLock};
use serde::de::DeserializeOwned;
use skeg_client::{Error, ResourceType};
use skeg_core::Str;

use super::index::Table;
use super::object::ByKey;
use super::{Cached, Change, Event, Key, Origin};

/// Is told of each change as it is made. It may read the store, but not add an observer to it.
pub(crate) trait Observer: Send + Sync {
    fn observe(&self, change: Change<&Cached>, origin: Origin);
}

impl<F: Fn(Event<&Cached>, Origin) + Send + Sync> Observer for F {
    fn observe(&self, change: Change<&Cached>, origin: Origin) {
        self(change.into(), origin);
    }
}

pub(crate) type ErrorHandler = Arc<dyn Fn(&ResourceType, &Error) + Send + Sync>;

/// One attempt at a list. Whatever it has not marked by its end is gone from the server.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Pass(u32);

pub(crate) struct Store {
    pub(crate) resource: ResourceType,
    objects: RwLock<BTreeSet<ByKey<Pass>>>,
    passes: AtomicU32,
    /// Held from before a change until all have been told of it, so that a newcomer misses none and gets none twice.
    observers: Mutex<Vec<Weak<dyn Observer>>>,
    pub(super) named_indexes: Mutex<HashMap<Str, Arc<Table<String>>>>,
    /// The objects whose present version has been reported as undecodable.
    reported: Mutex<HashSet<Key>>,
    on_error: ErrorHandler,
}

impl Store {
    pub(crate) fn new(resource: ResourceType, on_error: ErrorHandler) -> Self {
        Self {
            resource,
            objects: RwLock::default(),
            passes: AtomicU32::default(),
            observers: Mutex::default(),
            named_indexes: Mutex::default(),
            reported: Mutex::default(),
            on_error,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.objects.read().len()
    }

    pub(super) fn get(&self, key: &Key) -> Option<Cached> {
        self.objects.read().get(key.0.as_bytes()).map(|ByKey(object, _)| object.clone())
    }

    /// The objects of one namespace or of all, in the order of their keys.
    pub(crate) fn within(&self, namespace: Option<&str>) -> Vec<Cached> {
        self.select(namespace, |_| true)
    }

    fn select(&self, namespace: Option<&str>, wanted: impl Fn(Pass) -> bool) -> Vec<Cached> {
        let prefix = namespace.map(|namespace| format!("{namespace}/")).unwrap_or_default();
        let objects = self.objects.read();
        let from = objects.range::<[u8], _>((Bound::Included(prefix.as_bytes()), Bound::Unbounded));
        let within = from.take_while(|ByKey(object, _)| object.key_bytes().starts_with(prefix.as_bytes()));
        within.filter(|ByKey(_, pass)| wanted(*pass)).map(|ByKey(object, _)| object.clone()).collect()
    }

    pub(crate) fn begin_pass(&self) -> Pass {
        Pass(self.passes.fetch_add(1, Ordering::Relaxed).wrapping_add(1))
    }

    /// Adds or replaces an object. A relist does this in place, and so never holds two copies of the cache.
    pub(crate) fn put(&self, new: &Cached, pass: Pass, origin: Origin) {
        let mut observers = self.observers.lock();
        let mut objects = self.objects.write();
        let old = objects.replace(ByKey(new.clone(), pass)).map(|ByKey(old, _)| old);
        if let Some(old) = old.as_ref().filter(|old| old.is_same(new)) {
            // Indexes and handlers share the old bytes.
            objects.replace(ByKey(old.clone(), pass));
            return;
        }
        drop(objects);
        let (old, replaced) = (old.as_ref(), old.as_ref().filter(|old| old.uid() != new.uid()));
        if let Some(last) = replaced {
            self.announce(&mut observers, Change { old, new: last, is_deletion: true }, origin);
        }
        self.announce(&mut observers, Change::to(new, old.filter(|_| replaced.is_none())), origin);
    }

    /// Removes the object whose final state is `last`.
    pub(crate) fn remove(&self, last: &Cached) {
        let mut observers = self.observers.lock();
        let Some(ByKey(old, _)) = self.objects.write().take(last.key_bytes()) else { return };
        self.announce(&mut observers, Change { old: Some(&old), new: last, is_deletion: true }, Origin::Change);
    }

    /// Removes the objects of one namespace, or of all, that `pass` has not marked.
    pub(crate) fn sweep(&self, namespace: Option<&str>, pass: Pass) {
        self.select(namespace, |marked| marked != pass).iter().for_each(|object| self.remove(object));
    }

    /// Tells `observer` of every object, and from then on of every change, for as long as it exists.
    pub(crate) fn attach(&self, observer: Arc<dyn Observer>) {
        self.attach_at(observer, Vec::len);
    }

    /// Like [`attach`](Self::attach), but ahead of the others, which may read what this one keeps.
    pub(super) fn attach_first(&self, observer: Arc<dyn Observer>) {
        self.attach_at(observer, |_| 0);
    }

    fn attach_at(&self, observer: Arc<dyn Observer>, place: fn(&Vec<Weak<dyn Observer>>) -> usize) {
        let mut observers = self.observers.lock();
        for object in self.within(None) {
            self.tell(&*observer, Change::to(&object, None), Origin::Initial);
        }
        observers.retain(|observer| observer.strong_count() > 0);
        let place = place(&observers);
        observers.insert(place, Arc::downgrade(&observer));
    }

    /// Tells `observer` of every object again, as an update that changes nothing.
    pub(crate) fn resync(&self, observer: &dyn Observer) {
        let _unchanging = self.observers.lock();
        for object in &self.within(None) {
            self.tell(observer, Change::to(object, Some(object)), Origin::Initial);
        }
    }

    fn announce(&self, observers: &mut Vec<Weak<dyn Observer>>, change: Change<&Cached>, origin: Origin) {
        let mut reported = self.reported.lock();
        if !reported.is_empty() {
            reported.remove(&change.new.key());
        }
        drop(reported);
        observers.retain(|observer| observer.upgrade().inspect(|it| self.tell(&**it, change, origin)).is_some());
    }

    fn tell(&self, observer: &dyn Observer, change: Change<&Cached>, origin: Origin) {
        self.confined(change.new, || observer.observe(change, origin));
    }

    /// One user's panic must not stop the cache that others share.
    pub(super) fn confined<T>(&self, object: &Cached, call: impl FnOnce() -> T) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(call));
        outcome
            .map_err(|_| tracing::error!(resource = %self.resource, ?object, "an observer or an index panicked"))
            .ok()
    }

    /// Decodes an object, or reports why that fails: once, however often it is read while it stays as it is.
    pub(crate) fn decode<T: DeserializeOwned>(&self, object: &Cached) -> Option<T> {
        object.decode().inspect_err(|error| self.report_undecodable(object, error)).ok()
    }

    pub(super) fn report_undecodable(&self, object: &Cached, error: &Error) {
        let (key, mut reported) = (object.key(), self.reported.lock());
        let is_current = self.get(&key).is_some_and(|current| current.is_same(object));
        if !is_current || reported.insert(key) {
            drop(reported);
            self.report(error);
        }
    }

    pub(crate) fn report(&self, error: &Error) {
        (self.on_error)(&self.resource, error);
    }
}
