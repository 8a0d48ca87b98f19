use std::collections::HashMap;
use std::error::Error;
use std::iter;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::uri::Scheme;
use http::{Request, Response, StatusCode, Uri, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use parking_lot::Mutex;

use crate::{Body, ClientTls, Pool, Proxy, Route, TlsError};

/// An HTTPS client that keeps its connections, which its clones share. It follows no redirect.
#[derive(Clone)]
pub struct Client {
    tls: ClientTls,
    server_name: Option<String>,
    proxy: Option<Proxy>,
    pools: Arc<Mutex<HashMap<Uri, Arc<Pool>>>>,
}

/// Why a request got no whole reply.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    /// The URL or a header is malformed.
    #[error(transparent)]
    Invalid(#[from] http::Error),
    /// The connection could not be made, or broke.
    #[error("{}", causes(.0.as_ref()))]
    Connection(Box<dyn Error + Send + Sync>),
    /// The time allowed has passed.
    #[error("no reply within {0:?}")]
    Timeout(Duration),
    /// The reply's body is over the limit.
    #[error("the reply is longer than {0} bytes")]
    TooLong(usize),
}

/// An error's message, and those of its causes. The outermost alone would say no more than "cannot connect".
pub fn causes(error: &dyn Error) -> String {
    Vec::from_iter(iter::successors(Some(error), |&error| error.source()).map(ToString::to_string)).join(": ")
}

impl Client {
    /// A client without a certificate of its own, which trusts `authorities` as [`ClientTls::new`] does.
    pub fn new(authorities: Option<&[u8]>) -> Result<Self, TlsError> {
        ClientTls::new(authorities, None).map(Self::with_tls)
    }

    /// A client with these TLS settings.
    pub fn with_tls(tls: ClientTls) -> Self {
        Self { tls, server_name: None, proxy: None, pools: Arc::default() }
    }

    /// A client that wants a certificate for `name`, whatever the host in the URL.
    pub fn expecting(self, name: String) -> Self {
        Self { server_name: Some(name), pools: Arc::default(), ..self }
    }

    /// A client that goes through `proxy`. No other does, whatever the environment says.
    pub fn through(self, proxy: Option<Proxy>) -> Self {
        Self { proxy, pools: Arc::default(), ..self }
    }

    /// Sends `request`, and returns as soon as the reply's headers have come.
    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<Body>, RequestError> {
        let authority = request.uri().authority().filter(|_| request.uri().scheme() == Some(&Scheme::HTTPS));
        let authority = authority.ok_or_else(|| RequestError::Connection("the URL must begin with https://".into()))?;
        let server = Uri::builder().scheme(Scheme::HTTPS).authority(authority.clone()).path_and_query("/").build()?;
        let open = |server: &Uri| {
            let route = Route::new(server.clone(), self.tls.clone());
            Arc::new(Pool::new(Route { server_name: self.server_name.clone(), proxy: self.proxy.clone(), ..route }))
        };
        let pool = self.pools.lock().entry(server).or_insert_with_key(open).clone();
        pool.send(&request).await.map_err(|error| RequestError::Connection(error.into()))
    }

    /// Posts `body`, and reads a reply of the same media type and at most `max_reply` bytes, all within `timeout`.
    pub async fn post(
        &self,
        url: &str,
        content_type: &str,
        body: Bytes,
        timeout: Duration,
        max_reply: usize,
    ) -> Result<(StatusCode, Bytes), RequestError> {
        let request =
            Request::post(url).header(header::CONTENT_TYPE, content_type).header(header::ACCEPT, content_type);
        self.fetch(request.body(body)?, timeout, max_reply).await
    }

    /// Sends `request`, and reads a reply of at most `max_reply` bytes, all within `timeout`.
    pub async fn fetch(
        &self,
        request: Request<Bytes>,
        timeout: Duration,
        max_reply: usize,
    ) -> Result<(StatusCode, Bytes), RequestError> {
        let exchange = async {
            let (head, reply) = self.send(request).await?.into_parts();
            match Limited::new(reply, max_reply).collect().await {
                Ok(reply) => Ok((head.status, reply.to_bytes())),
                Err(error) if error.is::<LengthLimitError>() => Err(RequestError::TooLong(max_reply)),
                Err(error) => Err(RequestError::Connection(error)),
            }
        };
        tokio::time::timeout(timeout, exchange).await.map_err(|_| RequestError::Timeout(timeout))?
    }
}
