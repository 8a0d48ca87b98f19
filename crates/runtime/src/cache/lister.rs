//! Reading a cache.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::{fmt, vec};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use skeg_client::{Error, Result};
use skeg_core::Str;
use skeg_core::selector::LabelSelector;

use super::{Cached, Key, Store};
use crate::Informer;

/// Reads an informer's cache, and keeps the informer running. Each read decodes an object of the caller's own.
pub struct Lister<K>(pub(crate) Informer<K>);

impl<K> Lister<K> {
    /// How many objects are cached, whether or not they decode.
    pub fn len(&self) -> usize {
        self.0.store().len()
    }

    /// Whether nothing is cached.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every object.
    pub fn list(&self) -> Objects<K> {
        Objects::new(self.0.store(), self.0.store().within(None))
    }

    /// The objects of one namespace. A cluster-scoped kind ignores it.
    pub fn within(&self, namespace: &str) -> Objects<K> {
        Objects::new(self.0.store(), self.0.store().within(self.scope(namespace)))
    }

    /// An object as it is cached, undecoded.
    pub fn cached(&self, key: &Key) -> Option<Cached> {
        self.0.store().get(key)
    }

    fn scope<'a>(&self, namespace: &'a str) -> Option<&'a str> {
        self.0.resource().namespaced.then_some(namespace)
    }
}

impl<K: DeserializeOwned> Lister<K> {
    /// One object. A cluster-scoped kind ignores `namespace`. One that exists but does not decode is an error.
    pub fn get(&self, namespace: &str, name: &str) -> Result<Option<K>> {
        self.by_key(&Key::new(self.scope(namespace), name))
    }

    /// Like [`get`](Self::get), for a key.
    pub fn by_key(&self, key: &Key) -> Result<Option<K>> {
        self.cached(key).map(|object| object.decode()).transpose()
    }
}

impl<K> Clone for Lister<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K> fmt::Debug for Lister<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Lister").field(&self.0).finish()
    }
}

/// Objects as they were cached at one moment, in the order of their keys.
///
/// Each is decoded when the iterator reaches it. One that does not decode is reported and skipped.
#[must_use = "nothing is decoded until it is iterated over"]
pub struct Objects<K> {
    store: Arc<Store>,
    objects: vec::IntoIter<Cached>,
    decoded: PhantomData<fn() -> K>,
}

impl<K> Objects<K> {
    pub(super) fn new(store: &Arc<Store>, objects: Vec<Cached>) -> Self {
        Self { store: store.clone(), objects: objects.into_iter(), decoded: PhantomData }
    }

    /// Only the objects whose labels match a selector such as `app=web,tier!=cache`. The others are not decoded.
    pub fn labels(self, selector: impl fmt::Display) -> Result<Self> {
        let selector = selector.to_string().parse().map_err(|error| Error::Request(format!("{error}")))?;
        let matching = self.objects.filter(|object| matches(&selector, object, &self.store)).collect();
        Ok(Self::new(&self.store, matching))
    }

    pub(crate) fn without(self, is_hidden: impl Fn(&Cached) -> bool) -> Self {
        Self::new(&self.store, self.objects.filter(|object| !is_hidden(object)).collect())
    }

    /// The objects undecoded, which is enough for their names and other metadata.
    pub fn cached(self) -> impl ExactSizeIterator<Item = Cached> + use<K> {
        self.objects
    }
}

fn matches(selector: &LabelSelector, object: &Cached, store: &Store) -> bool {
    #[derive(Deserialize)]
    struct Labelled {
        labels: Option<BTreeMap<Str, Str>>,
    }
    let metadata = object.metadata_as().inspect_err(|error| store.report_undecodable(object, error));
    metadata.is_ok_and(|Labelled { labels }| selector.matches(|key| labels.as_ref()?.get(key).map(Str::as_str)))
}

impl<K: DeserializeOwned> Iterator for Objects<K> {
    type Item = K;

    fn next(&mut self) -> Option<K> {
        self.objects.find_map(|object| self.store.decode(&object))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.objects.len()))
    }
}

impl<K> fmt::Debug for Objects<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.objects.as_slice()).finish()
    }
}
