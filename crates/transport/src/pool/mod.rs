//! The connections to one server.

mod http2;
mod proxy;
mod route;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use http_body_util::Full;
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tower::BoxError;

use self::http2::Http2;
pub use self::proxy::{Proxy, ProxyError};
use self::route::Protocol;
pub use self::route::Route;
use crate::Body;

/// How many connections may turn a request away unread before it fails.
const MAX_REFUSALS: u32 = 4;

/// Sends requests to one server, over as few HTTP/2 connections as its limit on streams allows, or else over HTTP/1.1.
pub struct Pool {
    route: Route,
    connections: Mutex<Vec<Connection>>,
    /// Held while connecting, so that a burst of requests shares one handshake.
    dialing: tokio::sync::Mutex<()>,
    /// Whether the latest connection was HTTP/1.1, which leaves nothing to share.
    exclusive: AtomicBool,
}

enum Connection {
    Http1(http1::SendRequest<Full<Bytes>>),
    Http2(Arc<Http2>),
}

/// Why a request got no reply.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    /// No connection could be made, so the server has not seen the request.
    #[error("cannot connect")]
    Connect(#[source] BoxError),
    /// The server turned the request away unread, as when it is shutting down.
    #[error("the connection was closing")]
    Refused(#[source] BoxError),
    /// The server may have acted on the request.
    #[error("the connection broke")]
    Broken(#[source] BoxError),
}

impl Pool {
    /// A pool that connects when it is first used.
    pub fn new(route: Route) -> Self {
        Self { route, connections: Mutex::default(), dialing: Default::default(), exclusive: AtomicBool::new(false) }
    }

    /// Sends a request, of whose URI only the path and query count, and returns when the reply's headers have come.
    pub async fn send(&self, request: &Request<Bytes>) -> Result<Response<Body>, SendError> {
        let mut refusals = 0;
        loop {
            let connection = match self.take() {
                Some(connection) => connection,
                None => self.connect().await.map_err(SendError::Connect)?,
            };
            match self.send_on(connection, request).await {
                Err(SendError::Refused(_)) if refusals < MAX_REFUSALS => refusals += 1,
                result => return result,
            }
        }
    }

    async fn send_on(&self, connection: Connection, request: &Request<Bytes>) -> Result<Response<Body>, SendError> {
        let body = request.body().clone();
        match connection {
            Connection::Http2(shared) => shared.send(self.route.address(request, Protocol::Http2)?, body).await,
            Connection::Http1(mut sender) => {
                sender.ready().await.map_err(|error| SendError::Refused(error.into()))?;
                let request = self.route.address(request, Protocol::Http1)?.map(|()| Full::new(body));
                let response =
                    sender.try_send_request(request).await.map_err(|mut error| match error.take_message() {
                        Some(_) => SendError::Refused(error.into_error().into()),
                        None => SendError::Broken(error.into_error().into()),
                    })?;
                // It will be ready again when the reply has been read.
                self.connections.lock().push(Connection::Http1(sender));
                Ok(response.map(Body::new))
            }
        }
    }

    /// A connection that has room for a request.
    fn take(&self) -> Option<Connection> {
        let mut connections = self.connections.lock();
        connections.retain(|connection| match connection {
            Connection::Http1(sender) => !sender.is_closed(),
            Connection::Http2(shared) => shared.is_open(),
        });
        let index = connections.iter().position(|connection| match connection {
            Connection::Http1(sender) => sender.is_ready(),
            Connection::Http2(shared) => shared.has_room(),
        })?;
        Some(match &connections[index] {
            Connection::Http1(_) => connections.swap_remove(index),
            Connection::Http2(shared) => Connection::Http2(shared.clone()),
        })
    }

    /// Boxed, or every request's future would have room for a TLS handshake, and every caller would compile one.
    fn connect(&self) -> BoxFuture<'_, Result<Connection, BoxError>> {
        Box::pin(async {
            let turn = self.dialing.lock().await;
            if let Some(connection) = self.take() {
                return Ok(connection);
            }
            let _turn = (!self.exclusive.load(Ordering::Relaxed)).then_some(turn);
            let (stream, protocol) = self.route.open().await?;
            self.exclusive.store(protocol == Protocol::Http1, Ordering::Relaxed);
            if protocol == Protocol::Http2 {
                let shared = Http2::start(stream, self.route.ping_interval).await?;
                self.connections.lock().push(Connection::Http2(shared.clone()));
                return Ok(Connection::Http2(shared));
            }
            let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
            tokio::spawn(connection);
            Ok(Connection::Http1(sender))
        })
    }
}
