//! One object, as the server encoded it.

use std::fmt;
use std::sync::LazyLock;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skeg_codec::Format;
use skeg_codec::protobuf::{self, framing};
use skeg_core::{Status, Value};
use skeg_schema::builtin::{Releases, TypeId};

use super::json::{self, Cursor};
use crate::{Error, Result};

/// How the bytes of one object are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// JSON.
    Json,
    /// The bare protobuf message of a built-in type, without an envelope.
    Protobuf(TypeId),
}

impl Encoding {
    /// Decodes an object. An error names the object and the field.
    pub fn decode<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T> {
        self.try_decode(bytes).map_err(|problem| Error::Decode { subject: self.subject(bytes), problem })
    }

    /// Decodes an object's `metadata`, and reads no further.
    pub fn decode_metadata<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T> {
        static OBJECT_META: LazyLock<Option<TypeId>> = LazyLock::new(|| Releases::Any.named("meta.v1.ObjectMeta"));
        let found = match self {
            Self::Json => Cursor::new(bytes).value_of(br#""metadata""#).and_then(|mut it| it.pass()).zip(Some(self)),
            Self::Protobuf(_) => framing::metadata(bytes).zip(OBJECT_META.map(Self::Protobuf)),
        };
        let decoded = found.map_or_else(|| Err("it is missing".into()), |(part, encoding)| encoding.try_decode(part));
        decoded
            .map_err(|problem| Error::Decode { subject: self.subject(bytes), problem: format!("metadata: {problem}") })
    }

    pub(super) fn try_decode<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, String> {
        match self {
            Self::Json => json::decode(bytes),
            Self::Protobuf(id) => protobuf::from_message(bytes, id).map_err(|error| json::redact(&error.to_string())),
        }
    }

    fn subject(self, bytes: &[u8]) -> String {
        #[derive(Deserialize)]
        struct Named {
            metadata: Name,
        }
        #[derive(Deserialize)]
        struct Name {
            name: String,
            namespace: Option<String>,
        }
        match self.try_decode(bytes).map(|named: Named| named.metadata) {
            Ok(Name { name, namespace: Some(namespace) }) => format!("{:?}", format!("{namespace}/{name}")),
            Ok(Name { name, .. }) => format!("{name:?}"),
            Err(_) => "the reply".into(),
        }
    }
}

/// An object that has not been decoded.
///
/// Its bytes are an allocation of their own if `managedFields` were left out, and otherwise part of a larger buffer.
#[derive(Clone)]
pub struct RawObject {
    /// The object.
    pub bytes: Bytes,
    /// How to read it.
    pub encoding: Encoding,
}

impl RawObject {
    /// The object that is a whole body, or the subject of a watch event.
    pub(crate) fn of_body(body: Bytes, format: Format, likely: Option<TypeId>) -> Result<Self> {
        if format != Format::Protobuf {
            return Ok(Self { bytes: body, encoding: Encoding::Json });
        }
        let (id, message) = framing::open(&body, likely).map_err(Error::malformed)?;
        Ok(Self { bytes: body.slice_ref(message), encoding: Encoding::Protobuf(id) })
    }

    /// Decodes the object. An error names the object and the field.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        self.encoding.decode(&self.bytes)
    }

    /// The object without `managedFields`, unless they are to be kept.
    pub(crate) fn trimmed(self, keep_managed_fields: bool) -> Result<Self> {
        let bytes = match self.encoding {
            _ if keep_managed_fields => return Ok(self),
            Encoding::Json => json::without_managed_fields(&self.bytes),
            Encoding::Protobuf(_) => framing::without_managed_fields(&self.bytes).map_err(Error::malformed)?,
        };
        Ok(Self { bytes: bytes.into(), ..self })
    }

    pub(crate) fn is_status(&self) -> bool {
        let has = |key, value| Cursor::new(&self.bytes).value_of(key).is_some_and(|it| it.rest().starts_with(value));
        match self.encoding {
            Encoding::Json => has(br#""kind""#, br#""Status""#) && has(br#""apiVersion""#, br#""v1""#),
            Encoding::Protobuf(id) => id.name() == "meta.v1.Status",
        }
    }

    pub(crate) fn to_status(&self) -> Result<Status> {
        self.decode().map(|status: Value| Status::from_value(&status))
    }
}

/// The bytes are left out, since they may be a Secret's.
impl fmt::Debug for RawObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawObject").field("encoding", &self.encoding).finish_non_exhaustive()
    }
}

pub(crate) fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<Bytes, String> {
    let mut json = Vec::with_capacity(1 << 10);
    serde_json::to_writer(&mut json, value).map_err(|error| format!("cannot encode the body: {error}"))?;
    Ok(json.into())
}
