//! The request builder.

use std::fmt;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_codec::{Format, query};
use skeg_core::Str;

use super::Path;
use super::exchange::{Exchange, Reading};
use crate::wire::to_json;
use crate::{Chunks, Client, RawObject, Reply, Result, Watch};

/// A request that is being put together. A part that is malformed fails it when it is sent.
#[derive(Clone)]
#[must_use = "a request does nothing until it is sent"]
pub struct Request {
    pub(crate) client: Client,
    pub(crate) method: Method,
    pub(crate) path: Path,
    pub(crate) query: Vec<(Str, Str)>,
    pub(super) headers: HeaderMap,
    /// Unless `headers` say otherwise.
    pub(crate) accept: &'static str,
    pub(super) body: Bytes,
    pub(crate) timeout: Option<Duration>,
    pub(super) retries: u32,
    /// The first thing that is wrong.
    pub(crate) problem: Option<String>,
}

impl Request {
    pub(crate) fn new(client: &Client, method: Method, path: Path) -> Self {
        Self {
            client: client.clone(),
            method,
            path,
            query: Vec::new(),
            headers: HeaderMap::new(),
            accept: Format::Json.media_type(),
            body: Bytes::new(),
            timeout: None,
            retries: client.0.retries,
            problem: None,
        }
    }

    /// Addresses a namespace. Without this the request is for all of them, or for a cluster-scoped resource.
    pub fn namespace(mut self, namespace: &str) -> Self {
        self.path.namespace = Some(namespace.into());
        self
    }

    /// Addresses a resource by its plural, such as `pods`.
    pub fn resource(mut self, plural: &str) -> Self {
        self.path.resource = Some(plural.into());
        self
    }

    /// Addresses one object.
    pub fn name(mut self, name: &str) -> Self {
        self.path.name = Some(name.into());
        self
    }

    /// Addresses something below the object, such as `status` or `proxy/metrics`.
    pub fn subresource(mut self, subresource: &str) -> Self {
        self.path.subresource = Some(subresource.into());
        self
    }

    /// Puts a path such as `/healthz` in the place of the group and the version.
    pub fn absolute_path(mut self, path: &str) -> Self {
        self.path.absolute = Some(path.into());
        self
    }

    /// Adds a query parameter.
    pub fn param(mut self, key: &str, value: &str) -> Self {
        self.query.push((key.into(), value.into()));
        self
    }

    /// Adds each field of `options` that is set as a query parameter.
    pub fn params(self, options: &impl Serialize) -> Self {
        match query::encode(options) {
            Ok(query) => form_urlencoded::parse(query.as_bytes()).fold(self, |it, (key, value)| it.param(&key, &value)),
            Err(error) => self.failing(error.to_string()),
        }
    }

    /// Adds a header, which takes the place of any of that name that the client would send.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        let (Ok(valid_name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::from_bytes(value.as_bytes()))
        else {
            return self.failing(format!("the header {name:?} has a character that HTTP does not allow"));
        };
        self.headers.append(valid_name, value);
        self
    }

    /// Sends `body` as JSON.
    pub fn body(self, body: &impl Serialize) -> Self {
        self.encoded(Format::Json.media_type(), to_json(body))
    }

    /// Sends bytes as they are.
    pub fn raw_body(mut self, content_type: &str, body: impl Into<Bytes>) -> Self {
        self.body = body.into();
        self.headers.remove(CONTENT_TYPE);
        self.header(CONTENT_TYPE.as_str(), content_type)
    }

    /// Limits the whole call, with its retries and the reading of its reply. A watch ends without error at that time.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Repeats the request at most this often; see [`Client::with_retries`].
    pub fn retries(mut self, retries: u32) -> Self {
        self.retries = retries;
        self
    }

    /// Sends the request and reads the reply. Any status but 2xx is an [`Error::Api`](crate::Error::Api).
    // This and the next are boxed so that they are compiled here, and not again in every crate that calls them.
    pub fn send(self) -> BoxFuture<'static, Result<Reply>> {
        Box::pin(async { Exchange::new(self, Reading::Finite)?.run(Chunks::whole).await })
    }

    pub(crate) fn open(self, reading: Reading) -> BoxFuture<'static, Result<Chunks>> {
        Box::pin(async move { Exchange::new(self, reading)?.run(async |chunks| Ok(chunks)).await })
    }

    /// Sends the request, and returns as soon as the reply begins. Its body may then take any time.
    pub async fn stream(self) -> Result<Chunks> {
        self.open(Reading::Endless).await
    }

    /// Sends the request as a watch.
    pub async fn watch<K: DeserializeOwned>(self) -> Result<Watch<K>> {
        self.watch_raw(true).await.map(Watch::decoded)
    }

    pub(crate) async fn watch_raw(self, keep_managed_fields: bool) -> Result<Watch<RawObject>> {
        Watch::new(self.set("watch", "true").open(Reading::Watch).await?, keep_managed_fields)
    }

    /// Sends the request for the object in its reply, as an [`Api`](crate::Api) returns it.
    pub(crate) async fn object(self) -> Result<RawObject> {
        let keep_managed_fields = self.client.0.managed_fields;
        self.send().await?.object()?.trimmed(keep_managed_fields)
    }

    /// Gives a query parameter its only value.
    pub(crate) fn set(self, key: &str, value: &str) -> Self {
        self.unset(key).param(key, value)
    }

    pub(crate) fn unset(mut self, key: &str) -> Self {
        self.query.retain(|(name, _)| name != key);
        self
    }

    pub(crate) fn value_of(&self, key: &str) -> Option<&str> {
        self.query.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub(crate) fn encoded(mut self, content_type: &'static str, body: Result<Bytes, String>) -> Self {
        match body {
            Ok(body) => self.body = body,
            Err(problem) => return self.failing(problem),
        }
        self.headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
        self
    }

    pub(crate) fn failing(mut self, problem: String) -> Self {
        self.problem.get_or_insert(problem);
        self
    }
}

/// Headers and the body are left out, since they may hold secrets.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("method", &self.method).field("path", &self.path).finish_non_exhaustive()
    }
}
