//! The way to a server: TCP, perhaps a proxy, and TLS.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_LENGTH, HOST, PROXY_AUTHORIZATION};
use http::uri::{PathAndQuery, Scheme};
use http::{HeaderValue, Request, Uri};
use hyper_util::client::legacy::connect::HttpConnector;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsConnector;
use tower::{BoxError, ServiceExt};

use super::{Proxy, SendError};
use crate::ClientTls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const KEEPALIVE: Duration = Duration::from_secs(30);

pub(super) trait Io: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

pub(super) type Socket = Box<dyn Io>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Protocol {
    Http1,
    Http2,
}

/// Where a server is, and how to reach it.
#[derive(Clone)]
pub struct Route {
    /// Its `https` or `http` URL. A path in it goes before that of every request.
    pub server: Uri,
    /// Whom to trust.
    pub tls: ClientTls,
    /// The name that the server's certificate must have, if not the URL's.
    pub server_name: Option<String>,
    /// The proxy to go through.
    pub proxy: Option<Proxy>,
    /// How often an HTTP/2 connection is pinged. It is closed if the answer takes half as long.
    pub ping_interval: Duration,
    /// Whether an `http` server is known to speak HTTP/2.
    pub cleartext_http2: bool,
}

impl Route {
    /// The direct way to `server`.
    pub fn new(server: Uri, tls: ClientTls) -> Self {
        Self { server, tls, server_name: None, proxy: None, ping_interval: KEEPALIVE, cleartext_http2: false }
    }

    pub(super) async fn open(&self) -> Result<(Socket, Protocol), BoxError> {
        let opening = async {
            let socket = match &self.proxy {
                Some(proxy) => proxy.open(&self.server, &self.tls).await?,
                None => tcp(self.server.clone()).await?,
            };
            if !is_https(&self.server) {
                return Ok((socket, if self.cleartext_http2 { Protocol::Http2 } else { Protocol::Http1 }));
            }
            let name = self.server_name.as_deref().or(self.server.host());
            secure(socket, name, &self.tls, &[b"h2", b"http/1.1"]).await
        };
        tokio::time::timeout(CONNECT_TIMEOUT, opening).await.map_err(|_| format!("no answer in {CONNECT_TIMEOUT:?}"))?
    }

    /// The head of `request`, as this server must get it.
    pub(super) fn address(&self, request: &Request<Bytes>, protocol: Protocol) -> Result<Request<()>, SendError> {
        let mut head = Request::new(());
        *head.method_mut() = request.method().clone();
        *head.headers_mut() = request.headers().clone();
        if !request.body().is_empty() {
            head.headers_mut().insert(CONTENT_LENGTH, request.body().len().into());
        }
        self.locate(&mut head, request.uri(), protocol).map_err(SendError::Connect)?;
        Ok(head)
    }

    fn locate(&self, head: &mut Request<()>, target: &Uri, protocol: Protocol) -> Result<(), BoxError> {
        let path = target.path_and_query().cloned().unwrap_or(PathAndQuery::from_static("/"));
        let mut parts = self.server.clone().into_parts();
        parts.path_and_query = Some(match self.server.path().trim_end_matches('/') {
            "" => path,
            prefix => format!("{prefix}{path}").try_into()?,
        });
        if protocol == Protocol::Http1 {
            let host = parts.authority.as_ref().map_or("", |authority| authority.as_str());
            head.headers_mut().insert(HOST, HeaderValue::from_str(host)?);
            match self.proxy.as_ref().filter(|proxy| proxy.forwards(&self.server)) {
                Some(proxy) => head.headers_mut().extend(proxy.authorization().map(|it| (PROXY_AUTHORIZATION, it))),
                None => (parts.scheme, parts.authority) = (None, None),
            }
        }
        *head.uri_mut() = Uri::from_parts(parts)?;
        Ok(())
    }
}

pub(super) fn is_https(url: &Uri) -> bool {
    url.scheme() == Some(&Scheme::HTTPS)
}

pub(super) async fn tcp(url: Uri) -> Result<Socket, BoxError> {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.set_keepalive(Some(KEEPALIVE));
    connector.set_keepalive_interval(Some(KEEPALIVE / 6));
    Ok(Box::new(connector.oneshot(url).await?.into_inner()))
}

pub(super) async fn secure(
    socket: Socket,
    name: Option<&str>,
    tls: &ClientTls,
    protocols: &[&[u8]],
) -> Result<(Socket, Protocol), BoxError> {
    let name = ServerName::try_from(name.unwrap_or_default().trim_matches(['[', ']']).to_owned())?;
    let mut config = tls.0.clone();
    config.alpn_protocols = protocols.iter().map(|protocol| protocol.to_vec()).collect();
    let stream = TlsConnector::from(Arc::new(config)).connect(name, socket).await?;
    let protocol = if stream.get_ref().1.alpn_protocol() == Some(b"h2") { Protocol::Http2 } else { Protocol::Http1 };
    Ok((Box::new(stream), protocol))
}
