//! One accepted connection, from its handshake to its end.

use std::convert::Infallible;
use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use http::{Request, Response};
use hyper::body::{Body, Incoming};
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::graceful::Watcher;
use skeg_core::User;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::server::TlsStream;

use crate::ServerTls;
use crate::backlog::{Backlog, Metered};
use crate::cork::Cork;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);
/// This also ends an idle HTTP/1.1 connection, so it matches kube-apiserver's idle timeout.
const HEADER_TIMEOUT: Duration = Duration::from_secs(90);
/// rustls alone would read 4 KiB to a system call.
const READ_BUFFER: usize = 16 << 10;
/// client-go puts every watch of a process on one connection.
const MAX_STREAMS: u32 = 1000;
/// The connection's window is the larger, so that a few bodies that nobody reads cannot stall the rest.
const STREAM_WINDOW: u32 = 1 << 20;
const CONNECTION_WINDOW: u32 = 8 << 20;
/// A client needs no credentials to have this much kept for it.
const MAX_FRAME: u32 = 64 << 10;
const MAX_HEADERS: u32 = 64 << 10;

/// The first byte of every TLS connection.
const TLS_HANDSHAKE: u8 = 0x16;
const NOT_TLS: &[u8] = b"HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n\
    Client sent an HTTP request to an HTTPS server. Use https:// in the address.\n";

/// The other end of a connection.
#[derive(Clone, Debug)]
pub struct Peer {
    /// Where it connects from.
    pub address: SocketAddr,
    /// Whom its certificate names, if it presented a valid one.
    pub user: Option<User>,
    /// Whether it presented a certificate, valid or not.
    pub has_certificate: bool,
}

type Stream = TlsStream<BufReader<TcpStream>>;

pub(crate) async fn serve<H, F, B>(
    tcp: TcpStream,
    address: SocketAddr,
    tls: ServerTls,
    handler: H,
    backlog: Arc<Backlog>,
    shutdown: Watcher,
) -> io::Result<()>
where
    H: Fn(Request<Incoming>, Arc<Peer>) -> F + Clone + Send + 'static,
    F: Future<Output = Response<B>> + Send + 'static,
    B: Body<Data: Send, Error: Into<Box<dyn Error + Send + Sync>>> + Send + Unpin + 'static,
{
    let stream = timeout(HANDSHAKE_TIMEOUT, handshake(tcp, &tls)).await??;
    let chain = stream.get_ref().1.peer_certificates();
    let peer =
        Arc::new(Peer { address, user: chain.and_then(|chain| tls.user(chain)), has_certificate: chain.is_some() });
    let arrived = backlog.arrived().clone();
    let service = service_fn(move |request: Request<Incoming>| {
        let (handler, peer, backlog) = (handler.clone(), peer.clone(), backlog.clone());
        let (place, is_safe) = (backlog.arrive(), request.method().is_safe());
        async move {
            backlog.admit(place).await?;
            // Boxed, or a request that waits, and an answer that is not read, would each have room for the handler's state.
            let response = Box::pin(handler(request, peer)).await;
            if is_safe {
                backlog.keep(response.body().size_hint().lower())?;
            }
            Ok::<_, h2::Error>(response.map(|body| Metered::new(body, backlog)))
        }
    });

    if is_http2(&stream) {
        let cork = Cork::new(stream);
        let connection = http2::Builder::new(TokioExecutor::new())
            .max_concurrent_streams(MAX_STREAMS)
            // A client that stops cancels all of its requests at once.
            .max_pending_accept_reset_streams(MAX_STREAMS as usize)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_frame_size(MAX_FRAME)
            .max_header_list_size(MAX_HEADERS)
            .serve_connection(TokioIo::new(cork.clone()), service);
        cork.drive(arrived.pace(shutdown.watch(connection))).await?.map_err(io::Error::other)
    } else {
        shutdown.watch(http1().serve_connection(TokioIo::new(stream), service)).await.map_err(io::Error::other)
    }
}

pub(crate) async fn serve_plain<H>(tcp: TcpStream, handler: H, shutdown: Watcher) -> io::Result<()>
where
    H: Fn(&Request<Incoming>) -> Response<crate::Body>,
{
    let service = service_fn(move |request| std::future::ready(Ok::<_, Infallible>(handler(&request))));
    shutdown.watch(http1().serve_connection(TokioIo::new(tcp), service)).await.map_err(io::Error::other)
}

fn http1() -> http1::Builder {
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_header_size(MAX_HEADERS as usize);
    // A connection keeps its read buffer, which a large body would grow to 400 KiB.
    builder.max_buf_size(MAX_HEADERS as usize);
    builder
}

async fn handshake(tcp: TcpStream, tls: &ServerTls) -> io::Result<Stream> {
    tcp.set_nodelay(true)?;
    let mut tcp = BufReader::with_capacity(READ_BUFFER, tcp);
    if tcp.fill_buf().await?.first().is_some_and(|byte| *byte != TLS_HANDSHAKE) {
        tcp.write_all(NOT_TLS).await?;
        tcp.shutdown().await?;
        // Closing with a request unread would reset the connection, and could take the answer with it.
        tokio::io::copy_buf(&mut tcp, &mut tokio::io::sink()).await?;
        return Err(io::Error::other("the client does not speak TLS"));
    }
    let mut stream = tls.accept(tcp).await?;
    if is_http2(&stream) {
        // hyper would wait for the client's preface without a limit.
        stream.fill_buf().await?;
    }
    Ok(stream)
}

fn is_http2(stream: &Stream) -> bool {
    stream.get_ref().1.alpn_protocol() == Some(b"h2")
}
