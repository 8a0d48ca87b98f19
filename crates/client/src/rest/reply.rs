//! A reply that has been read to its end.

use std::fmt;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, LOCATION, RETRY_AFTER};
use http::response::Parts;
use http::{HeaderMap, StatusCode};
use serde::de::DeserializeOwned;
use skeg_codec::Format;
use skeg_core::Status;

use super::warning::warnings;
use crate::{Error, RawObject, Result};

/// How much of a failure's body is quoted when it is no `Status`.
const MAX_QUOTED: usize = 512;

/// A successful reply.
pub struct Reply {
    pub(super) head: Parts,
    pub(super) body: Bytes,
}

impl Reply {
    /// The HTTP status.
    pub fn status(&self) -> StatusCode {
        self.head.status
    }

    /// The HTTP headers.
    pub fn headers(&self) -> &HeaderMap {
        &self.head.headers
    }

    /// What the server warned of, which the client's warning handler has been told too.
    pub fn warnings(&self) -> Vec<String> {
        warnings(self.headers())
    }

    /// The body.
    pub fn bytes(&self) -> &Bytes {
        &self.body
    }

    /// Decodes a body of JSON or protobuf, with all its fields.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        self.object()?.decode()
    }

    pub(crate) fn object(&self) -> Result<RawObject> {
        RawObject::of_body(self.body.clone(), format_of(self.headers())?, None)
    }

    /// What a reply that is no success says, whether it came from the API server or from a proxy on the way.
    pub(super) fn failure(&self) -> Status {
        let code = self.status().as_u16();
        let sent = self.object().ok().filter(RawObject::is_status).and_then(|object| object.to_status().ok());
        let mut status = Status { code, ..sent.unwrap_or_else(|| Status::unexplained("")) };
        if let Some(location) = self.headers().get(LOCATION).filter(|_| self.status().is_redirection()) {
            let place = location.to_str().unwrap_or_default().split(['?', '#']).next().unwrap_or_default();
            status.message =
                format!("the server answered {}, a redirect to {place:?} that is not followed", self.status());
        } else if status.message.is_empty() {
            let quoted = String::from_utf8_lossy(&self.body[..self.body.len().min(MAX_QUOTED)]);
            status.message = format!("the server answered {}: {:?}", self.status(), quoted.trim());
        }
        match self.headers().get(RETRY_AFTER).and_then(|seconds| seconds.to_str().ok()?.parse().ok()) {
            Some(seconds) => status.retry_after(seconds),
            None => status,
        }
    }
}

/// The body is left out, since it may be a Secret.
impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply").field("status", &self.head.status).finish_non_exhaustive()
    }
}

/// Anything but protobuf is taken for JSON, which proxies and mocks often mislabel, unless it is plainly not.
pub(super) fn format_of(headers: &HeaderMap) -> Result<Format> {
    let content_type = headers.get(CONTENT_TYPE).and_then(|header| header.to_str().ok());
    match Format::of_content_type(content_type) {
        Some(Format::Protobuf) => Ok(Format::Protobuf),
        Some(Format::Yaml) => Err(Error::malformed("it is YAML")),
        None if content_type.is_some_and(|it| it.starts_with("text/html")) => Err(Error::malformed("it is a web page")),
        _ => Ok(Format::Json),
    }
}
