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
use tokio::time::{sleep, timeout};

use crate::backlog::Backlog;
use crate::connections::Connections;
use crate::{Peer, ServerTls, connection};

/// How many connections a [`Listener`] keeps open unless it is told otherwise. Each takes about 50 KiB.
pub const MAX_CONNECTIONS: usize = 2500;
const UNACCEPTED: u32 = 4096;
/// How long requests under way get to finish at shutdown.
const GRACE: Duration = Duration::from_millis(300);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// A port that serves HTTP/2 and HTTP/1.1 over TLS.
pub struct Listener<T = ServerTls> {
    tcp: TcpListener,
    address: SocketAddr,
    tls: T,
    max_connections: usize,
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
        let tcp = socket.listen(UNACCEPTED)?;
        Ok(Self { address: tcp.local_addr()?, tcp, tls, max_connections: MAX_CONNECTIONS })
    }

    /// Past this many connections, each new one closes the one that has been idle longest. 0 means no limit.
    pub fn max_connections(self, max_connections: usize) -> Self {
        Self { max_connections, ..self }
    }

    /// The address that was bound.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    async fn run<F>(self, serve: impl Fn(TcpStream, SocketAddr, &T, Arc<Backlog>, Watcher) -> F, shutdown: impl Future)
    where
        F: Future<Output = io::Result<()>> + Send + 'static,
    {
        let (graceful, mut connections) = (GracefulShutdown::new(), Connections::new(self.max_connections));
        let mut shutdown = pin!(shutdown);
        loop {
            tokio::select! {
                _ = &mut shutdown => break,
                () = connections.tend() => {}
                (tcp, address) = self.accept() => {
                    connections.add(address, |backlog| serve(tcp, address, &self.tls, backlog, graceful.watcher()));
                }
            }
        }
        drop(self.tcp);
        if timeout(GRACE, graceful.shutdown()).await.is_err() {
            connections.close().await;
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
        B: Body<Data: Send, Error: Into<Box<dyn Error + Send + Sync>>> + Send + Unpin + 'static,
    {
        let serve = move |tcp, address, tls: &ServerTls, backlog, watcher| {
            connection::serve(tcp, address, tls.clone(), handler.clone(), backlog, watcher)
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
        self.run(move |tcp, _, _, _, watcher| connection::serve_plain(tcp, handler.clone(), watcher), shutdown).await;
    }
}
