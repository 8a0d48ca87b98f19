//! HTTP, HTTPS and SOCKS5 proxies.

use std::fmt;
use std::str::FromStr;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use http::{HeaderValue, Uri};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tower::{BoxError, ServiceExt, service_fn};

use super::route::{Socket, is_https, secure, tcp};
use crate::ClientTls;

const SOCKS_PORT: u16 = 1080;

/// A proxy, parsed from an `http`, `https` or `socks5` URL that may hold a user and a password.
#[derive(Clone)]
pub struct Proxy(Intercept);

/// A proxy's URL is unusable. It is not quoted, since it may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("a proxy must be an http, https or socks5 URL")]
pub struct ProxyError;

impl FromStr for Proxy {
    type Err = ProxyError;

    fn from_str(url: &str) -> Result<Self, ProxyError> {
        Self::unless_excluded(url, "", &Uri::from_static("https://any"))?.ok_or(ProxyError)
    }
}

impl Proxy {
    /// The proxy at `url`, unless `exclusions`, which is written as `NO_PROXY` is, covers `server`.
    pub fn unless_excluded(url: &str, exclusions: &str, server: &Uri) -> Result<Option<Self>, ProxyError> {
        let matcher = Matcher::builder().all(url).no(exclusions).build_strict().map_err(|_| ProxyError)?;
        match matcher.intercept(server) {
            Some(proxy) if matches!(proxy.uri().scheme_str(), Some("socks4" | "socks4a")) => Err(ProxyError),
            proxy => Ok(proxy.map(Self)),
        }
    }

    fn is_socks(&self) -> bool {
        self.0.uri().scheme_str().is_some_and(|scheme| scheme.starts_with("socks"))
    }

    /// Whether the proxy is sent the requests for `server` themselves, rather than asked for a tunnel.
    pub(super) fn forwards(&self, server: &Uri) -> bool {
        !self.is_socks() && !is_https(server)
    }

    pub(super) fn authorization(&self) -> Option<HeaderValue> {
        self.0.basic_auth().cloned()
    }

    /// A connection that leads to `server`.
    pub(super) async fn open(&self, server: &Uri, tls: &ClientTls) -> Result<Socket, BoxError> {
        let opened = self.pass(server, tls).await;
        opened.map_err(|source| Failure { proxy: self.0.uri().clone(), source }.into())
    }

    async fn pass(&self, server: &Uri, tls: &ClientTls) -> Result<Socket, BoxError> {
        let url = self.0.uri();
        let mut socket = match (self.is_socks(), url.port(), url.host()) {
            (true, None, Some(host)) => tcp(format!("socks5://{host}:{SOCKS_PORT}").parse()?).await?,
            _ => tcp(url.clone()).await?,
        };
        if is_https(url) {
            (socket, _) = secure(socket, url.host(), tls, &[]).await?;
        }
        if self.forwards(server) {
            return Ok(socket);
        }
        Ok(self.tunnel(socket, server.clone()).await?.into_inner())
    }

    fn tunnel(&self, socket: Socket, server: Uri) -> BoxFuture<'static, Result<TokioIo<Socket>, BoxError>> {
        // The handshakes ask a connector for their socket.
        let url = self.0.uri();
        let mut socket = Some(TokioIo::new(socket));
        let connector = service_fn(move |_: Uri| std::future::ready(socket.take().ok_or(ProxyError)));
        if self.is_socks() {
            let mut socks = SocksV5::new(url.clone(), connector);
            if let Some((user, password)) = self.0.raw_auth() {
                socks = socks.with_auth(user.into(), password.into());
            }
            socks.oneshot(server).err_into().boxed()
        } else {
            let tunnel = self.authorization().into_iter().fold(Tunnel::new(url.clone(), connector), Tunnel::with_auth);
            tunnel.oneshot(server).err_into().boxed()
        }
    }
}

/// The URL, without its user and password.
impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.uri())
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Proxy").field(self.0.uri()).finish()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("through the proxy {proxy}")]
struct Failure {
    proxy: Uri,
    source: BoxError,
}
