//! Server-side apply of typed objects.

use std::collections::HashSet;

use futures_util::future::BoxFuture;
use http::Method;
use kube_core::Resource;
use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_core::{GroupVersionKind, Str, Value};
use skeg_schema::builtin::Releases;

use super::blanks::Blanks;
use super::modify::{Echo, echo};
use super::verb::Apply;
use super::{Api, Call};
use crate::wire::{json, to_json};
use crate::{Error, RawObject, Request, Result};

pub(super) const APPLY_PATCH: &str = "application/apply-patch+yaml";

impl<K: Resource + Serialize> Api<K> {
    /// Creates or updates an object so that it has the fields that are set in `object`, which `manager` then owns.
    ///
    /// Fields that `manager` applied before and no longer sets are removed. Empty fields that `K` emits only because
    /// they are not optional are not claimed.
    pub fn apply(&self, object: &K, manager: &str) -> Call<K, Apply> {
        let apply = Apply { json: to_json(object), gvk: self.resource().gvk.clone(), force: false };
        Call::new(self.target.named(Method::PATCH, object.meta()), apply).field_manager(manager)
    }

    /// As [`apply`](Self::apply), for an object's status.
    pub fn apply_status(&self, object: &K, manager: &str) -> Call<K, Apply> {
        self.apply(object, manager).subresource("status")
    }
}

impl<K> Call<K, Apply> {
    /// Takes fields over from their other managers, rather than failing with a conflict.
    pub fn force(mut self) -> Self {
        self.verb.force = true;
        self
    }
}

impl<K: DeserializeOwned + Serialize + 'static> IntoFuture for Call<K, Apply> {
    type Output = Result<K>;
    type IntoFuture = BoxFuture<'static, Result<K>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { apply(self.request, self.verb, echo::<K>).await?.decode() })
    }
}

/// A custom kind may not do without some empty fields: those that its Rust type needs, or its schema requires.
/// These are sent, but given up rather than taken from another manager. Only the last attempt changes anything.
fn apply(request: Request, Apply { json, gvk, force }: Apply, echo: Echo) -> BoxFuture<'static, Result<RawObject>> {
    Box::pin(async move {
        let whole = json.and_then(|json| json::decode(&json)).map_err(Error::Request)?;
        let blanks = Blanks::find(whole, echo, Releases::Any.kind(&gvk.api_version(), &gvk.kind).is_some());
        let (mut sent, mut given_up) = (blanks.needed.clone(), HashSet::new());
        let (mut object, mut conflicts_known) = (blanks.object_with(&sent), false);
        loop {
            let forced = force && (sent.is_empty() || conflicts_known);
            let attempt = request.clone().set("force", if forced { "true" } else { "false" });
            let body = to_json(&configuration(object.clone(), &gvk, &request));
            let error = match attempt.encoded(APPLY_PATCH, body).object().await {
                Err(error) if error.is_conflict() || error.is_invalid() => error,
                result => return result,
            };
            conflicts_known = error.is_conflict();
            given_up.extend(fields_with(&error, "FieldManagerConflict"));
            sent.extend(fields_with(&error, "FieldValueRequired"));
            sent.retain(|name| !given_up.contains(name));
            let previous = std::mem::replace(&mut object, blanks.object_with(&sent));
            if previous == object && !(force && !forced && conflicts_known) {
                return Err(error);
            }
        }
    })
}

/// The last name in the path of each cause that has this reason.
fn fields_with(error: &Error, reason: &str) -> impl Iterator<Item = Str> {
    let causes = error.causes().iter().filter(move |cause| cause.reason == reason);
    causes.filter_map(|cause| cause.field.rsplit('.').next().map(Str::from))
}

fn configuration(mut object: Value, gvk: &GroupVersionKind, request: &Request) -> Value {
    object.remove("metadata.managedFields");
    if request.path.subresource.as_deref() == Some("status") {
        object.make_map().retain(|key, _| matches!(key.as_str(), "apiVersion" | "kind" | "metadata" | "status"));
    }
    if matches!(object.kind(), "" | "PartialObjectMetadata") {
        object.set("apiVersion", gvk.api_version());
        object.set("kind", &gvk.kind);
    }
    object
}
