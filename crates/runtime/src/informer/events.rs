//! One handler's stream of events.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use foldhash::HashMap;
use futures_util::task::AtomicWaker;
use futures_util::{Stream, stream};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::task::coop;
use tokio::time::{Sleep, sleep};

use super::backlog::Backlog;
use crate::cache::{Change, Observer};
use crate::{Cached, Event, Informer, Key, Origin};

/// An endless stream of an informer's events, in order.
///
/// It never holds up the informer or another handler. Once it is 1,024 events behind, further ones for the same
/// object are merged. A version that does not decode is reported and skipped.
#[must_use = "a stream does nothing unless it is polled"]
pub struct Events<K> {
    informer: Informer<K>,
    inbox: Arc<Inbox>,
    resync: Option<(Duration, Pin<Box<Sleep>>)>,
    /// For each object whose latest version did not decode, the last that did, if any.
    skipped: HashMap<Key, Option<Cached>>,
}

#[derive(Default)]
struct Inbox {
    backlog: Mutex<Backlog>,
    reader: AtomicWaker,
}

impl Observer for Inbox {
    fn observe(&self, Change { old, new, is_deletion }: Change<&Cached>, _: Origin) {
        self.backlog.lock().push(Change { old: old.cloned(), new: new.clone(), is_deletion });
        self.reader.wake();
    }
}

impl<K> Events<K> {
    pub(super) fn new(informer: Informer<K>) -> Self {
        let inbox = Arc::<Inbox>::default();
        informer.store().attach(inbox.clone());
        Self { informer, inbox, resync: None, skipped: HashMap::default() }
    }

    /// Also gives an [`Event::Updated`] for every object once in each `period`, from the cache. Zero means never.
    pub fn resync(self, period: Duration) -> Self {
        Self { resync: (!period.is_zero()).then(|| (period, Box::pin(sleep(period)))), ..self }
    }

    /// The same events undecoded, for a handler that needs only metadata, or not every object.
    pub fn cached(mut self) -> impl Stream<Item = Event<Cached>> + Unpin {
        stream::poll_fn(move |cx| self.poll_change(cx).map(|change| Some(change.into())))
    }

    fn poll_change(&mut self, cx: &mut Context<'_>) -> Poll<Change<Cached>> {
        let turn = ready!(coop::poll_proceed(cx));
        while let Some((period, timer)) = &mut self.resync
            && timer.as_mut().poll(cx).is_ready()
        {
            timer.set(sleep(*period));
            self.informer.store().resync(&*self.inbox);
        }
        let mut backlog = self.inbox.backlog.lock();
        let Some(change) = backlog.pop() else {
            self.inbox.reader.register(cx.waker());
            return Poll::Pending;
        };
        turn.made_progress();
        Poll::Ready(change)
    }
}

impl<K: DeserializeOwned> Events<K> {
    /// The event as it is to a handler that has seen only the versions that decode.
    fn decode(&mut self, Change { old, new, is_deletion }: Change<Cached>) -> Option<Event<K>> {
        let store = self.informer.store();
        let skipped = if self.skipped.is_empty() { None } else { self.skipped.remove(&new.key()) };
        let old = skipped.unwrap_or(old);
        if is_deletion {
            return old.and_then(|old| store.decode(&new).or_else(|| store.decode(&old))).map(Event::Deleted);
        }
        let Some(decoded) = store.decode(&new) else {
            self.skipped.insert(new.key(), old);
            return None;
        };
        Some(Change::to(decoded, old.and_then(|old| store.decode(&old))).into())
    }
}

impl<K: DeserializeOwned> Stream for Events<K> {
    type Item = Event<K>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Event<K>>> {
        loop {
            let change = ready!(self.poll_change(cx));
            if let Some(event) = self.decode(change) {
                return Poll::Ready(Some(event));
            }
        }
    }
}

impl<K> fmt::Debug for Events<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Events").field(&self.informer).finish()
    }
}
