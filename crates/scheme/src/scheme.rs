//! The registered types, and what can be done with an object that is known only as a tree.

use std::sync::Arc;
use std::{any, fmt};

use skeg_core::selector::{FieldSelector, FieldTerm};
use skeg_core::{GroupVersionKind, Value};

use crate::registration::{Registration, stamped};
use crate::{Codecs, ConversionError, Error, Object, Registrable, SchemeBuilder, tree};

/// Rust types by group, version and kind, with their defaults and conversions. Clones share one immutable value.
#[derive(Clone)]
pub struct Scheme {
    /// By kind, then group, then the priority of the version.
    types: Arc<[Arc<Registration>]>,
}

impl Scheme {
    /// Begins a scheme that has only the unversioned types: `Status` and those of discovery.
    pub fn builder() -> SchemeBuilder {
        SchemeBuilder::default()
    }

    pub(crate) fn new(sorted: Vec<Registration>) -> Self {
        Self { types: sorted.into_iter().map(Arc::new).collect() }
    }

    /// Codecs that recognise the format of what they read, and write JSON.
    pub fn codecs(&self) -> Codecs {
        Codecs::new(self.clone())
    }

    /// All that is registered. The versions of a kind come together, by priority.
    pub fn kinds(&self) -> impl Iterator<Item = &GroupVersionKind> {
        self.all().map(|entry| &entry.gvk)
    }

    /// The versions of a kind, the preferred one first.
    pub fn versions(&self, group: &str, kind: &str) -> impl Iterator<Item = &str> {
        self.siblings(group, kind).map(|entry| entry.gvk.version.as_str())
    }

    /// Whether objects of this type can be decoded.
    pub fn recognizes(&self, gvk: &GroupVersionKind) -> bool {
        self.find(gvk).is_ok()
    }

    /// What `K` is registered as.
    pub fn kind_of<K: Registrable>(&self) -> Option<&GroupVersionKind> {
        let entry = self.find(&K::gvk()).ok()?;
        entry.rust.is_none_or(|rust| rust.id == any::TypeId::of::<K>()).then_some(&entry.gvk)
    }

    /// The hub of a custom kind.
    pub fn hub(&self, group: &str, kind: &str) -> Option<&GroupVersionKind> {
        self.siblings(group, kind).find(|entry| entry.is_hub()).map(|entry| &entry.gvk)
    }

    /// The hub of each custom kind.
    pub fn hubs(&self) -> impl Iterator<Item = &GroupVersionKind> {
        self.all().filter(|entry| entry.is_hub()).map(|entry| &entry.gvk)
    }

    /// Whether a function gives defaults to objects of this type.
    pub fn has_defaults(&self, gvk: &GroupVersionKind) -> bool {
        self.find(gvk).is_ok_and(|entry| !entry.defaults.is_empty())
    }

    /// Holds a Rust value as it is, so that it can be encoded or kept among objects of other types.
    pub fn object<K: Registrable>(&self, typed: &K) -> Result<Object, Error> {
        let entry = self.find(&K::gvk())?;
        Ok(Object::new(self, entry, stamped(tree::write(typed)?, &entry.gvk)))
    }

    /// Reads a tree as the type that it names, with its defaults. Fields that the type lacks are left out.
    pub fn decode_value(&self, mut value: Value) -> Result<Object, Error> {
        let entry = self.find_for(&value)?;
        entry.settle(&mut value)?;
        Ok(Object::new(self, entry, value))
    }

    /// Converts a tree to another `apiVersion` of its kind, as a conversion webhook must: without defaults.
    pub fn convert_value(&self, value: &Value, api_version: &str) -> Result<Value, Error> {
        let from = self.find_for(value)?;
        if from.unversioned || value.api_version() == api_version {
            return Ok(value.clone());
        }
        let to = self.find(&GroupVersionKind::new(api_version, value.kind()))?;
        let refusal = |reason| Error::Conversion { from: from.gvk.clone().into(), to: to.gvk.version.clone(), reason };
        match (from.rust.zip(from.custom.as_ref()), to.rust.zip(to.custom.as_ref())) {
            (Some((source, up)), Some((target, down))) if up.hub == down.hub => {
                let (typed, _) = (source.read)(value)?;
                target.write(&(up.to_hub)(typed).and_then(down.from_hub).map_err(refusal)?, &to.gvk)
            }
            _ => Err(refusal(ConversionError::new("no conversion is registered; ask the cluster for that version"))),
        }
    }

    /// Turns a selector on one version into the hub's terms. Every kind has `metadata.name` and `metadata.namespace`.
    pub fn convert_field_selector(
        &self,
        gvk: &GroupVersionKind,
        selector: &FieldSelector,
    ) -> Result<FieldSelector, Error> {
        let labels = &self.find(gvk)?.field_labels;
        let convert = |term: &FieldTerm| match labels.get(&term.field) {
            Some(field) => Ok(FieldTerm { field: field.clone(), ..term.clone() }),
            None if matches!(&*term.field, "metadata.name" | "metadata.namespace") => Ok(term.clone()),
            None => Err(Error::FieldLabel(term.field.clone())),
        };
        Ok(FieldSelector { terms: selector.terms.iter().map(convert).collect::<Result<_, _>>()? })
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Arc<Registration>> {
        self.types.iter()
    }

    /// The versions of a kind, by priority.
    pub(crate) fn siblings(&self, group: &str, kind: &str) -> impl Iterator<Item = &Arc<Registration>> {
        self.named(kind).iter().filter(move |entry| entry.gvk.group == group)
    }

    pub(crate) fn find_for(&self, value: &Value) -> Result<&Arc<Registration>, Error> {
        self.find(&GroupVersionKind::new(value.api_version(), value.kind()))
    }

    pub(crate) fn find(&self, gvk: &GroupVersionKind) -> Result<&Arc<Registration>, Error> {
        let named = self.named(&gvk.kind);
        let found =
            named.iter().find(|entry| entry.gvk == *gvk).or_else(|| named.iter().find(|entry| entry.unversioned));
        found.ok_or_else(|| Error::NotRegistered(gvk.clone()))
    }

    fn named(&self, kind: &str) -> &[Arc<Registration>] {
        let rest = &self.types[self.types.partition_point(|entry| entry.gvk.kind.as_str() < kind)..];
        &rest[..rest.partition_point(|entry| entry.gvk.kind == kind)]
    }
}

/// A scheme without any type.
impl Default for Scheme {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl fmt::Debug for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.kinds()).finish()
    }
}
