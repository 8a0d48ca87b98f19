//! Writing whole objects without losing the fields that their Rust type lacks.

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::Method;
use kube_core::Resource;
use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_codec::Format;
use skeg_core::Value;

use super::rebase::rebase;
use super::verb::{Modify, Replace, Write};
use super::{Api, Call};
use crate::rest::backoff;
use crate::wire::{json, to_json};
use crate::{Error, RawObject, Request, Result};

/// With the pauses between them, about half a minute.
const MAX_CONFLICTS: u32 = 24;

/// Decodes JSON as some type and encodes it again, or says why it does not fit.
pub(super) type Echo = fn(&[u8]) -> Result<Bytes, String>;

pub(super) fn echo<K: DeserializeOwned + Serialize>(json: &[u8]) -> Result<Bytes, String> {
    to_json(&json::decode::<K>(json)?)
}

/// Gives an object's JSON as its Rust type has it, before and after an edit.
pub(super) type Edit<'a> = Box<dyn FnMut(&RawObject) -> Result<[Bytes; 2]> + Send + 'a>;

impl<K: DeserializeOwned + Serialize> Api<K> {
    /// Reads an object, edits it and writes it back; if someone else wrote meanwhile, starts again.
    ///
    /// Fields that `K` lacks stay as they are, within lists too. An edit that changes nothing writes nothing.
    pub fn modify<'a>(&self, name: &str, mut edit: impl FnMut(&mut K) + Send + 'a) -> Call<K, Modify<'a>> {
        let edit = move |live: &RawObject| {
            let mut object: K = live.decode()?;
            let before = to_json(&object).map_err(Error::Request)?;
            edit(&mut object);
            Ok([before, to_json(&object).map_err(Error::Request)?])
        };
        Call::new(self.target.object(Method::PUT, name), Modify(Box::new(edit)))
    }

    /// As [`modify`](Self::modify), for an object's status.
    pub fn modify_status<'a>(&self, name: &str, edit: impl FnMut(&mut K) + Send + 'a) -> Call<K, Modify<'a>> {
        self.modify(name, edit).subresource("status")
    }
}

impl<K: Resource + Serialize> Api<K> {
    /// Writes an object back, or fails with a conflict if it has changed since it was read.
    ///
    /// Fields that `K` lacks stay as they are, which takes a read first; see [`verbatim`](Call::verbatim).
    pub fn replace(&self, object: &K) -> Call<K, Replace> {
        Call::new(self.target.named(Method::PUT, object.meta()), Replace { json: to_json(object) })
    }

    /// As [`replace`](Self::replace), for an object's status.
    pub fn replace_status(&self, object: &K) -> Call<K, Replace> {
        self.replace(object).subresource("status")
    }
}

impl<K> Call<K, Replace> {
    /// Sends just what was given, in one request. Any field that `K` lacks is erased.
    pub fn verbatim(self) -> Call<K, Write> {
        Call::new(self.request.encoded(Format::Json.media_type(), self.verb.json), Write)
    }
}

impl<K: DeserializeOwned + Serialize + 'static> IntoFuture for Call<K, Replace> {
    type Output = Result<K>;
    type IntoFuture = BoxFuture<'static, Result<K>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { replace(self.request, self.verb.json, echo::<K>).await?.decode() })
    }
}

impl<'a, K: DeserializeOwned + 'a> IntoFuture for Call<K, Modify<'a>> {
    type Output = Result<K>;
    type IntoFuture = BoxFuture<'a, Result<K>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { modify(self.request, self.verb.0).await?.decode() })
    }
}

fn modify(write: Request, mut edit: Edit<'_>) -> BoxFuture<'_, Result<RawObject>> {
    Box::pin(async move {
        let mut conflicts = 0;
        loop {
            let live = read(&write).await?;
            let [before, after] = edit(&live)?;
            if before == after {
                return Ok(live);
            }
            let (live, mut object) = edited(&live, &before, &after)?;
            // Whatever the edit did to it, only this version makes the write conditional on what was read.
            object.set("metadata.resourceVersion", live.resource_version());
            match write.clone().body(&object).object().await {
                Err(error) if error.is_conflict() && conflicts < MAX_CONFLICTS => conflicts += 1,
                result => return result,
            }
            tokio::time::sleep(backoff(conflicts)).await;
        }
    })
}

fn replace(write: Request, json: Result<Bytes, String>, echo: Echo) -> BoxFuture<'static, Result<RawObject>> {
    Box::pin(async move {
        let after = json.map_err(Error::Request)?;
        let live = match read(&write).await {
            // Some kinds are created by a replace.
            Err(error) if error.is_not_found() => None,
            live => Some(live?),
        };
        // An object that the type cannot read can only be mended by overwriting it.
        match live.and_then(|live| Some((echo(&live.bytes).ok()?, live))) {
            Some((before, live)) => write.body(&edited(&live, &before, &after)?.1).object().await,
            None => write.raw_body(Format::Json.media_type(), after).object().await,
        }
    })
}

/// The whole object that `write` is for, in JSON, which alone names the fields that this client does not know.
async fn read(write: &Request) -> Result<RawObject> {
    if let Some(problem) = &write.problem {
        return Err(Error::Request(problem.clone()));
    }
    let mut read = Request::new(&write.client, Method::GET, write.path.clone());
    (read.path.subresource, read.timeout) = (None, write.timeout);
    read.object().await
}

/// The live object as a tree, and the same with the changes from `before` to `after`.
fn edited(live: &RawObject, before: &[u8], after: &[u8]) -> Result<(Value, Value)> {
    let live: Value = live.decode()?;
    let tree = |json| json::decode(json).map_err(Error::Request);
    let mut object = rebase(&live, &tree(before)?, tree(after)?);
    // A view of metadata has a kind of its own, and a dynamic object may have none.
    if matches!(object.kind(), "" | "PartialObjectMetadata") {
        object.set("apiVersion", live.api_version());
        object.set("kind", live.kind());
    }
    Ok((live, object))
}
