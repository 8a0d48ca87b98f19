//! A reply's body as it arrives.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures_util::{Stream, TryStreamExt};
use http::response::Parts;
use http::{HeaderMap, Response};
use hyper::body::Body as _;
use skeg_codec::Format;
use skeg_transport::Body;
use tokio::time::{Instant, Sleep, sleep_until};

use super::reply::format_of;
use crate::{Error, Reply, Result};

/// How long to wait for the server.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    Endless,
    /// This long each time.
    Silence(Duration),
    /// This long in all, since that moment.
    Total(Duration, Instant),
}

impl Patience {
    /// When a wait that begins now must end, and the limit that says so.
    pub(super) fn deadline(self) -> Option<(Instant, Duration)> {
        let (limit, since) = match self {
            Self::Endless => return None,
            Self::Silence(limit) => (limit, Instant::now()),
            Self::Total(limit, since) => (limit, since),
        };
        Some((since.checked_add(limit)?, limit))
    }
}

/// A stream of the pieces of a reply's body. An error is its last item.
#[must_use = "a stream does nothing unless it is polled"]
pub struct Chunks {
    pub(super) head: Parts,
    /// Absent once it has ended.
    body: Option<Body>,
    patience: Patience,
    /// Runs only while nothing arrives.
    timer: Option<(Pin<Box<Sleep>>, Duration)>,
}

impl Chunks {
    pub(super) fn new(response: Response<Body>, patience: Patience) -> Self {
        let (head, body) = response.into_parts();
        Self { head, body: Some(body), patience, timer: None }
    }

    /// The reply's headers.
    pub fn headers(&self) -> &HeaderMap {
        &self.head.headers
    }

    pub(crate) fn format(&self) -> Result<Format> {
        format_of(self.headers())
    }

    pub(super) async fn whole(mut self) -> Result<Reply> {
        let mut body = self.try_next().await?.unwrap_or_default();
        if let Some(second) = self.try_next().await? {
            let mut joined = BytesMut::from(body);
            joined.extend_from_slice(&second);
            while let Some(chunk) = self.try_next().await? {
                joined.extend_from_slice(&chunk);
            }
            body = joined.freeze();
        }
        Ok(Reply { head: self.head, body })
    }

    fn poll_chunk(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Bytes>>> {
        let Some(body) = &mut self.body else { return Poll::Ready(None) };
        while let Poll::Ready(frame) = Pin::new(&mut *body).poll_frame(cx) {
            self.timer = None;
            match frame.map(|frame| frame.map(hyper::body::Frame::into_data)) {
                Some(Ok(Ok(chunk))) if !chunk.is_empty() => return Poll::Ready(Some(Ok(chunk))),
                Some(Ok(_)) => {}
                Some(Err(error)) => return Poll::Ready(Some(Err(Error::of_service(error)))),
                None => return Poll::Ready(None),
            }
        }
        if self.timer.is_none() {
            self.timer = self.patience.deadline().map(|(deadline, limit)| (Box::pin(sleep_until(deadline)), limit));
        }
        let Some((timer, limit)) = &mut self.timer else { return Poll::Pending };
        timer.as_mut().poll(cx).map(|()| Some(Err(Error::Timeout(*limit))))
    }
}

impl Stream for Chunks {
    type Item = Result<Bytes>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Bytes>>> {
        let chunk = ready!(self.poll_chunk(cx));
        if !matches!(chunk, Some(Ok(_))) {
            self.body = None;
        }
        Poll::Ready(chunk)
    }
}

impl fmt::Debug for Chunks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks").field("status", &self.head.status).finish_non_exhaustive()
    }
}
