//! Finding objects by what a function makes of them.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;
use serde::de::DeserializeOwned;

use super::object::ByKey;
use super::{Cached, Change, Objects, Observer, Origin, Store};
use crate::Informer;

/// The objects of type `K` by values of type `V`. It is up to date before any handler hears of a change.
pub struct Index<K, V = String> {
    informer: Informer<K>,
    table: Arc<Table<V>>,
}

impl<K> Informer<K> {
    /// Indexes the objects by the values that `values` gives for each: an `Option`, a `Vec` or any other iterable.
    ///
    /// Each change decodes a `T`, so a struct of only the fields that it reads makes the index much cheaper.
    pub fn index<T, I>(&self, values: impl Fn(&T) -> I + Send + Sync + 'static) -> Index<K, I::Item>
    where
        T: DeserializeOwned + 'static,
        I: IntoIterator<Item: Clone + Eq + Hash + Send + Sync + 'static>,
    {
        let store = Arc::downgrade(self.cast::<T>().store());
        let values = move |object: &Cached| {
            let store = store.upgrade()?;
            let decoded = store.decode(object)?;
            // After a panic the object has no values, or the index would go on giving its last version.
            store.confined(object, || values(&decoded).into_iter().collect())
        };
        Index { informer: self.clone(), table: Table::attached(self.store(), Box::new(values)) }
    }

    /// The index called `name`, which all users of the informer share. `values` makes it if there is none yet.
    pub fn named_index<T, I>(&self, name: &str, values: impl Fn(&T) -> I + Send + Sync + 'static) -> Index<K>
    where
        T: DeserializeOwned + 'static,
        I: IntoIterator<Item = String>,
    {
        self.index_named(name).unwrap_or_else(|| {
            let made = self.index(values).table;
            let table = self.store().named_indexes.lock().entry(name.into()).or_insert(made).clone();
            Index { informer: self.clone(), table }
        })
    }

    /// The index that some user of the informer has made with [`named_index`](Self::named_index).
    pub fn index_named(&self, name: &str) -> Option<Index<K>> {
        let table = self.store().named_indexes.lock().get(name)?.clone();
        Some(Index { informer: self.clone(), table })
    }
}

impl<K, V: Clone + Eq + Hash> Index<K, V> {
    /// The objects that have `value`.
    pub fn get<Q: Eq + Hash + ?Sized>(&self, value: &Q) -> Objects<K>
    where
        V: Borrow<Q>,
    {
        let rows = self.table.rows.read();
        let objects = rows.by_value.get(value).into_iter().flatten().map(|ByKey(object, ())| object.clone());
        Objects::new(self.informer.store(), objects.collect())
    }

    /// The values that at least one object has, in no order.
    pub fn values(&self) -> Vec<V> {
        self.table.rows.read().by_value.keys().cloned().collect()
    }
}

impl<K, V> Clone for Index<K, V> {
    fn clone(&self) -> Self {
        Self { informer: self.informer.clone(), table: self.table.clone() }
    }
}

impl<K, V> fmt::Debug for Index<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Index").field(&self.informer).finish()
    }
}

/// Gives `None` for an object that does not decode, or makes the function panic.
type Values<V> = Box<dyn Fn(&Cached) -> Option<Box<[V]>> + Send + Sync>;

pub(super) struct Table<V> {
    values: Values<V>,
    rows: RwLock<Rows<V>>,
}

struct Rows<V> {
    by_value: HashMap<V, BTreeSet<ByKey>>,
    /// Saves decoding an object's old version to find where it is listed.
    by_object: BTreeSet<ByKey<Box<[V]>>>,
}

impl<V: Clone + Eq + Hash + Send + Sync + 'static> Table<V> {
    fn attached(store: &Store, values: Values<V>) -> Arc<Self> {
        let rows = RwLock::new(Rows { by_value: HashMap::default(), by_object: BTreeSet::new() });
        let table = Arc::new(Self { values, rows });
        store.attach_first(table.clone());
        table
    }
}

impl<V: Clone + Eq + Hash + Send + Sync> Observer for Table<V> {
    fn observe(&self, Change { new: object, is_deletion, .. }: Change<&Cached>, _: Origin) {
        let values = if is_deletion { None } else { (self.values)(object) };
        let Rows { by_value, by_object } = &mut *self.rows.write();
        for value in by_object.take(object.key_bytes()).into_iter().flat_map(|ByKey(_, values)| values) {
            let Some(objects) = by_value.get_mut(&value) else { continue };
            objects.remove(object.key_bytes());
            if objects.is_empty() {
                by_value.remove(&value);
            }
        }
        let Some(values) = values.filter(|values| !values.is_empty()) else { return };
        for value in &values {
            by_value.entry(value.clone()).or_default().insert(ByKey(object.clone(), ()));
        }
        by_object.insert(ByKey(object.clone(), values));
    }
}
