//! The three patches.

use http::Method;
use serde::Serialize;

use super::verb::Write;
use super::{Api, Call};
use crate::Request;
use crate::wire::to_json;

/// A change that the server makes to an object, as anything that serializes, such as `serde_json::json!`'s value.
#[derive(Clone, Copy, Debug)]
pub enum Patch<T> {
    /// A list of operations, as in RFC 6902.
    Json(T),
    /// Members to set, or to remove with null. Lists are replaced whole.
    Merge(T),
    /// As `Merge`, but lists such as containers merge by key. Only built-in kinds take it.
    Strategic(T),
}

impl<T: Serialize> Patch<T> {
    pub(crate) fn body_of(&self, request: Request) -> Request {
        let (media_type, body) = match self {
            Self::Json(body) => ("application/json-patch+json", body),
            Self::Merge(body) => ("application/merge-patch+json", body),
            Self::Strategic(body) => ("application/strategic-merge-patch+json", body),
        };
        request.encoded(media_type, to_json(body))
    }
}

impl<K> Api<K> {
    /// Patches an object.
    pub fn patch(&self, name: &str, patch: Patch<impl Serialize>) -> Call<K, Write> {
        Call::new(patch.body_of(self.target.object(Method::PATCH, name)), Write)
    }

    /// Patches an object's status.
    pub fn patch_status(&self, name: &str, patch: Patch<impl Serialize>) -> Call<K, Write> {
        self.patch(name, patch).subresource("status")
    }
}
