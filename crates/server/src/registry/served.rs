//! One version of a collection, and the way between it and the stored bytes.

use std::ops::Deref;
use std::sync::Arc;

use compact_str::format_compact;
use skeg_codec::{Header, Layout, Packed};
use skeg_core::{Status, Value};
use skeg_kinds::Resource;
use skeg_store::Revision;

use super::{Collection, Known, Object};
use crate::Result;

#[derive(Clone)]
pub(crate) struct Served {
    pub(crate) collection: Arc<Collection>,
    index: usize,
}

impl Deref for Served {
    type Target = Resource;

    fn deref(&self) -> &Resource {
        &self.collection.versions[self.index].resource
    }
}

impl Served {
    /// Each version of `collection`, the stored one first.
    pub(crate) fn all(collection: &Arc<Collection>) -> impl Iterator<Item = Self> {
        (0..collection.versions.len()).map(|index| Self { collection: collection.clone(), index })
    }

    /// Unique in the process, and new whenever a CRD changes.
    pub(crate) fn id(&self) -> u64 {
        self.collection.versions[self.index].id
    }

    pub(crate) fn api_version(&self) -> &str {
        &self.collection.versions[self.index].api_version
    }

    pub(crate) fn is(&self, Known(api_version, plural): Known) -> bool {
        self.api.plural == plural && self.api_version() == api_version && !self.is_custom()
    }

    pub(crate) fn is_custom(&self) -> bool {
        self.collection.definition.is_some()
    }

    /// The version that objects are stored in.
    pub(crate) fn stored(&self) -> &Resource {
        &self.collection.versions[0].resource
    }

    pub(crate) fn not_found(&self, name: &str) -> Status {
        Status::not_found(&self.api.gvk.group, &self.api.plural, name)
    }

    pub(crate) fn conflict(&self, name: &str, why: impl std::fmt::Display) -> Status {
        Status::conflict(&self.api.gvk.group, &self.api.plural, name, why)
    }

    fn layout_of<'a>(&self, resource: &'a Resource) -> Layout<'a> {
        if self.is_custom() { Layout::Custom } else { Layout::Builtin(&resource.schema) }
    }

    /// How an object in this version is packed.
    pub(crate) fn layout(&self) -> Layout<'_> {
        self.layout_of(self)
    }

    /// Reads bytes from the store.
    pub(crate) fn peek<'a>(&'a self, stored: &'a [u8]) -> Packed<'a> {
        Packed::new(stored, self.layout_of(self.stored()))
    }

    pub(crate) fn is_terminating(&self, stored: &[u8]) -> bool {
        self.peek(stored).scalar("metadata.deletionTimestamp").is_some()
    }

    fn current_stamp(&self) -> &str {
        self.collection.definition.as_ref().map_or("", |definition| &definition.stamp)
    }

    fn is_current(&self, stored: &[u8]) -> bool {
        !self.is_custom() || self.peek(stored).stamp() == self.current_stamp()
    }

    /// Whether stored bytes are already what this version shows.
    pub(crate) fn is_verbatim(&self, stored: &[u8]) -> bool {
        self.index == 0 && self.is_current(stored)
    }

    /// A stored object exactly as it was written, in the version that it was written in.
    pub(crate) fn unpack(&self, stored: &Object) -> Result<Value> {
        let (packed, gvk) = (self.peek(stored.bytes()), &self.stored().api.gvk);
        let api_version = match packed.stamp().split_once(' ').filter(|_| self.is_custom()) {
            Some((version, _)) => format_compact!("{}/{version}", gvk.group),
            None => gvk.api_version(),
        };
        packed
            .unpack(Header { type_meta: Some((&api_version, &gvk.kind)), revision: stored.revision.0 })
            .map_err(Status::internal)
    }

    /// The counterpart of [`Self::unpack`], for an edit of `stored` that leaves its schema's part alone.
    pub(crate) fn repack(&self, edited: &Value, stored: &Object) -> Vec<u8> {
        let stamp = if self.is_custom() { self.peek(stored.bytes()).stamp() } else { "" };
        skeg_codec::pack(edited, self.layout_of(self.stored()), stamp)
    }

    /// Stored objects as trees in this version.
    pub(crate) async fn read_all(&self, stored: &[Object]) -> Result<Vec<Value>> {
        let read = |stored: &Object| {
            let mut object = self.unpack(stored)?;
            if !self.is_current(stored.bytes())
                && let Some(written_in) = self.collection.version(object.api_version())
            {
                skeg_schema::conform(&mut object, &written_in.schema).map_err(Status::internal)?;
                written_in.rules.default(&mut object);
            }
            Ok(object)
        };
        self.collection.convert(stored.iter().map(read).collect::<Result<_>>()?, self.api_version()).await
    }

    pub(crate) async fn read(&self, stored: &Object) -> Result<Value> {
        Ok(self.read_all(std::slice::from_ref(stored)).await?.pop().unwrap_or_default())
    }

    /// Turns stored objects into ones that are packed in this version. Most are so already.
    pub(crate) async fn present(&self, objects: &mut [Object]) -> Result<()> {
        let behind = Vec::from_iter(objects.iter_mut().filter(|object| !self.is_verbatim(object.bytes())));
        if !behind.is_empty() {
            let stored = Vec::from_iter(behind.iter().map(|object| (**object).clone()));
            for (object, tree) in behind.into_iter().zip(Box::pin(self.read_all(&stored)).await?) {
                *object = self.pack(&tree, object.revision);
            }
        }
        Ok(())
    }

    /// A tree in this version, packed in this version.
    pub(crate) fn pack(&self, object: &Value, revision: Revision) -> Object {
        Object::new(skeg_codec::pack(object, self.layout(), self.current_stamp()), revision)
    }

    /// A tree in this version, packed for the store.
    pub(crate) async fn pack_for_storage(&self, object: &Value) -> Result<Vec<u8>> {
        let pack = |object: &Value| skeg_codec::pack(object, self.layout_of(self.stored()), self.current_stamp());
        if self.index == 0 {
            return Ok(pack(object));
        }
        let converted = self.collection.convert(vec![object.clone()], &self.collection.versions[0].api_version);
        let mut object = Box::pin(converted).await?.pop().unwrap_or_default();
        self.stored().rules.default(&mut object);
        Ok(pack(&object))
    }
}
