//! The four verbs, as a user of each Rust client writes them.

use anyhow::{Result, bail};
use futures_util::{Stream, StreamExt};
use kube::api::{ListParams, PostParams, WatchParams};
use kube::config::Kubeconfig;

use crate::objects::Object;

pub async fn kube_rs(kubeconfig: &str) -> Result<kube::Client> {
    let file = Kubeconfig::read_from(kubeconfig)?;
    Ok(kube::Config::from_custom_kubeconfig(file, &Default::default()).await?.try_into()?)
}

pub trait Verbs<K> {
    async fn get(&self, name: &str) -> Result<K>;
    async fn create(&self, object: &K) -> Result<K>;
    async fn list(&self) -> Result<Vec<K>>;
    /// The objects of a watch that begins with an event for each.
    async fn watch(&self) -> Result<impl Stream<Item = Result<K>>>;
}

impl<K: Object> Verbs<K> for skeg_client::Api<K> {
    async fn get(&self, name: &str) -> Result<K> {
        Ok(self.get(name).await?)
    }

    async fn create(&self, object: &K) -> Result<K> {
        Ok(self.create(object).await?)
    }

    async fn list(&self) -> Result<Vec<K>> {
        Ok(self.list().await?.items)
    }

    async fn watch(&self) -> Result<impl Stream<Item = Result<K>>> {
        Ok(self.watch().from("0").await?.map(|event| match event? {
            skeg_client::WatchEvent::Added(object) => Ok(object),
            other => bail!("unexpected event: {other:?}"),
        }))
    }
}

impl<K: Object> Verbs<K> for kube::Api<K> {
    async fn get(&self, name: &str) -> Result<K> {
        Ok(self.get(name).await?)
    }

    async fn create(&self, object: &K) -> Result<K> {
        Ok(self.create(&PostParams::default(), object).await?)
    }

    async fn list(&self) -> Result<Vec<K>> {
        Ok(self.list(&ListParams::default()).await?.items)
    }

    async fn watch(&self) -> Result<impl Stream<Item = Result<K>>> {
        Ok(self.watch(&WatchParams::default().disable_bookmarks(), "0").await?.map(|event| match event? {
            kube::api::WatchEvent::Added(object) => Ok(object),
            other => bail!("unexpected event: {other:?}"),
        }))
    }
}
