//! What tells the objects of one kind apart.

use std::fmt;

use skeg_client::ObjectMeta;
use skeg_core::Str;

/// An object's namespace and name. It shows as `namespace/name`, or as the name alone.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(pub(super) Str);

impl Key {
    /// The key of an object in `namespace`, or of a cluster-scoped one.
    pub fn new(namespace: Option<&str>, name: &str) -> Self {
        Self(parts(namespace.unwrap_or_default(), name).into_iter().collect())
    }

    /// The key of the object that has this metadata.
    pub fn of(metadata: &ObjectMeta) -> Self {
        Self::new(metadata.namespace.as_deref(), metadata.name.as_deref().unwrap_or_default())
    }

    /// The namespace, unless the object is cluster-scoped.
    pub fn namespace(&self) -> Option<&str> {
        split(&self.0).0
    }

    /// The name.
    pub fn name(&self) -> &str {
        split(&self.0).1
    }
}

/// The pieces of a key's text. No name has a slash, since it must fit in a URL's path.
pub(super) fn parts<'a>(namespace: &'a str, name: &'a str) -> [&'a str; 3] {
    [namespace, if namespace.is_empty() { "" } else { "/" }, name]
}

pub(super) fn split(key: &str) -> (Option<&str>, &str) {
    key.split_once('/').map_or((None, key), |(namespace, name)| (Some(namespace), name))
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}
