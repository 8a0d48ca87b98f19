//! Whether a cache is current, on a server that gives no bookmark on demand.

use std::collections::HashMap;

use skeg_client::{Client, Result};

use super::shared::Shared;
use crate::Key;

impl Shared {
    /// Whether the cache has come as far as a list that `client` makes now.
    pub(super) async fn is_current(&self, client: &Client) -> Result<bool> {
        if !self.is_synced() {
            return Ok(false);
        }
        for scope in self.selection.reach.scopes() {
            let namespace = scope.as_deref();
            let list = client.dynamic(&self.store.resource, namespace).metadata().list();
            let list = list.labels(self.selection.label_selector()).fields(self.selection.field_selector()).await?;
            let listed = list.items.iter().map(|it| (Key::of(&it.metadata), it.metadata.resource_version.as_deref()));
            let cached = self.store.within(namespace);
            let cached = cached.iter().map(|it| (it.key(), Some(it.resource_version())));
            let has_passed = list.resource_version().parse().is_ok_and(|at| self.version(namespace) >= Some(at));
            if !has_passed && HashMap::<_, _>::from_iter(listed) != HashMap::from_iter(cached) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
