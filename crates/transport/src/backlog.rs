//! Output that has been made and not yet sent, which is what a client that stops reading costs.
//!
//! hyper buffers a fixed amount for each answer, and there may be a thousand answers on each connection. So every
//! chunk is counted until hyper drops it. While there is too much, no more is made for those who have some waiting.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Buf;
use futures_util::future::BoxFuture;
use hyper::body::{Body, Frame, SizeHint};
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::lobby::{Lobby, Place};

/// Above this, a connection gets nothing more until it has taken what it has.
pub(crate) const SHORT: usize = 16 << 20;
/// Above this, no stream goes on. A request is still answered if its connection has nothing waiting.
const FULL: usize = 2 * SHORT;
/// Above this, connections are closed at once, and no request begins until their output has been freed.
pub(crate) const OVERFLOWING: usize = 4 * SHORT;
/// About the memory of an answer, apart from its bytes.
const OVERHEAD: usize = 4 << 10;
/// A connection may keep room for this many requests unnoticed.
pub(crate) const FEW_REQUESTS: usize = 64;
const LARGE_ANSWER: u64 = 16 << 10;

/// The unsent output of all connections.
pub(crate) struct Outbox {
    opened: Instant,
    bytes: AtomicUsize,
    shrank: Notify,
    /// Tells the listener to look for connections to close.
    pub(crate) swelled: Notify,
    /// The requests whose tasks have yet to run.
    arrived: Arc<Lobby>,
    /// The requests that wait for their connection's output to be read.
    held: Lobby,
}

/// The unsent output of one connection.
pub(crate) struct Backlog {
    outbox: Arc<Outbox>,
    bytes: AtomicUsize,
    /// When a chunk last left, or came to an empty backlog, in milliseconds since the outbox was opened.
    moved: AtomicU64,
    emptied: Notify,
    /// The most requests that there have been at once. h2 never gives back the room that they took.
    most_requests: AtomicUsize,
}

impl Outbox {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self {
            opened: Instant::now(),
            bytes: 0.into(),
            shrank: Notify::new(),
            swelled: Notify::new(),
            arrived: Arc::default(),
            held: Lobby::default(),
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes.load(SeqCst)
    }

    pub(crate) fn age(&self) -> Duration {
        self.opened.elapsed()
    }

    /// This waits for the listener alone, never for a client.
    async fn subside(&self) {
        while self.bytes() > OVERFLOWING {
            let shrank = self.shrank.notified();
            if self.bytes() > OVERFLOWING {
                shrank.await;
            }
        }
    }

    pub(crate) fn backlog(self: &Arc<Self>) -> Arc<Backlog> {
        let (bytes, moved, emptied, most_requests) = Default::default();
        let backlog = Backlog { outbox: self.clone(), bytes, moved, emptied, most_requests };
        backlog.touch();
        Arc::new(backlog)
    }
}

impl Backlog {
    pub(crate) fn bytes(&self) -> usize {
        self.bytes.load(SeqCst)
    }

    /// The [`Outbox::age`] at which this last moved.
    pub(crate) fn moved(&self) -> Duration {
        Duration::from_millis(self.moved.load(Relaxed))
    }

    pub(crate) fn arrived(&self) -> &Arc<Lobby> {
        &self.outbox.arrived
    }

    /// About how many requests are under way. Beside the listener and the connection, only they hold the backlog.
    pub(crate) fn requests(self: &Arc<Self>) -> usize {
        Arc::strong_count(self).saturating_sub(2)
    }

    /// For how many more requests the connection keeps room than it has.
    pub(crate) fn spare_room(self: &Arc<Self>) -> usize {
        self.most_requests.load(Relaxed).saturating_sub(self.requests())
    }

    /// Notes a new request, which must hold the backlog already.
    pub(crate) fn arrive(self: &Arc<Self>) -> Place {
        let requests = self.requests();
        if self.most_requests.fetch_max(requests, Relaxed) / FEW_REQUESTS < requests / FEW_REQUESTS {
            self.outbox.swelled.notify_one();
        }
        self.outbox.arrived.enter()
    }

    /// Waits until a request may begin. If too many wait already it is refused, in a way that lets clients repeat it.
    pub(crate) async fn admit(self: &Arc<Self>, arrival: Place) -> Result<(), h2::Error> {
        self.outbox.subside().await;
        drop(arrival);
        let Some(room) = self.shortage(usize::MAX) else { return Ok(()) };
        if self.outbox.held.is_full() {
            return Err(h2::Reason::REFUSED_STREAM.into());
        }
        let _place = self.outbox.held.enter();
        room.await;
        Ok(())
    }

    /// Judges the answer to a read, which may have queued since it was admitted. It can be asked for again.
    pub(crate) fn keep(&self, length: u64) -> Result<(), h2::Error> {
        let is_excess = length > LARGE_ANSWER && self.bytes() > 0 && self.outbox.bytes() > FULL;
        if is_excess { Err(h2::Reason::REFUSED_STREAM.into()) } else { Ok(()) }
    }

    /// What to wait for, if more output must wait. `most` is the total that holds up even an empty backlog.
    fn shortage(self: &Arc<Self>, most: usize) -> Option<BoxFuture<'static, ()>> {
        let has_room = move |this: &Self| this.outbox.bytes() <= if this.bytes() == 0 { most } else { SHORT };
        let this = (!has_room(self)).then(|| self.clone())?;
        Some(Box::pin(async move {
            loop {
                let (shrank, emptied) = (this.outbox.shrank.notified(), this.emptied.notified());
                if has_room(&this) {
                    return;
                }
                tokio::select! { () = shrank => {}, () = emptied => {} }
            }
        }))
    }

    fn add(&self, weight: usize) {
        if self.bytes.fetch_add(weight, SeqCst) == 0 {
            self.touch();
        }
        let before = self.outbox.bytes.fetch_add(weight, SeqCst);
        if (before..before + weight).contains(&SHORT) || before + weight > OVERFLOWING {
            self.outbox.swelled.notify_one();
        }
    }

    fn remove(&self, weight: usize) {
        self.touch();
        let is_empty = self.bytes.fetch_sub(weight, SeqCst) == weight;
        let before = self.outbox.bytes.fetch_sub(weight, SeqCst);
        if [SHORT, FULL, OVERFLOWING].iter().any(|mark| (before - weight..before).contains(mark)) {
            self.outbox.shrank.notify_waiters();
        } else if is_empty && before > SHORT {
            self.emptied.notify_waiters();
        }
    }

    fn touch(&self) {
        self.moved.store(self.outbox.age().as_millis() as u64, Relaxed);
    }
}

/// A body whose chunks count towards a backlog.
pub(crate) struct Metered<B> {
    body: B,
    backlog: Arc<Backlog>,
    has_begun: bool,
    room: Option<BoxFuture<'static, ()>>,
}

impl<B> Metered<B> {
    pub(crate) fn new(body: B, backlog: Arc<Backlog>) -> Self {
        Self { body, backlog, has_begun: false, room: None }
    }
}

impl<B: Body + Unpin> Body for Metered<B> {
    type Data = Unsent<B::Data>;
    type Error = B::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Self::Data>, Self::Error>>> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        // A body of known size is made already, so holding it back would only hide it.
        if self.room.is_none() && self.body.size_hint().exact().is_none() {
            self.room = self.backlog.shortage(FULL);
        }
        if let Some(room) = &mut self.room {
            ready!(room.as_mut().poll(context));
            self.room = None;
        }
        Pin::new(&mut self.body).poll_frame(context).map_ok(|frame| {
            frame.map_data(|data| {
                let weight = data.remaining() + if is_first { OVERHEAD } else { 0 };
                self.backlog.add(weight);
                Unsent { data, weight, backlog: self.backlog.clone() }
            })
        })
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// A chunk that counts until it is dropped.
pub(crate) struct Unsent<D> {
    data: D,
    weight: usize,
    backlog: Arc<Backlog>,
}

impl<D: Buf> Buf for Unsent<D> {
    fn remaining(&self) -> usize {
        self.data.remaining()
    }

    fn chunk(&self) -> &[u8] {
        self.data.chunk()
    }

    fn advance(&mut self, count: usize) {
        self.data.advance(count);
    }
}

impl<D> Drop for Unsent<D> {
    fn drop(&mut self) {
        self.backlog.remove(self.weight);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_full_outbox_takes_no_large_answer_for_a_connection_that_has_one_waiting() {
        let outbox = Outbox::new();
        let (stalled, bystander) = (outbox.backlog(), outbox.backlog());
        stalled.add(FULL);
        assert!(stalled.keep(1 << 20).is_ok());
        stalled.add(1);
        assert_eq!(
            [stalled.keep(1 << 20), stalled.keep(100), bystander.keep(1 << 20)].map(|it| it.is_ok()),
            [false, true, true]
        );
    }

    #[test]
    fn no_request_begins_while_the_outbox_overflows() {
        let outbox = Outbox::new();
        let (stalled, bystander) = (outbox.backlog(), outbox.backlog());
        stalled.add(OVERFLOWING + 1);
        let mut admission = Box::pin(bystander.admit(bystander.arrive()));
        assert!((&mut admission).now_or_never().is_none());
        stalled.remove(1);
        assert!(matches!(admission.now_or_never(), Some(Ok(()))));
    }

    #[test]
    fn only_so_many_requests_wait_for_connections_that_are_not_read() {
        let outbox = Outbox::new();
        let (stalled, bystander, mut waiting) = (outbox.backlog(), outbox.backlog(), Vec::new());
        stalled.add(SHORT + 1);
        let refusal = loop {
            let mut admission = Box::pin(stalled.admit(stalled.arrive()));
            match (&mut admission).now_or_never() {
                Some(outcome) => break outcome.unwrap_err(),
                None => waiting.push(admission),
            }
            assert!(waiting.len() <= 4096);
        };
        assert_eq!(refusal.reason(), Some(h2::Reason::REFUSED_STREAM));
        assert!(matches!(bystander.admit(bystander.arrive()).now_or_never(), Some(Ok(()))));
        stalled.remove(SHORT + 1);
        assert!(waiting.into_iter().all(|admission| matches!(admission.now_or_never(), Some(Ok(())))));
    }
}
