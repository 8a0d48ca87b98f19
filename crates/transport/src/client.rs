use std::error::Error;
use std::iter;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};

use crate::{ClientTls, TlsError};

/// An HTTPS client that keeps its connections, which its clones share. It uses no proxy and follows no redirect.
#[derive(Clone)]
pub struct Client(legacy::Client<HttpsConnector<HttpConnector>, Full<Bytes>>);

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

/// The outermost message alone would say no more than "client error (Connect)".
fn causes(error: &dyn Error) -> String {
    Vec::from_iter(iter::successors(Some(error), |&error| error.source()).map(ToString::to_string)).join(": ")
}

impl Client {
    /// A client without a certificate of its own, which trusts `authorities` as [`ClientTls::new`] does.
    pub fn new(authorities: Option<&[u8]>) -> Result<Self, TlsError> {
        ClientTls::new(authorities, None).map(Self::with_tls)
    }

    /// A client with these TLS settings.
    pub fn with_tls(tls: ClientTls) -> Self {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let https = HttpsConnectorBuilder::new().with_tls_config(tls.0).https_only().enable_all_versions();
        Self(
            legacy::Client::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .build(https.wrap_connector(tcp)),
        )
    }

    /// Sends `request`, and returns as soon as the reply's headers have come.
    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<Incoming>, RequestError> {
        self.0.request(request.map(Full::new)).await.map_err(|error| RequestError::Connection(error.into()))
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
        let exchange = async {
            let (head, reply) = self.send(request.body(body)?).await?.into_parts();
            match Limited::new(reply, max_reply).collect().await {
                Ok(reply) => Ok((head.status, reply.to_bytes())),
                Err(error) if error.is::<LengthLimitError>() => Err(RequestError::TooLong(max_reply)),
                Err(error) => Err(RequestError::Connection(error)),
            }
        };
        tokio::time::timeout(timeout, exchange).await.map_err(|_| RequestError::Timeout(timeout))?
    }
}
