//! Deleting and evicting.

use std::time::Duration;

use futures_util::future::BoxFuture;
use http::Method;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::policy::v1::Eviction;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{DeleteOptions, ObjectMeta};
use serde::de::DeserializeOwned;

use super::verb::{Delete, DeleteCollection, Deletes, Evict};
use super::{Api, Call};
use crate::{RawObject, Request, Result};

/// What becomes of the objects that a deleted one owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Propagation {
    /// They are deleted after it.
    Background,
    /// They are deleted before it.
    Foreground,
    /// They stay.
    Orphan,
}

impl<K> Api<K> {
    /// Deletes an object. The call returns it if the server does, which it always does while the object lingers.
    pub fn delete(&self, name: &str) -> Call<K, Delete> {
        Call::new(self.target.object(Method::DELETE, name), Delete::default())
    }

    /// Deletes every object in the namespace, or those that match the call's selectors.
    pub fn delete_collection(&self) -> Call<K, DeleteCollection> {
        let mut request = self.target.collection(Method::DELETE);
        request.accept = self.target.list().accept;
        Call::new(request, DeleteCollection::default())
    }
}

impl Api<Pod> {
    /// Deletes a Pod if its disruption budget allows. If not, the error [is a 429](crate::Error::is_too_many_requests).
    pub fn evict(&self, name: &str) -> Call<Pod, Evict> {
        // That answer may hold for hours, so the caller decides whether to wait.
        Call::new(self.target.below(Method::POST, name, "eviction").retries(0), Evict::default())
    }
}

impl<K, V: Deletes> Call<K, V> {
    /// Gives a Pod this long to stop, in whole seconds.
    pub fn grace_period(mut self, period: Duration) -> Self {
        self.verb.options().grace_period_seconds =
            Some(period.as_millis().div_ceil(1000).try_into().unwrap_or(i64::MAX));
        self
    }

    /// Says what becomes of the objects that are owned.
    pub fn propagation(mut self, propagation: Propagation) -> Self {
        self.verb.options().propagation_policy = Some(format!("{propagation:?}"));
        self
    }

    /// Fails with a conflict unless the object has this uid.
    pub fn if_uid(mut self, uid: &str) -> Self {
        self.verb.options().preconditions.get_or_insert_default().uid = Some(uid.into());
        self
    }

    /// Fails with a conflict unless the object has this resource version.
    pub fn if_version(mut self, version: &str) -> Self {
        self.verb.options().preconditions.get_or_insert_default().resource_version = Some(version.into());
        self
    }
}

impl Deletes for Delete {
    fn options(&mut self) -> &mut DeleteOptions {
        &mut self.0
    }
}

impl Deletes for DeleteCollection {
    fn options(&mut self) -> &mut DeleteOptions {
        &mut self.0
    }
}

impl Deletes for Evict {
    fn options(&mut self) -> &mut DeleteOptions {
        &mut self.0
    }
}

/// A server that gets options in the body ignores those in the query, and would really delete.
fn with_dry_run(options: DeleteOptions, request: &Request) -> DeleteOptions {
    DeleteOptions { dry_run: request.value_of("dryRun").map(|stages| vec![stages.into()]), ..options }
}

fn with_options(request: Request, options: DeleteOptions) -> Request {
    let options = with_dry_run(options, &request);
    request.body(&options)
}

async fn delete(request: Request, options: DeleteOptions) -> Result<Option<RawObject>> {
    Ok(Some(with_options(request, options).object().await?).filter(|object| !object.is_status()))
}

impl<K: DeserializeOwned + 'static> IntoFuture for Call<K, Delete> {
    type Output = Result<Option<K>>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { delete(self.request, self.verb.0).await?.as_ref().map(RawObject::decode).transpose() })
    }
}

impl<K> IntoFuture for Call<K, DeleteCollection> {
    type Output = Result<()>;
    type IntoFuture = BoxFuture<'static, Result<()>>;

    fn into_future(self) -> Self::IntoFuture {
        let reply = with_options(self.request, self.verb.0).send();
        Box::pin(async { reply.await.map(drop) })
    }
}

impl IntoFuture for Call<Pod, Evict> {
    type Output = Result<()>;
    type IntoFuture = BoxFuture<'static, Result<()>>;

    fn into_future(self) -> Self::IntoFuture {
        let metadata = ObjectMeta { name: self.request.path.name.clone().map(Into::into), ..ObjectMeta::default() };
        let eviction = Eviction { metadata, delete_options: Some(with_dry_run(self.verb.0, &self.request)) };
        Box::pin(async move { self.request.body(&eviction).send().await.map(drop) })
    }
}
