//! Keys that come from outside the cluster.

use std::future::{poll_fn, ready};
use std::panic::AssertUnwindSafe;
use std::task::{Context, Poll, Waker};

use futures_util::StreamExt;
use futures_util::stream::{BoxStream, SelectAll, select_all};
use parking_lot::Mutex;
use skeg_queue::Queue;
use tokio::task::coop::consume_budget;

use crate::Key;

/// The streams, and the waker of the task that forwards them.
pub(crate) struct Triggers(Mutex<(SelectAll<BoxStream<'static, Key>>, Waker)>);

impl Triggers {
    pub(super) fn new(streams: Vec<BoxStream<'static, Key>>) -> Self {
        // A stream that panics has ended, and stops nothing else.
        let confined = |keys: BoxStream<'static, Key>| {
            AssertUnwindSafe(keys).catch_unwind().filter_map(|key| ready(key.ok())).boxed()
        };
        Self(Mutex::new((select_all(streams.into_iter().map(confined)), Waker::noop().clone())))
    }

    pub(super) async fn forward(&self, queue: &Queue<Key>) {
        let next = |cx: &mut Context<'_>| {
            self.0.lock().1.clone_from(cx.waker());
            self.pass_one(queue)
        };
        while poll_fn(next).await.is_some() {
            consume_budget().await;
        }
    }

    /// Anyone may call this, to be sure that no key is on its way to a queue that looks idle.
    pub(crate) fn pass_one(&self, queue: &Queue<Key>) -> Poll<Option<()>> {
        let (keys, waker) = &mut *self.0.lock();
        keys.poll_next_unpin(&mut Context::from_waker(waker)).map(|key| key.map(|key| queue.add(key)))
    }
}
