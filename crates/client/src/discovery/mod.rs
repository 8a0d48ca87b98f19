//! What a server serves.

mod catalog;
mod fetch;

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::version::Info;
use skeg_core::GroupVersionKind;

pub use self::catalog::{Catalog, Served};
use crate::{Client, Error, ResourceType, Result};

/// The latest catalog. The lock is held while fetching, so that a burst of callers fetches once.
pub(crate) type Cache = tokio::sync::Mutex<Option<Arc<Catalog>>>;

/// Finds resources by name or by kind. All clones of a client share one cache.
///
/// ```
/// # async fn example(client: skeg_client::Client) -> skeg_client::Result<()> {
/// let deployments = client.discovery().resolve("deploy").await?;
/// let web = client.dynamic(&deployments, Some("default")).get("web").await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Discovery(Client);

impl Client {
    /// What the server serves.
    pub fn discovery(&self) -> Discovery {
        Discovery(self.clone())
    }
}

impl Discovery {
    /// The server's release.
    pub async fn version(&self) -> Result<Info> {
        self.0.rest("v1")?.get().absolute_path("/version").send().await?.decode()
    }

    /// Every resource, as last fetched.
    pub async fn catalog(&self) -> Result<Arc<Catalog>> {
        self.newer_than(None).await
    }

    /// Every resource, fetched anew.
    pub async fn refresh(&self) -> Result<Arc<Catalog>> {
        let stale = self.cache().lock().await.clone();
        self.newer_than(stale.as_ref()).await
    }

    /// As [`Catalog::by_name`]. If the cache lacks the name, it is refreshed.
    pub async fn resolve(&self, name: &str) -> Result<ResourceType> {
        self.find(|catalog| catalog.by_name(name)).await?.ok_or_else(|| Error::UnknownResource(name.into()))
    }

    /// As [`Catalog::by_kind`]. If the cache lacks the kind, it is refreshed.
    pub async fn resolve_kind(&self, gvk: &GroupVersionKind) -> Result<ResourceType> {
        let unknown = || Error::UnknownResource(format!("{} of {}", gvk.kind, gvk.api_version()));
        self.find(|catalog| catalog.by_kind(gvk)).await?.ok_or_else(unknown)
    }

    async fn find(&self, search: impl Fn(&Catalog) -> Option<&Served>) -> Result<Option<ResourceType>> {
        let cached = self.cache().lock().await.clone();
        if let Some(served) = cached.as_deref().and_then(&search) {
            return Ok(Some(served.resource.clone()));
        }
        Ok(search(&*self.newer_than(cached.as_ref()).await?).map(|served| served.resource.clone()))
    }

    async fn newer_than(&self, stale: Option<&Arc<Catalog>>) -> Result<Arc<Catalog>> {
        let mut cache = self.cache().lock().await;
        match &*cache {
            Some(cached) if stale.is_none_or(|stale| !Arc::ptr_eq(stale, cached)) => Ok(cached.clone()),
            _ => Ok(cache.insert(Arc::new(fetch::catalog(&self.0).await?)).clone()),
        }
    }

    fn cache(&self) -> &Cache {
        &self.0.0.discovery
    }
}
