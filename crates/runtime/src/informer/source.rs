//! Where an informer's objects come from.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryFutureExt, TryStreamExt};
use skeg_client::{Api, Call, Error, RawList, RawObject, Result, WatchEvent, verb};
use tokio::time::timeout;

const PAGE_SIZE: u32 = 500;
/// A server that takes a streaming list for a plain watch never says that the list is complete: it falls silent, or
/// goes on to changes.
const STREAM_SILENCE: Duration = Duration::from_secs(10);

/// What a [`Source`] gives. An error ends it.
pub type Changes = BoxStream<'static, Result<WatchEvent<RawObject>>>;

/// The objects that a [`Source`] is asked for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// The resource and the namespace, with the client and the format to fetch them in.
    pub api: Api<RawObject>,
    /// The label selector, or nothing.
    pub labels: String,
    /// The field selector, or nothing.
    pub fields: String,
}

/// Lists and watches for informers, which do all the retrying. [`ApiSource`] is the usual one.
pub trait Source: Send + Sync + 'static {
    /// An `Added` for each object as it is now, and then a `Bookmark` with `initial_events_end`.
    ///
    /// The stream may go on from there as a watch.
    fn list(&self, query: &Query) -> Changes;

    /// The changes after `version`. If that is too old, an error with the code 410 makes the informer list again.
    fn watch(&self, query: &Query, version: &str) -> Changes;
}

/// Lists and watches on the API server. By default it streams lists, and pages them once the server has refused that.
#[derive(Clone, Debug)]
pub struct ApiSource {
    page_size: u32,
    streams: Arc<AtomicBool>,
    /// Set when a list's version expired between two pages, as it might every time.
    expired: Arc<AtomicBool>,
}

impl Default for ApiSource {
    fn default() -> Self {
        Self { page_size: PAGE_SIZE, streams: Arc::new(true.into()), expired: Arc::default() }
    }
}

impl ApiSource {
    /// A source that never streams a list, and asks for this many objects at a time.
    pub fn paged(page_size: NonZeroU32) -> Self {
        Self { page_size: page_size.get(), streams: Arc::default(), expired: Arc::default() }
    }

    fn pages(&self, query: &Query) -> Changes {
        let list = query.narrow(query.api.list());
        let list = if self.expired.swap(false, Ordering::Relaxed) { list } else { list.page_size(self.page_size) };
        let expired = self.expired.clone();
        let objects = stream::try_unfold(Some(list.raw()), next_in_list);
        objects.inspect_err(move |error| _ = expired.fetch_or(error.is_gone(), Ordering::Relaxed)).boxed()
    }

    /// Falls back at once if nothing has been streamed, and otherwise with the informer's next attempt.
    async fn stream(self, query: Query) -> Changes {
        let mut events = opened(query.narrow(query.api.watch()).initial_events());
        match self.next_streamed(&mut events).await {
            Err(error) if is_refusal(&error) => self.pages(&query),
            first => {
                let rest = Streaming { is_listing: !first.as_ref().is_ok_and(ends_list), source: self, events };
                stream::iter([first]).chain(stream::unfold(rest, Streaming::next)).boxed()
            }
        }
    }

    async fn next_streamed(&self, events: &mut Changes) -> Result<WatchEvent<RawObject>> {
        let next = match timeout(STREAM_SILENCE, events.next()).await {
            Ok(Some(Ok(WatchEvent::Modified(_) | WatchEvent::Deleted(_))) | None) => Err(cut_short()),
            Ok(Some(event)) => event,
            Err(_) => Err(Error::Timeout(STREAM_SILENCE)),
        };
        next.inspect_err(|error| _ = self.streams.fetch_and(!is_refusal(error), Ordering::Relaxed))
    }
}

impl Source for ApiSource {
    fn list(&self, query: &Query) -> Changes {
        match self.streams.load(Ordering::Relaxed) {
            true => stream::once(self.clone().stream(query.clone())).flatten().boxed(),
            false => self.pages(query),
        }
    }

    fn watch(&self, query: &Query, version: &str) -> Changes {
        opened(query.narrow(query.api.watch()).from(version))
    }
}

impl Query {
    fn narrow<V: verb::Selects>(&self, call: Call<RawObject, V>) -> Call<RawObject, V> {
        call.labels(&self.labels).fields(&self.fields)
    }
}

/// A streaming list, and the watch that it turns into.
struct Streaming {
    source: ApiSource,
    events: Changes,
    is_listing: bool,
}

impl Streaming {
    async fn next(mut self) -> Option<(Result<WatchEvent<RawObject>>, Self)> {
        let event = match self.is_listing {
            true => self.source.next_streamed(&mut self.events).await,
            false => self.events.next().await?,
        };
        self.is_listing &= !event.as_ref().is_ok_and(ends_list);
        Some((event, self))
    }
}

fn opened(watch: Call<RawObject, verb::Watch>) -> Changes {
    watch.raw().try_flatten_stream().boxed()
}

async fn next_in_list(list: Option<RawList>) -> Result<Option<(WatchEvent<RawObject>, Option<RawList>)>> {
    let Some(mut list) = list else { return Ok(None) };
    if let Some(object) = list.next().await? {
        return Ok(Some((WatchEvent::Added(object), Some(list))));
    }
    let resource_version = list.metadata().resource_version.clone().unwrap_or_default();
    Ok(Some((WatchEvent::Bookmark { resource_version, initial_events_end: true }, None)))
}

fn ends_list(event: &WatchEvent<RawObject>) -> bool {
    matches!(event, WatchEvent::Bookmark { initial_events_end: true, .. })
}

pub(super) fn cut_short() -> Error {
    Error::Disconnected("the list is cut short".into())
}

/// Whether pages may work where a stream has failed like this. Servers refuse with 400, 403, 405, 422 and 500.
fn is_refusal(error: &Error) -> bool {
    !matches!(error, Error::Unreachable { .. }) && !error.is_not_found() && !error.is_too_many_requests()
}
