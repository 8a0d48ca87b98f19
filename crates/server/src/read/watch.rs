//! A watch: where it starts, which changes it reports, and when it ends.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use skeg_core::{Reason, Status, Value, map};
use skeg_store::{Event, Page, ReadError, Record, Revision, Store, Watcher};
use tokio::time::{Instant, Sleep};
use tokio_util::sync::CancellationToken;

use super::events::{Change, EventWriter};
use super::list::next_batch;
use super::selection::Selection;
use super::{Presenter, Subject, reach, unreadable};
use crate::Result;
use crate::cluster::Cluster;
use crate::load::{Scarce, Share};
use crate::registry::Served;
use crate::reply::{Content, Reply};
use crate::request::{ListOptions, Request, Target, parse_revision};

const BOOKMARK_EVERY: Duration = Duration::from_secs(60);
/// A watch without a timeout lasts a random time in this range, so that clients do not all come back at once.
const USUAL_SECONDS: std::ops::Range<u64> = 1800..3600;
/// A list of this many objects takes as much memory as a watch does.
const RECORDS_PER_WATCH: usize = 1000;
/// Events that are ready together are sent together, up to about this size.
const CHUNK: usize = 256 << 10;
/// A send costs several times what an event in it does. So where a resource has many watchers, each rests a moment
/// after sending, and what happens meanwhile goes out together. An event after a quiet time is never held back.
const REST_PER_WATCHER: Duration = Duration::from_micros(50);
const RESTS: std::ops::RangeInclusive<Duration> = Duration::from_millis(2)..=Duration::from_millis(8);

/// An extension of a request for a watch, made in this process: each time that the watch has sent all changes up to
/// the revision in the channel, it says so with a bookmark.
#[derive(Clone, Debug)]
pub struct BookmarkAt(pub tokio::sync::watch::Receiver<Revision>);

pub(crate) async fn watch(
    cluster: &Arc<Cluster>,
    request: &Request,
    served: &Served,
    target: &Target<'_>,
) -> Result<Reply> {
    let writer = EventWriter::new(Presenter::new(request, served, Subject::Events)?);
    let options = ListOptions::for_watch(request)?;
    let selection = Selection::new(served, target, &options)?;
    let asked = parse_revision(&options.resource_version)?;
    let (start, initial) = if options.send_initial_events.unwrap_or(asked.is_none()) {
        reach(&cluster.store, asked).await?;
        let (listing, _) = selection.list(&cluster.store, Page::default()).await?;
        (listing.revision, listing.records)
    } else {
        (asked.unwrap_or_else(|| cluster.store.revision()), Vec::new())
    };

    let claim = request.flow.as_ref().filter(|_| initial.len() >= RECORDS_PER_WATCH);
    let claim = claim.map(|flow| flow.take_now(Scarce::Watches, initial.len() / RECORDS_PER_WATCH)).transpose()?;

    let media_type = writer.media_type();
    let watcher = match cluster.store.watch_through(selection.sieves(), selection.scope.clone(), start) {
        Ok(watcher) => watcher,
        Err(error) => return Ok(Reply::whole(media_type, writer.error(&gone(error, start))?)),
    };
    let seconds =
        options.timeout_seconds.and_then(|seconds| u64::try_from(seconds).ok()).filter(|seconds| *seconds > 0);
    let timeout = Duration::from_secs(seconds.unwrap_or_else(|| fastrand::u64(USUAL_SECONDS)));
    let watch = Watch {
        cluster: cluster.clone(),
        end: end(cluster.store.clone(), served.collection.lifetime.clone(), timeout).boxed(),
        next_bookmark: options.allow_watch_bookmarks.then(|| Box::pin(tokio::time::sleep(BOOKMARK_EVERY))),
        prompts: request.head.extensions.get().cloned().filter(|_| options.allow_watch_bookmarks),
        announced: start,
        marks_initial_end: options.allow_watch_bookmarks && options.send_initial_events == Some(true),
        phase: Phase::Initial(initial.into_iter(), start),
        claim,
        pending: VecDeque::new(),
        audience: served.collection.audience.clone(),
        rest: None,
        selection,
        watcher,
        writer,
    };
    let events = stream::unfold(Box::new(watch), |mut watch| async { Some((watch.next().await?, watch)) });
    Ok(Reply::new(media_type, Content::Events(events.boxed())))
}

/// A server that has lost etcd would stay silent, so it sends its watchers on to another.
fn end(store: Store, lifetime: CancellationToken, timeout: Duration) -> impl Future<Output = ()> {
    tokio::time::timeout(timeout, async move { lifetime.run_until_cancelled(store.lost()).await }).map(drop)
}

/// A revision from the future comes from an earlier life of the store, so it is as gone as an old one.
fn gone(error: ReadError, asked: Revision) -> Status {
    Status::new(Reason::Expired, unreadable(error, asked).message)
}

struct Watch {
    cluster: Arc<Cluster>,
    selection: Selection,
    watcher: Watcher,
    writer: EventWriter,
    /// Taken from the store and not yet sent.
    pending: VecDeque<Event>,
    audience: Arc<()>,
    /// How long to wait before taking more.
    rest: Option<Duration>,
    phase: Phase,
    /// Pays for the initial objects until they are sent.
    claim: Option<Share>,
    end: BoxFuture<'static, ()>,
    next_bookmark: Option<Pin<Box<Sleep>>>,
    prompts: Option<BookmarkAt>,
    /// The revision of the last bookmark that was prompted.
    announced: Revision,
    marks_initial_end: bool,
}

enum Phase {
    /// Sending the objects that there were at this revision.
    Initial(std::vec::IntoIter<Record>, Revision),
    Live,
    /// Sending what happened up to this revision, such as the deletions that came before that of their CRD.
    Ending(Revision),
    Over,
}

impl Watch {
    async fn next(&mut self) -> Option<Result<Bytes>> {
        while !matches!(self.phase, Phase::Over) {
            match self.advance().await {
                Ok(chunk) if chunk.is_empty() => {}
                Ok(chunk) => return Some(Ok(chunk)),
                Err(status) => {
                    self.phase = Phase::Over;
                    return Some(self.writer.error(&status));
                }
            }
        }
        None
    }

    /// Takes one step, which may leave nothing to send.
    async fn advance(&mut self) -> Result<Bytes> {
        if !self.pending.is_empty() {
            return self.send_pending().await;
        } else if let Some(rest) = self.rest.take() {
            tokio::time::sleep(rest).await;
        }
        let (mut out, mut events) = (Vec::new(), Vec::from(std::mem::take(&mut self.pending)));
        match &mut self.phase {
            Phase::Initial(records, _) if records.len() > 0 => {
                self.writer.objects(Change::Added, &mut next_batch(records).0, &mut out).await?;
            }
            Phase::Initial(_, revision) => {
                if self.marks_initial_end {
                    self.writer.bookmark(*revision, map! {"k8s.io/initial-events-end": "true"}, &mut out)?;
                }
                (self.phase, self.claim) = (Phase::Live, None);
            }
            Phase::Live => tokio::select! {
                biased;
                () = &mut self.end => self.phase = Phase::Ending(self.cluster.store.revision()),
                () = due(&mut self.next_bookmark) => self.writer.bookmark(self.watcher.progress(), Value::Null, &mut out)?,
                taken = self.watcher.next(&mut events) => taken.map_err(|error| gone(error, self.watcher.progress()))?,
                Some(()) = prompted(&mut self.prompts, self.announced) => {
                    self.announced = self.watcher.progress();
                    self.writer.bookmark(self.announced, Value::Null, &mut out)?;
                }
            },
            Phase::Ending(last) => {
                let is_behind = self.watcher.progress() < *last;
                let taken =
                    is_behind.then(|| tokio::task::unconstrained(self.watcher.next(&mut events)).now_or_never());
                if taken.flatten().transpose().map_err(|error| gone(error, self.watcher.progress()))?.is_none() {
                    if self.next_bookmark.is_some() {
                        self.writer.bookmark(self.watcher.progress(), Value::Null, &mut out)?;
                    }
                    self.phase = Phase::Over;
                }
            }
            Phase::Over => {}
        }
        self.pending = events.into();
        Ok(out.into())
    }

    async fn send_pending(&mut self) -> Result<Bytes> {
        let (mut frames, mut size) = (Vec::new(), 0);
        while size < CHUNK
            && let Some(event) = self.pending.pop_front()
        {
            let (change, record) = match (self.selected(&event.before).await?, self.selected(&event.after).await?) {
                (None, Some(after)) => (Change::Added, after),
                (Some(_), Some(after)) => (Change::Modified, after),
                (Some(before), None) => (Change::Deleted, before),
                (None, None) => continue,
            };
            let frame = self.writer.change(&self.cluster.frames, change, record, event.revision).await?;
            size += frame.len();
            frames.push(frame);
        }
        let rest = (REST_PER_WATCHER * Arc::strong_count(&self.audience) as u32).min(*RESTS.end());
        // A watcher that fills its chunks is behind, and must not fall further back.
        self.rest = (RESTS.contains(&rest) && (1..CHUNK).contains(&size)).then_some(rest);
        Ok(if frames.len() == 1 { frames.remove(0) } else { frames.concat().into() })
    }

    async fn selected<'a>(&mut self, record: &'a Option<Record>) -> Result<Option<&'a Record>> {
        Ok(match record {
            Some(record) if self.selection.matches(record).await? => Some(record),
            _ => None,
        })
    }
}

/// Waits for the next bookmark, which never comes for a watcher that wants none.
async fn due(timer: &mut Option<Pin<Box<Sleep>>>) {
    let Some(timer) = timer else { return std::future::pending().await };
    timer.as_mut().await;
    timer.as_mut().reset(Instant::now() + BOOKMARK_EVERY);
}

async fn prompted(prompts: &mut Option<BookmarkAt>, announced: Revision) -> Option<()> {
    prompts.as_mut()?.0.wait_for(|wanted| *wanted > announced).await.ok().map(drop)
}
