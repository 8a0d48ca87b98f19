use std::cmp::Ordering;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use skeg_core::Str;

/// Where one object is kept. Within a collection, keys sort by the bytes of `namespace/name`, as they do in etcd.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// Such as `pods` or `deployments.apps`.
    pub collection: Str,
    /// Empty for an object outside any namespace.
    pub namespace: Str,
    /// The object's name.
    pub name: Str,
}

impl Key {
    /// The key of `name` in `namespace` of `collection`.
    pub fn new(collection: &str, namespace: &str, name: &str) -> Self {
        Self { collection: collection.into(), namespace: namespace.into(), name: name.into() }
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        self.collection.cmp(&other.collection).then_with(|| {
            if self.namespace == other.namespace {
                self.name.cmp(&other.name)
            } else {
                self.namespace.bytes().chain([b'/']).cmp(other.namespace.bytes().chain([b'/']))
            }
        })
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A collection, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    /// The collection.
    pub collection: Str,
    /// Only this namespace.
    pub namespace: Option<Str>,
    /// Only this name. Without a namespace it matches in all of them.
    pub name: Option<Str>,
}

impl Scope {
    /// The whole of `collection`.
    pub fn all(collection: &str) -> Self {
        Self { collection: collection.into(), namespace: None, name: None }
    }

    /// Whether `key` lies within the scope.
    pub fn contains(&self, key: &Key) -> bool {
        self.name.as_ref().is_none_or(|name| *name == key.name)
            && self.namespace.as_ref().is_none_or(|namespace| *namespace == key.namespace)
            && self.collection == key.collection
    }

    /// The narrowest range of the collection's keys that holds the scope.
    pub(crate) fn bounds(&self) -> (Bound<Key>, Bound<Key>) {
        let key = |namespace: &str, name: &str| Key::new(&self.collection, namespace, name);
        match (&self.namespace, &self.name) {
            (None, _) => (Unbounded, Unbounded),
            (Some(namespace), Some(name)) => (Included(key(namespace, name)), Included(key(namespace, name))),
            // No namespace holds a slash, so none sorts between these two.
            (Some(namespace), None) => (Included(key(namespace, "")), Excluded(key(&format!("{namespace}/"), ""))),
        }
    }
}
