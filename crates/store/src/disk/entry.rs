//! What frames hold. An entry is a tag, a revision, and then:
//!
//! | Tag | Holds | Means |
//! | --- | --- | --- |
//! | `COMMIT` | a count, and that many writes | a transaction |
//! | `RECORD` | one write | an object that was live when the file was compacted |
//! | `FLOOR` | a collection's name | its last change before the file was compacted |
//!
//! A write is a key's three strings, a byte that is 0 for a delete, and otherwise the sealed object. Strings and
//! objects follow their length. Numbers are little-endian: revisions take 8 bytes, lengths and counts 4.

use bytes::{Buf, BufMut, TryGetError};
use skeg_core::Str;

use crate::state::State;
use crate::transaction::{Commit, Write};
use crate::{DecryptError, Encryption, Key, Record, Revision};

const COMMIT: u8 = 1;
const RECORD: u8 = 2;
const FLOOR: u8 = 3;

pub(super) fn write_commit(commit: &Commit, encryption: &Encryption, out: &mut impl BufMut) {
    put_head(COMMIT, commit.revision, out);
    out.put_u32_le(commit.writes.len() as u32);
    for write in &commit.writes {
        put_write(write.key(), write.record(), encryption, out);
    }
}

pub(super) fn write_record(record: &Record, encryption: &Encryption, out: &mut impl BufMut) {
    put_head(RECORD, record.revision(), out);
    put_write(record.key(), Some(record), encryption, out);
}

pub(super) fn write_floor(collection: &str, floor: Revision, out: &mut impl BufMut) {
    put_head(FLOOR, floor, out);
    put_bytes(collection.as_bytes(), out);
}

fn put_head(tag: u8, revision: Revision, out: &mut impl BufMut) {
    out.put_u8(tag);
    out.put_u64_le(revision.0);
}

fn put_write(key: &Key, record: Option<&Record>, encryption: &Encryption, out: &mut impl BufMut) {
    for part in [&key.collection, &key.namespace, &key.name] {
        put_bytes(part.as_bytes(), out);
    }
    out.put_u8(record.is_some().into());
    if let Some(record) = record {
        put_bytes(&encryption.seal(key, record.bytes()), out);
    }
}

fn put_bytes(bytes: &[u8], out: &mut impl BufMut) {
    out.put_u32_le(bytes.len() as u32);
    out.put_slice(bytes);
}

/// A state that is being rebuilt from entries.
pub(super) struct Replay<'a> {
    pub state: State,
    pub encryption: &'a Encryption,
    /// Whether any object, live or not, was stored otherwise than it would be now.
    pub stale: bool,
}

pub(super) enum Unreadable {
    Malformed,
    Encrypted(DecryptError),
}

impl From<TryGetError> for Unreadable {
    fn from(_: TryGetError) -> Self {
        Self::Malformed
    }
}

impl Replay<'_> {
    /// Applies a frame's entries.
    pub(super) fn apply(&mut self, mut payload: &[u8]) -> Result<(), Unreadable> {
        let input = &mut payload;
        while let Ok(tag) = input.try_get_u8() {
            let revision = Revision(input.try_get_u64_le()?);
            match tag {
                COMMIT if revision >= self.state.revision => {
                    let count = input.try_get_u32_le()?;
                    let writes = (0..count).map(|_| self.take_write(revision, input)).collect::<Result<_, _>>()?;
                    self.state.apply(&[Commit { revision, writes }]);
                }
                RECORD => {
                    let write = self.take_write(revision, input)?;
                    self.state.write(&write);
                }
                FLOOR => self.state.collection_mut(&take_str(input)?).floor = revision,
                _ => return Err(Unreadable::Malformed),
            }
        }
        Ok(())
    }

    fn take_write(&mut self, revision: Revision, input: &mut &[u8]) -> Result<Write, Unreadable> {
        let key = Key { collection: take_str(input)?, namespace: take_str(input)?, name: take_str(input)? };
        if input.try_get_u8()? == 0 {
            return Ok(Write::Delete(key));
        }
        let stored = take_bytes(input)?;
        let bytes = self.encryption.open(&key, stored).map_err(Unreadable::Encrypted)?;
        self.stale |= self.encryption.is_stale(&key, stored);
        Ok(Write::new(key, revision, Some(&bytes)))
    }
}

fn take_str(input: &mut &[u8]) -> Result<Str, Unreadable> {
    Str::from_utf8(take_bytes(input)?).map_err(|_| Unreadable::Malformed)
}

fn take_bytes<'a>(input: &mut &'a [u8]) -> Result<&'a [u8], Unreadable> {
    let len = input.try_get_u32_le()?;
    input.split_off(..len as usize).ok_or(Unreadable::Malformed)
}
