//! Requests to any part of the API, and their replies.

mod chunks;
mod exchange;
mod options;
mod path;
mod reply;
mod request;
mod retry;
mod warning;

use http::Method;
use skeg_core::split_api_version;

pub use self::chunks::Chunks;
pub(crate) use self::exchange::Reading;
pub use self::options::{ListOptions, VersionMatch};
pub(crate) use self::path::Path;
pub use self::reply::Reply;
pub use self::request::Request;
pub(crate) use self::retry::backoff;
use crate::{Client, Error, Result};

/// Makes requests to one group and version of the API.
///
/// ```
/// # async fn example(client: skeg_client::Client) -> skeg_client::Result<()> {
/// let request = client.rest("apps/v1")?.get().namespace("default").resource("deployments").name("web");
/// let scale: serde_json::Value = request.subresource("scale").send().await?.decode()?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct RestClient {
    client: Client,
    path: Path,
}

impl RestClient {
    pub(crate) fn new(client: &Client, api_version: &str) -> Result<Self> {
        let (group, version) = split_api_version(api_version);
        let path = Path::new(group, version);
        path.render().map_err(Error::Request)?;
        Ok(Self { client: client.clone(), path })
    }

    /// Begins a request with any method.
    pub fn verb(&self, method: Method) -> Request {
        Request::new(&self.client, method, self.path.clone())
    }

    /// Begins a `GET`.
    pub fn get(&self) -> Request {
        self.verb(Method::GET)
    }

    /// Begins a `POST`.
    pub fn post(&self) -> Request {
        self.verb(Method::POST)
    }

    /// Begins a `PUT`.
    pub fn put(&self) -> Request {
        self.verb(Method::PUT)
    }

    /// Begins a `PATCH`, with its body.
    pub fn patch(&self, patch: crate::Patch<impl serde::Serialize>) -> Request {
        patch.body_of(self.verb(Method::PATCH))
    }

    /// Begins a `DELETE`.
    pub fn delete(&self) -> Request {
        self.verb(Method::DELETE)
    }
}
