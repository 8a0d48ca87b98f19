//! Events, which `kubectl describe` shows beside an object.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::api::events::v1::{Event, EventSeries};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use skeg_client::{Client, Kind, ObjectMeta};
use skeg_core::names;
use skeg_queue::Queue;

/// The API's limits, in bytes.
const MAX_NOTE: usize = 1024;
const MAX_WORD: usize = 128;
/// How many different events are remembered, or waiting to be sent.
const CAPACITY: usize = 4096;
/// A repeat after this long is a new event, as in client-go.
const SERIES_GAP: SignedDuration = SignedDuration::from_mins(6);
/// An event that keeps repeating is written this often.
const SERIES_PAUSE: Duration = Duration::from_secs(60);
const MAX_RETRIES: u32 = 12;

/// Records events without waiting: they are sent in the background, and repeats are counted in one Event.
///
/// It needs the permissions `create` and `patch` on `events` in `events.k8s.io`.
#[derive(Clone)]
pub struct Recorder(Arc<Handle>);

/// Lets the sender finish once no recorder is left.
struct Handle(Arc<Shared>);

struct Shared {
    reporter: String,
    queue: Queue<Arc<Occasion>>,
    events: Mutex<HashMap<Arc<Occasion>, Entry>>,
}

/// What makes two events the same.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Occasion {
    /// The uid, kind, namespace and name.
    object: [Option<String>; 4],
    type_: &'static str,
    reason: String,
    note: String,
}

struct Entry {
    event: Event,
    last_seen: Timestamp,
    is_sent: bool,
}

impl Recorder {
    /// Reports as `reporter`, a name such as `example.com/backups`. Must be called within a tokio runtime.
    pub fn new(client: &Client, reporter: &str) -> Self {
        let shared = Arc::new(Shared { reporter: reporter.into(), queue: Queue::default(), events: Mutex::default() });
        tokio::spawn(shared.clone().send(client.clone()));
        Self(Arc::new(Handle(shared)))
    }

    /// Records that something went as it should. `reason` is one word in upper camel case, and `note` is for people.
    pub fn normal(&self, object: &impl Kind, reason: &str, note: &str) {
        self.0.0.record(object.object_ref(&()), "Normal", reason, note);
    }

    /// Records that something needs attention.
    pub fn warning(&self, object: &impl Kind, reason: &str, note: &str) {
        self.0.0.record(object.object_ref(&()), "Warning", reason, note);
    }

    /// Waits until no event is being sent or about to be. Some may be waiting for another try.
    pub async fn flushed(&self) {
        self.queue().idle().await;
    }

    pub(crate) fn queue(&self) -> &Queue<Arc<Occasion>> {
        &self.0.0.queue
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recorder").field(&self.0.0.reporter).finish()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.0.queue.close();
    }
}

impl Shared {
    fn record(&self, regarding: ObjectReference, type_: &'static str, reason: &str, note: &str) {
        let object = [&regarding.uid, &regarding.kind, &regarding.namespace, &regarding.name].map(Clone::clone);
        let occasion = Arc::new(Occasion { object, type_, reason: cut(reason, MAX_WORD), note: cut(note, MAX_NOTE) });
        let (now, mut events) = (Timestamp::now(), self.events.lock());
        if let Some(entry) = events.get_mut(&occasion).filter(|it| now.duration_since(it.last_seen) < SERIES_GAP) {
            let count = entry.event.series.as_ref().map_or(2, |series| series.count.saturating_add(1));
            entry.event.series = Some(EventSeries { count, last_observed_time: MicroTime(now) });
            (entry.last_seen, entry.is_sent) = (now, false);
            return self.queue.add_after(occasion, if count == 2 { Duration::ZERO } else { SERIES_PAUSE });
        }
        if events.len() >= CAPACITY {
            return tracing::warn!(reason, "dropped an event, because too many are waiting to be sent");
        }
        let event = self.event(regarding, &occasion, now);
        events.insert(occasion.clone(), Entry { event, last_seen: now, is_sent: false });
        if events.len() == CAPACITY {
            events.retain(|_, entry| !entry.is_sent);
        }
        self.queue.add(occasion);
    }

    fn event(&self, regarding: ObjectReference, occasion: &Occasion, now: Timestamp) -> Event {
        let suffix = format!("{:016x}", fastrand::u64(..));
        let name = format!("{}.{suffix}", regarding.name.as_deref().unwrap_or_default());
        // Some kinds allow names that an Event's cannot begin with.
        let name = if names::dns_subdomain(&name).is_empty() { name } else { suffix };
        let namespace = regarding.namespace.clone().unwrap_or_else(|| "default".into());
        Event {
            metadata: ObjectMeta { name: Some(name), namespace: Some(namespace), ..ObjectMeta::default() },
            regarding: Some(regarding),
            type_: Some(occasion.type_.into()),
            action: Some(occasion.reason.clone()),
            reason: Some(occasion.reason.clone()),
            note: Some(occasion.note.clone()),
            event_time: Some(MicroTime(now)),
            reporting_controller: Some(self.reporter.clone()),
            reporting_instance: Some(cut(&crate::instance::host(), MAX_WORD)),
            ..Event::default()
        }
    }

    async fn send(self: Arc<Self>, client: Client) {
        let api = client.api_all::<Event>();
        while let Some(work) = self.queue.take().await {
            let Some(event) = self.events.lock().get(work.key()).map(|entry| entry.event.clone()) else {
                work.done();
                continue;
            };
            // An apply can be repeated after a lost reply, and brings back an Event that has expired.
            if let Err(error) = api.apply(&event, &self.reporter).force().await {
                let may_pass =
                    error.status().is_none_or(|status| status.code >= 500 || matches!(status.code, 409 | 429));
                if may_pass && work.failures() < MAX_RETRIES {
                    work.retry();
                    continue;
                }
                tracing::warn!(reason = work.key().reason, error = error.to_string(), "cannot record an event");
            }
            self.mark_sent(work.key(), &event);
            work.done();
        }
    }

    fn mark_sent(&self, occasion: &Occasion, event: &Event) {
        let mut events = self.events.lock();
        if events.len() >= CAPACITY {
            events.remove(occasion);
        } else if let Some(entry) = events.get_mut(occasion) {
            entry.is_sent = entry.event == *event;
        }
    }
}

fn cut(text: &str, limit: usize) -> String {
    text[..text.floor_char_boundary(limit)].into()
}
