//! One object at rest.

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::sync::Arc;
use std::{fmt, iter};

use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use skeg_client::{Encoding, Error, ObjectMeta, RawObject, Result};
use skeg_core::Str;

use super::key::{self, Key};

/// An object as the cache holds it: encoded, and cheap to clone.
#[derive(Clone)]
pub struct Cached {
    /// The key, the UID and the resource version as text, and then the object, which is compressed if it is JSON.
    bytes: Arc<[u8]>,
    /// Where each of the three texts ends.
    ends: [u16; 3],
    encoding: Encoding,
    generation: i64,
    is_terminating: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identity {
    name: Str,
    #[serde(default)]
    namespace: Str,
    #[serde(default)]
    uid: Str,
    #[serde(default)]
    resource_version: Str,
    #[serde(default)]
    generation: i64,
    deletion_timestamp: Option<IgnoredAny>,
}

impl Cached {
    pub(crate) fn new(object: &RawObject) -> Result<Self> {
        let identity: Identity = object.encoding.decode_metadata(&object.bytes)?;
        let [namespace, slash, name] = key::parts(&identity.namespace, &identity.name);
        let texts = [namespace, slash, name, &identity.uid, &identity.resource_version];
        let end = |count| {
            u16::try_from(texts[..count].iter().map(|text| text.len()).sum::<usize>()).map_err(|_| Error::Decode {
                subject: "an object".into(),
                problem: "its name, UID and version are longer than 64 KiB".into(),
            })
        };
        let ends = [end(3)?, end(4)?, end(5)?];

        // JSON repeats its keys and protobuf has none, so only JSON repays the time.
        let packed = match object.encoding {
            Encoding::Json => Cow::Owned(compress_prepend_size(&object.bytes)),
            Encoding::Protobuf(_) => Cow::Borrowed(&*object.bytes),
        };
        let mut bytes: Arc<[u8]> = iter::repeat_n(0, usize::from(ends[2]) + packed.len()).collect();
        let mut unwritten = Arc::make_mut(&mut bytes);
        for part in texts.map(str::as_bytes).into_iter().chain([&*packed]) {
            let written;
            (written, unwritten) = unwritten.split_at_mut(part.len());
            written.copy_from_slice(part);
        }
        let is_terminating = identity.deletion_timestamp.is_some();
        Ok(Self { bytes, ends, encoding: object.encoding, generation: identity.generation, is_terminating })
    }

    /// The namespace and the name.
    pub fn key(&self) -> Key {
        Key(self.text(0, self.ends[0]).into())
    }

    /// `metadata.namespace`.
    pub fn namespace(&self) -> Option<&str> {
        key::split(self.text(0, self.ends[0])).0
    }

    /// `metadata.name`.
    pub fn name(&self) -> &str {
        key::split(self.text(0, self.ends[0])).1
    }

    /// `metadata.uid`.
    pub fn uid(&self) -> &str {
        self.text(self.ends[0], self.ends[1])
    }

    /// `metadata.resourceVersion`.
    pub fn resource_version(&self) -> &str {
        self.text(self.ends[1], self.ends[2])
    }

    /// The resource version as a number, which it is on any server but some aggregated ones.
    pub fn revision(&self) -> Option<u64> {
        self.resource_version().parse().ok()
    }

    /// `metadata.generation`, or 0 if the kind has none.
    pub fn generation(&self) -> i64 {
        self.generation
    }

    /// Whether `metadata.deletionTimestamp` is set.
    pub fn is_terminating(&self) -> bool {
        self.is_terminating
    }

    /// Decodes the metadata and nothing else.
    pub fn metadata(&self) -> Result<ObjectMeta> {
        self.metadata_as()
    }

    /// Decodes the metadata into a struct of only the fields that are of interest.
    pub fn metadata_as<T: DeserializeOwned>(&self) -> Result<T> {
        self.encoding.decode_metadata(&self.object())
    }

    /// Decodes the object. An error names the object and the field.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        self.encoding.decode(&self.object())
    }

    pub(super) fn key_bytes(&self) -> &[u8] {
        &self.bytes[..self.ends[0].into()]
    }

    /// Whether the two are one version of one object, in one encoding.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        match self.resource_version() {
            "" => self.bytes == other.bytes,
            version => {
                version == other.resource_version() && self.uid() == other.uid() && self.encoding == other.encoding
            }
        }
    }

    fn object(&self) -> Cow<'_, [u8]> {
        let packed = &self.bytes[self.ends[2].into()..];
        match self.encoding {
            Encoding::Json => decompress_size_prepended(packed).expect("it was compressed here").into(),
            Encoding::Protobuf(_) => packed.into(),
        }
    }

    fn text(&self, start: u16, end: u16) -> &str {
        str::from_utf8(&self.bytes[start.into()..end.into()]).expect("it was copied from a string")
    }
}

/// The bytes are left out, since they may be a Secret's.
impl fmt::Debug for Cached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {:?}", self.key(), self.resource_version())
    }
}

/// An object and a note on it as a member of a set that is ordered by key, so that no key is stored twice.
pub(super) struct ByKey<T = ()>(pub(super) Cached, pub(super) T);

impl<T> Borrow<[u8]> for ByKey<T> {
    fn borrow(&self) -> &[u8] {
        self.0.key_bytes()
    }
}

impl<T> Ord for ByKey<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key_bytes().cmp(other.0.key_bytes())
    }
}

impl<T> PartialOrd for ByKey<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for ByKey<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for ByKey<T> {}
