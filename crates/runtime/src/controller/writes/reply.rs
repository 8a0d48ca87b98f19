//! What the reply to a write says has happened.

use http::{Response, StatusCode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use skeg_client::{Body, Encoding, Error, Result};
use skeg_codec::Format;
use skeg_codec::protobuf::framing;
use skeg_core::Str;

use super::target::Target;
use crate::{Cached, Key};

pub(super) enum Outcome {
    Refused,
    /// The object is at this revision.
    Stored(u64),
    /// The object, which existed at `revision`, may be gone now.
    Ended {
        uid: Str,
        revision: u64,
    },
    Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: Str,
    uid: Str,
    resource_version: Str,
    deletion_timestamp: Option<IgnoredAny>,
    deletion_grace_period_seconds: Option<i64>,
    finalizers: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
struct Status {
    details: Details,
}

#[derive(Deserialize)]
struct Details {
    uid: Str,
}

/// Whether the server has certainly changed nothing.
pub(super) fn is_refusal(response: &Result<Response<Body>>) -> bool {
    match response {
        Ok(response) => response.status().is_client_error() && response.status() != StatusCode::REQUEST_TIMEOUT,
        Err(error) => matches!(error, Error::Unreachable { .. } | Error::Request(_) | Error::Config(_)),
    }
}

impl Outcome {
    /// Reads a successful reply, and gives `target` the name of what was created. `before` is what was cached.
    pub(super) fn of(body: &[u8], target: &mut Target, before: Option<&Cached>) -> Self {
        let object = match Format::recognize(body) {
            Format::Protobuf => framing::open(body, None).ok().map(|(id, message)| (Encoding::Protobuf(id), message)),
            _ => Some((Encoding::Json, body)),
        };
        let Some((encoding, bytes)) = object else { return Self::Unknown };
        let metadata: Metadata = encoding.decode_metadata(bytes).unwrap_or_default();
        let Some(revision) = metadata.resource_version.parse().ok().filter(|_| !metadata.name.is_empty()) else {
            return encoding.decode(bytes).ok().and_then(|it| Self::of_status(it, before?)).unwrap_or(Self::Unknown);
        };
        if target.key.name().is_empty() {
            target.key = Key::new(target.key.namespace(), &metadata.name);
        }
        // The write that removes the last finalizer deletes the object, but is answered with its earlier revision.
        let lingers = metadata.finalizers.is_some_and(|finalizers| !finalizers.is_empty())
            || metadata.deletion_grace_period_seconds.is_some_and(|seconds| seconds > 0);
        let is_stored = if metadata.deletion_timestamp.is_some() { lingers } else { !target.deletes };
        if is_stored { Self::Stored(revision) } else { Self::Ended { uid: metadata.uid, revision } }
    }

    /// Most deletions are answered with a status, which has no revision.
    fn of_status(Status { details: Details { uid } }: Status, before: &Cached) -> Option<Self> {
        (before.uid() == uid).then_some(Self::Ended { uid, revision: before.revision()? })
    }
}
