//! What a test can do to the watches that are open.

use std::sync::{Arc, Weak};

use bytes::{Buf, Bytes, BytesMut};
use futures_util::stream;
use http::Response;
use http::header::CONTENT_TYPE;
use http_body_util::BodyExt;
use parking_lot::Mutex;
use skeg_client::Body;
use skeg_codec::{Format, protobuf};
use skeg_core::{Reason, Status, map};
use tokio::sync::watch;
use tower::BoxError;

/// What is done to one watch.
#[derive(Clone, Copy, Default)]
struct Treatment {
    holds: usize,
    end: Option<End>,
}

#[derive(Clone, Copy)]
pub(crate) enum End {
    Broken,
    Expired,
}

type Control = watch::Sender<Treatment>;

#[derive(Default)]
pub(crate) struct Watches(Mutex<Vec<Weak<Control>>>);

/// Keeps the events of some watches from their clients, until it is dropped.
#[derive(Debug)]
#[must_use = "the watches go on as soon as this is dropped"]
pub struct HeldWatches(Vec<Weak<Control>>);

impl Drop for HeldWatches {
    fn drop(&mut self) {
        treat(&self.0, |treatment| treatment.holds -= 1);
    }
}

fn treat(watches: &[Weak<Control>], change: impl Fn(&mut Treatment)) {
    watches.iter().filter_map(Weak::upgrade).for_each(|control| control.send_modify(&change));
}

impl Watches {
    pub(crate) fn end(&self, end: End) {
        treat(&self.0.lock(), |treatment| treatment.end = treatment.end.or(Some(end)));
    }

    pub(crate) fn hold(&self) -> HeldWatches {
        let watches = self.0.lock().clone();
        treat(&watches, |treatment| treatment.holds += 1);
        HeldWatches(watches)
    }

    pub(super) fn relay(&self, response: Response<Body>) -> Response<Body> {
        let control = Arc::new(Control::default());
        let mut watches = self.0.lock();
        watches.retain(|watch| watch.strong_count() > 0);
        watches.push(Arc::downgrade(&control));
        let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let format = Format::of_content_type(media_type).unwrap_or_default();
        response.map(|body| {
            let relay = Relay { body, control, format, unfinished: BytesMut::new() };
            Body::from_stream(stream::try_unfold(Some(relay), async |relay| match relay {
                Some(relay) => relay.next().await,
                None => Ok(None),
            }))
        })
    }
}

/// The body of one watch, on its way to the client.
struct Relay {
    body: Body,
    control: Arc<Control>,
    format: Format,
    /// What has been passed on of an event that is not yet whole.
    unfinished: BytesMut,
}

impl Relay {
    /// The next chunk, and the relay unless that chunk is its last.
    async fn next(mut self) -> Result<Option<(Bytes, Option<Self>)>, BoxError> {
        let mut treatments = self.control.subscribe();
        loop {
            let Treatment { holds, end } = *treatments.borrow_and_update();
            match end {
                Some(End::Broken) => return Err("the test dropped this watch".into()),
                Some(End::Expired) if self.unfinished.is_empty() => {
                    let status = Status::new(Reason::Expired, "too old resource version: the test expired this watch");
                    return Ok(Some((error_event(&status, self.format), None)));
                }
                _ => {}
            }
            tokio::select! {
                biased;
                _ = treatments.changed() => {}
                frame = self.body.frame(), if holds == 0 || end.is_some() => {
                    let Some(frame) = frame else { return Ok(None) };
                    let chunk = frame?.into_data().unwrap_or_default();
                    self.follow(&chunk);
                    return Ok(Some((chunk, Some(self))));
                }
            }
        }
    }

    fn follow(&mut self, chunk: &[u8]) {
        self.unfinished.extend_from_slice(chunk);
        if self.format.is_text() && chunk.ends_with(b"\n") {
            self.unfinished.clear();
        }
        while self.format == Format::Protobuf
            && let Some((length, rest)) = self.unfinished.split_first_chunk::<4>()
            && let Some(event) = rest.get(..u32::from_be_bytes(*length) as usize)
        {
            self.unfinished.advance(4 + event.len());
        }
    }
}

/// How a watch that has begun reports a failure.
pub(super) fn error_event(status: &Status, format: Format) -> Bytes {
    let Some(schema) = skeg_schema::builtin::kind("meta.k8s.io/v1", "Status").filter(|_| !format.is_text()) else {
        return format!("{}\n", map! {"object": status.to_value(), "type": "ERROR"}).into();
    };
    let (mut object, mut event) = (Vec::new(), Vec::new());
    skeg_codec::encode(&status.to_value(), format, &schema, &mut object);
    protobuf::watch_frame("ERROR", &object, &mut event);
    event.into()
}
