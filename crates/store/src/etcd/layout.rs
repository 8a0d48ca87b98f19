//! What a prefix holds.
//!
//! | Key | Value |
//! | --- | --- |
//! | `PREFIX/marker` | A [`Marker`]. Every transaction puts it again, so its revision is that of the last commit. |
//! | `PREFIX/objects/COLLECTION:NAMESPACE/NAME` | An object |

use std::ops::Range;

use bytes::Bytes;

use super::EtcdError;
use crate::{Key, Revision, Scope};

/// Raised whenever an earlier release would misread what this one writes.
const FORMAT: u32 = 1;

pub(super) struct Layout {
    /// Without a slash at its end.
    pub prefix: String,
    pub marker: Bytes,
    objects: String,
}

impl Layout {
    pub(super) fn new(prefix: &str) -> Self {
        let prefix = prefix.trim_end_matches('/');
        Self { prefix: prefix.into(), marker: format!("{prefix}/marker").into(), objects: format!("{prefix}/objects/") }
    }

    /// Every key under the prefix.
    pub(super) fn all(&self) -> Range<Bytes> {
        beginning_with(format!("{}/", self.prefix))
    }

    /// The keys of the collection of `scope`, or of its namespace there.
    pub(super) fn around(&self, Scope { collection, namespace, .. }: &Scope) -> Range<Bytes> {
        beginning_with(match namespace {
            Some(namespace) => format!("{}{collection}:{namespace}/", self.objects),
            None => format!("{}{collection}:", self.objects),
        })
    }

    pub(super) fn locate(&self, key: &Key) -> Bytes {
        [&self.objects, &*key.collection, ":", &key.namespace, "/", &key.name].concat().into()
    }

    /// `None` for a key that is no object's.
    pub(super) fn identify(&self, key: &[u8]) -> Option<Key> {
        let (collection, rest) = str::from_utf8(key).ok()?.strip_prefix(&self.objects)?.split_once(':')?;
        let (namespace, name) = rest.split_once('/')?;
        Some(Key::new(collection, namespace, name))
    }
}

/// `start` must end in ASCII.
fn beginning_with(start: String) -> Range<Bytes> {
    let mut end = start.clone().into_bytes();
    end.last_mut().into_iter().for_each(|last| *last += 1);
    start.into()..end.into()
}

/// Says that a prefix is a store's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Marker {
    /// The store's revision for the one at which etcd created the marker. etcd's own start at 1, and so would be
    /// mistaken for those of an earlier store.
    pub birth: Revision,
}

impl Marker {
    /// In a marker's place while a snapshot is being restored.
    pub(super) const RESTORING: &str = "skeg restoring";

    pub(super) fn encode(self) -> Bytes {
        format!("skeg {FORMAT} {}", self.birth).into()
    }

    pub(super) fn decode(value: &[u8], layout: &Layout) -> Result<Self, EtcdError> {
        let prefix = || layout.prefix.clone();
        if value == Self::RESTORING.as_bytes() {
            return Err(EtcdError::Unfinished {
                prefix: prefix(),
                cause: "it is under way, or was interrupted".into(),
            });
        }
        let foreign = || EtcdError::Foreign { prefix: prefix(), key: format!("{}/marker", layout.prefix) };
        let words = str::from_utf8(value).ok().and_then(|text| text.strip_prefix("skeg ")?.split_once(' '));
        match words.and_then(|(format, birth)| Some((format.parse().ok()?, birth.parse()))) {
            Some((FORMAT, Ok(birth))) => Ok(Self { birth: Revision(birth) }),
            Some((found, _)) if found > FORMAT => {
                Err(EtcdError::NewerFormat { prefix: prefix(), found, supported: FORMAT })
            }
            _ => Err(foreign()),
        }
    }
}

/// Converts between etcd's revisions and the store's, alike on every server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Timeline {
    pub marker: Marker,
    /// When etcd created the marker.
    pub origin: u64,
}

impl Timeline {
    pub(super) fn ours(self, revision: u64) -> Revision {
        Revision(self.marker.birth.0.saturating_add(revision).saturating_sub(self.origin))
    }

    pub(super) fn etcds(self, revision: Revision) -> u64 {
        revision.0.saturating_add(self.origin).saturating_sub(self.marker.birth.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_marker_of_a_known_format_is_accepted() {
        let decode = |value: &str| Marker::decode(value.as_bytes(), &Layout::new("/skeg"));
        assert_eq!(decode("skeg 1 42").unwrap().birth, Revision(42));
        assert!(matches!(decode("skeg 9 anything else"), Err(EtcdError::NewerFormat { found: 9, .. })));
        for value in ["", "skeg", "skeg 1", "skeg 1 soon", "skeg 0 42", "k8s\0"] {
            assert!(matches!(decode(value), Err(EtcdError::Foreign { .. })), "{value:?}");
        }
    }
}
