//! One HTTP/2 connection. It uses `h2` itself, since hyper would pass each request through two more tasks.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use h2::client::SendRequest;
use h2::{Ping, PingPong, Reason, RecvStream};
use http::{Request, Response};
use hyper::body::Frame;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::SendError;
use super::route::Socket;
use crate::Body;

/// How much of one reply may wait unread.
const STREAM_WINDOW: u32 = 2 << 20;
/// So large that replies which nobody reads cannot hold up the others.
const CONNECTION_WINDOW: u32 = 1 << 30;
const MAX_FRAME: u32 = 256 << 10;
const MAX_HEADERS: u32 = 1 << 20;
/// What every server should allow, and so what is assumed until it has said.
const INITIAL_STREAMS: usize = 100;

/// The pool holds one reference, and each exchange another until its reply is dropped.
pub(super) struct Http2 {
    sender: SendRequest<Bytes>,
    driver: JoinHandle<()>,
    refusing: AtomicBool,
}

impl Http2 {
    pub(super) async fn start(socket: Socket, ping_interval: Duration) -> Result<Arc<Self>, h2::Error> {
        let (sender, mut connection) = h2::client::Builder::new()
            .initial_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .initial_max_send_streams(INITIAL_STREAMS)
            .max_frame_size(MAX_FRAME)
            .max_header_list_size(MAX_HEADERS)
            .enable_push(false)
            .handshake(socket)
            .await?;
        let pings = connection.ping_pong().expect("a new connection has its pings");
        let driver = tokio::spawn(async move {
            tokio::select! {
                _ = connection => {}
                () = until_silent(pings, ping_interval) => tracing::warn!("closing a connection that answers no ping"),
            }
        });
        Ok(Arc::new(Self { sender, driver, refusing: AtomicBool::new(false) }))
    }

    pub(super) fn is_open(&self) -> bool {
        !self.driver.is_finished() && !self.refusing.load(Ordering::Relaxed)
    }

    /// A request beyond the server's limit would wait for a stream, which watches may hold for an hour.
    pub(super) fn has_room(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) <= self.sender.current_max_send_streams()
    }

    pub(super) async fn send(self: Arc<Self>, head: Request<()>, body: Bytes) -> Result<Response<Body>, SendError> {
        let (reply, mut upload) =
            self.sender.clone().send_request(head, body.is_empty()).map_err(|e| self.refuse(e))?;
        if !body.is_empty() {
            // This fails only when the stream is over, and then the reply says why.
            let _ = upload.send_data(body, true);
        }
        match reply.await {
            Ok(reply) => Ok(reply.map(|stream| Body::new(Download { stream, _lease: self }))),
            Err(error) if was_unread(&error) => Err(self.refuse(error)),
            Err(error) => Err(SendError::Broken(error.into())),
        }
    }

    fn refuse(&self, error: h2::Error) -> SendError {
        self.refusing.store(true, Ordering::Relaxed);
        SendError::Refused(error.into())
    }
}

/// A graceful GOAWAY fails only the streams that the server has not begun.
fn was_unread(error: &h2::Error) -> bool {
    error.is_remote()
        && error.reason() == Some(if error.is_go_away() { Reason::NO_ERROR } else { Reason::REFUSED_STREAM })
}

async fn until_silent(mut pings: PingPong, interval: Duration) {
    loop {
        sleep(interval).await;
        if timeout(interval / 2, pings.ping(Ping::opaque())).await.is_err() {
            return;
        }
    }
}

struct Download {
    stream: RecvStream,
    _lease: Arc<Http2>,
}

impl hyper::body::Body for Download {
    type Data = Bytes;
    type Error = h2::Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, h2::Error>>> {
        let Some(chunk) = ready!(self.stream.poll_data(cx)?) else {
            return self.stream.poll_trailers(cx).map(|trailers| Some(trailers.transpose()?.map(Frame::trailers)));
        };
        self.stream.flow_control().release_capacity(chunk.len())?;
        Poll::Ready(Some(Ok(Frame::data(chunk))))
    }
}
