//! An object of any registered type.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use skeg_core::{GroupVersionKind, Value};

use crate::registration::{Registration, Typed};
use crate::{Error, Registrable, Scheme, tree};

/// An object of any type in a [`Scheme`]. It is held as a tree, and becomes a Rust value when one is asked for.
#[derive(Clone)]
pub struct Object {
    scheme: Scheme,
    registration: Arc<Registration>,
    value: Value,
    views: Views,
}

/// The Rust values that have been lent out: a list that only grows, so that each stays where it is.
#[derive(Clone, Default)]
struct Views(OnceLock<Arc<(Typed, Views)>>);

impl Object {
    pub(crate) fn new(scheme: &Scheme, registration: &Arc<Registration>, value: Value) -> Self {
        Self { scheme: scheme.clone(), registration: registration.clone(), value, views: Views::default() }
    }

    /// The object's group, version and kind.
    pub fn gvk(&self) -> &GroupVersionKind {
        &self.registration.gvk
    }

    /// `metadata.name`, or empty.
    pub fn name(&self) -> &str {
        self.value.name()
    }

    /// `metadata.namespace`, or empty.
    pub fn namespace(&self) -> &str {
        self.value.namespace()
    }

    /// Whether `K` is for this object's group, version and kind.
    pub fn is<K: Registrable>(&self) -> bool {
        K::gvk() == *self.gvk()
    }

    /// The object as a `K`, if it is one. [`convert`](Self::convert) also takes other versions, and says why a `K`
    /// cannot hold the object.
    pub fn downcast_ref<K: Registrable>(&self) -> Option<&K> {
        let mut views = Some(&self.views).filter(|_| self.is::<K>())?;
        loop {
            if views.0.get().is_none() {
                let typed: K = self.deserialize().ok()?;
                views.0.get_or_init(|| Arc::new((Box::new(typed), Views::default())));
            }
            let (typed, rest) = &**views.0.get()?;
            match typed.downcast_ref() {
                Some(typed) => return Some(typed),
                None => views = rest,
            }
        }
    }

    /// The object as a `K`, converted if it is another version of that kind. `None` if it is another kind.
    pub fn convert<K: Registrable>(&self) -> Result<Option<K>, Error> {
        let (own, wanted) = (self.gvk(), K::gvk());
        if own.kind != wanted.kind || own.group != wanted.group {
            Ok(None)
        } else if own.version == wanted.version {
            self.deserialize().map(Some)
        } else {
            self.to_version(&wanted.api_version())?.deserialize().map(Some)
        }
    }

    /// The object in another `apiVersion` of its kind.
    pub fn to_version(&self, api_version: &str) -> Result<Self, Error> {
        let value = self.scheme.convert_value(&self.value, api_version)?;
        Ok(Self::new(&self.scheme, self.scheme.find_for(&value)?, value))
    }

    /// Fills any type from the object's fields, whatever its kind: a `Status`, or a struct of a few fields.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, Error> {
        tree::read(&self.value).map(|(typed, _)| typed)
    }

    /// The object's fields. To change them, take [`into_value`](Self::into_value) to [`Scheme::decode_value`].
    pub fn as_value(&self) -> &Value {
        &self.value
    }

    /// The object's fields.
    pub fn into_value(self) -> Value {
        self.value
    }

    pub(crate) fn registration(&self) -> &Registration {
        &self.registration
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

/// The object may be a Secret, so only its identity is shown.
impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut object = f.debug_struct("Object");
        object.field("gvk", self.gvk()).field("namespace", &self.namespace()).field("name", &self.name());
        object.finish_non_exhaustive()
    }
}
