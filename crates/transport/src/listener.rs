use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::{Request, Response};
use hyper::body::{Body, Incoming};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::{Peer, ServerTls, connection};

const BACKLOG: u32 = 4096;
/// How long requests under way get to finish at shutdown.
const GRACE: Duration = Duration::from_millis(300);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// A port that serves HTTP/2 and HTTP/1.1 over TLS.
pub struct Listener<T = ServerTls> {
    tcp: TcpListener,
    address: SocketAddr,
    tls: T,
}

/// In the place of a [`Listener`]'s TLS settings: bare HTTP/1.1, as health probes and metrics scrapers expect.
pub struct Plain;

impl<T> Listener<T> {
    /// Listens on `address`; port 0 picks a free one. Must be called within a tokio runtime.
    pub fn bind(address: SocketAddr, tls: T) -> io::Result<Self> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        // Connections inherit this. Without it, a quiet watch whose peer has vanished would stay open.
        socket.set_keepalive(true)?;
        socket.bind(address)?;
        let tcp = socket.listen(BACKLOG)?;
        Ok(Self { address: tcp.local_addr()?, tcp, tls })
    }

    /// The address that was bound.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    async fn run<F>(self, serve: impl Fn(TcpStream, SocketAddr, &T, Watcher) -> F, shutdown: impl Future)
    where
        F: Future<Output = io::Result<()>> + Send + 'static,
    {
        let (graceful, mut connections) = (GracefulShutdown::new(), JoinSet::new());
        let mut shutdown = pin!(shutdown);
        loop {
            tokio::select! {
                _ = &mut shutdown => break,
                Some(_) = connections.join_next() => {}
                (tcp, address) = self.accept() => {
                    let served = serve(tcp, address, &self.tls, graceful.watcher());
                    connections.spawn(async move {
                        if let Err(error) = served.await {
                            tracing::debug!("the connection from {address} failed: {error}");
                        }
                    });
                }
            }
        }
        drop(self.tcp);
        if timeout(GRACE, graceful.shutdown()).await.is_err() {
            connections.shutdown().await;
        }
    }

    /// Outlasts failures, such as running out of file descriptors, which pass when other connections close.
    async fn accept(&self) -> (TcpStream, SocketAddr) {
        loop {
            match self.tcp.accept().await {
                Ok(accepted) => return accepted,
                Err(error) => tracing::warn!("cannot accept a connection: {error}"),
            }
            sleep(ACCEPT_PAUSE).await;
        }
    }
}

impl Listener {
    /// Answers each request with `handler` until `shutdown` completes. Requests under way then get a moment to
    /// finish, after which their connections are cut.
    pub async fn serve<H, F, B>(self, handler: H, shutdown: impl Future)
    where
        H: Fn(Request<Incoming>, Arc<Peer>) -> F + Clone + Send + 'static,
        F: Future<Output = Response<B>> + Send + 'static,
        B: Body<Data: Send, Error: Into<Box<dyn Error + Send + Sync>>> + Send + 'static,
    {
        let serve = move |tcp, address, tls: &ServerTls, watcher| {
            connection::serve(tcp, address, tls.clone(), handler.clone(), watcher)
        };
        self.run(serve, shutdown).await;
    }
}

impl Listener<Plain> {
    /// Answers each request with `handler` until `shutdown` completes.
    pub async fn serve<H>(self, handler: H, shutdown: impl Future)
    where
        H: Fn(&Request<Incoming>) -> Response<crate::Body> + Clone + Send + 'static,
    {
        self.run(move |tcp, _, _, watcher| connection::serve_plain(tcp, handler.clone(), watcher), shutdown).await;
    }
}
