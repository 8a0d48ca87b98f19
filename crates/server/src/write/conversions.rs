//! Other versions of an object, for field ownership.
//!
//! `skeg-merge` does no I/O, so a conversion that takes a webhook fails at first and is noted. The pipeline
//! fetches it and merges again.

use parking_lot::Mutex;
use skeg_core::{Status, Str, Value};
use skeg_merge::Versions;
use skeg_schema::Schema;

use crate::Result;
use crate::registry::Collection;

pub(super) struct Conversions<'a> {
    collection: &'a Collection,
    /// Each original with its converted form.
    fetched: Vec<(Value, Value)>,
    missing: Mutex<Option<(Value, Str)>>,
}

impl<'a> Conversions<'a> {
    pub(super) fn new(collection: &'a Collection) -> Self {
        Self { collection, fetched: Vec::new(), missing: Mutex::new(None) }
    }

    /// Says whether a conversion was missing.
    pub(super) async fn fetch_missing(&mut self) -> Result<bool> {
        let Some((original, api_version)) = self.missing.get_mut().take() else { return Ok(false) };
        let converted = Box::pin(self.collection.convert_remotely(original.clone(), &api_version)).await?;
        self.fetched.push((original, converted));
        Ok(true)
    }
}

impl Versions for Conversions<'_> {
    fn schema(&self, api_version: &str) -> Option<&Schema> {
        self.collection.version(api_version).map(|resource| &resource.schema)
    }

    fn convert(&self, object: &Value, api_version: &str) -> Result<Value> {
        self.collection.convert_locally(object, api_version).unwrap_or_else(|| {
            let found = self.fetched.iter().find(|(from, to)| to.api_version() == api_version && from == object);
            found.map(|(_, converted)| converted.clone()).ok_or_else(|| {
                *self.missing.lock() = Some((object.clone(), api_version.into()));
                Status::internal("a conversion is still to be fetched")
            })
        })
    }
}
