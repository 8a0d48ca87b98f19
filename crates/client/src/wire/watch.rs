//! The events of a watch.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes, BytesMut};
use futures_util::{Stream, StreamExt};
use serde::de::DeserializeOwned;
use skeg_codec::Format;
use skeg_codec::protobuf::framing;
use skeg_core::Value;
use skeg_schema::builtin::TypeId;

use super::json::{Cursor, separators};
use super::scan::Scan;
use super::{Encoding, RawObject};
use crate::{Chunks, Error, Result};

/// A change to an object, or a sign of progress.
#[derive(Clone, Debug, PartialEq)]
pub enum WatchEvent<K> {
    /// The object is new, or has come to match the selectors.
    Added(K),
    /// The object has changed.
    Modified(K),
    /// The object is gone, or has ceased to match the selectors.
    Deleted(K),
    /// Every change up to a version has been sent.
    Bookmark {
        /// The version to resume from.
        resource_version: String,
        /// Whether this ends the [initial events](crate::Call::initial_events).
        initial_events_end: bool,
    },
}

/// A stream of events, until the server ends the watch.
///
/// An object that cannot be decoded is an [`Error::Decode`], and the stream goes on. Any other error is its last item.
#[must_use = "a stream does nothing unless it is polled"]
pub struct Watch<K> {
    /// Absent once the watch is over.
    events: Option<Events>,
    decode: fn(RawObject) -> Result<K>,
}

impl Watch<RawObject> {
    pub(crate) fn new(chunks: Chunks, keep_managed_fields: bool) -> Result<Self> {
        let format = chunks.format()?;
        let events = Events {
            chunks,
            format,
            unread: BytesMut::new(),
            scan: Scan::default(),
            last_type: None,
            keep_managed_fields,
        };
        Ok(Self { events: Some(events), decode: Ok })
    }

    pub(crate) fn decoded<K: DeserializeOwned>(self) -> Watch<K> {
        Watch { events: self.events, decode: |object| object.decode() }
    }
}

impl<K> Stream for Watch<K> {
    type Item = Result<WatchEvent<K>>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Some(events) = &mut self.events else { return Poll::Ready(None) };
        let event = ready!(events.poll(cx));
        if !matches!(event, Ok(Some(_))) {
            self.events = None;
        }
        Poll::Ready(event.transpose().map(|event| match event? {
            WatchEvent::Added(object) => (self.decode)(object).map(WatchEvent::Added),
            WatchEvent::Modified(object) => (self.decode)(object).map(WatchEvent::Modified),
            WatchEvent::Deleted(object) => (self.decode)(object).map(WatchEvent::Deleted),
            WatchEvent::Bookmark { resource_version, initial_events_end } => {
                Ok(WatchEvent::Bookmark { resource_version, initial_events_end })
            }
        }))
    }
}

impl<K> fmt::Debug for Watch<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").finish_non_exhaustive()
    }
}

struct Events {
    chunks: Chunks,
    format: Format,
    unread: BytesMut,
    scan: Scan,
    last_type: Option<TypeId>,
    keep_managed_fields: bool,
}

impl Events {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<WatchEvent<RawObject>>>> {
        loop {
            if let Some(frame) = self.frame() {
                return Poll::Ready(self.event(&frame).map(Some));
            }
            match ready!(self.chunks.poll_next_unpin(cx)) {
                Some(chunk) => self.unread.extend_from_slice(&chunk?),
                None if self.unread.is_empty() => return Poll::Ready(Ok(None)),
                None => return Poll::Ready(Err(Error::Disconnected("an event is cut short".into()))),
            }
        }
    }

    /// Takes the bytes of the next event, if they are all there.
    fn frame(&mut self) -> Option<Bytes> {
        if self.format == Format::Protobuf {
            let (length, rest) = self.unread.split_first_chunk::<4>()?;
            let length = rest.get(..u32::from_be_bytes(*length) as usize)?.len();
            return Some(self.unread.split_to(4 + length).freeze().slice(4..));
        }
        self.unread.advance(separators(&self.unread));
        self.scan.length(&self.unread).map(|length| self.unread.split_to(length).freeze())
    }

    fn event(&mut self, frame: &Bytes) -> Result<WatchEvent<RawObject>> {
        let (event_type, object) = match self.format {
            Format::Protobuf => framing::event(frame).map_err(Error::malformed)?,
            _ => json_event(frame).ok_or_else(|| Error::malformed("it is not a watch event"))?,
        };
        let object = RawObject::of_body(frame.slice_ref(object), self.format, self.last_type)?;
        if let Encoding::Protobuf(id) = object.encoding {
            self.last_type = Some(id);
        }
        let change = match event_type {
            b"ADDED" => WatchEvent::Added,
            b"MODIFIED" => WatchEvent::Modified,
            b"DELETED" => WatchEvent::Deleted,
            b"BOOKMARK" => return object.decode().map(|object| bookmark(&object)),
            b"ERROR" => return Err(object.to_status()?.into()),
            other => return Err(Error::malformed(format!("unknown type of event \"{}\"", other.escape_ascii()))),
        };
        object.trimmed(self.keep_managed_fields).map(change)
    }
}

/// An event has two members, so the second need not be scanned again to find its end.
fn json_event(frame: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut members = Cursor::new(frame).enter(b'{')?;
    let (first_key, first) = (members.pass()?, members.pass()?);
    members.pass()?;
    let second = members.rest().strip_suffix(b"}")?.trim_ascii_end();
    let (event_type, object) = if first_key == br#""type""# { (first, second) } else { (second, first) };
    Some((event_type.strip_prefix(b"\"")?.strip_suffix(b"\"")?, object))
}

fn bookmark(object: &Value) -> WatchEvent<RawObject> {
    WatchEvent::Bookmark {
        resource_version: object.resource_version().into(),
        initial_events_end: object.annotation("k8s.io/initial-events-end") == Some("true"),
    }
}
