//! What frames hold. An entry is a tag, a revision, and then:
//!
//! | Tag | Holds | Means |
//! | --- | --- | --- |
//! | `COMMIT` | a count, and that many writes | a transaction |
//! | `RECORD` | one write | an object that was live when the file was compacted |
//! | `FLOOR` | a collection's name | its last change before the file was compacted |
//!
//! A write is a key's three strings, a byte that is 0 for a delete, and otherwise the object. Strings and objects
//! follow their length. Numbers are little-endian: revisions take 8 bytes, lengths and counts 4.

use bytes::{Buf, BufMut};
use skeg_core::Str;

use crate::state::State;
use crate::transaction::{Commit, Write};
use crate::{Key, Record, Revision};

const COMMIT: u8 = 1;
const RECORD: u8 = 2;
const FLOOR: u8 = 3;

pub(super) fn write_commit(commit: &Commit, out: &mut impl BufMut) {
    put_head(COMMIT, commit.revision, out);
    out.put_u32_le(commit.writes.len() as u32);
    for write in &commit.writes {
        put_write(write.key(), write.record(), out);
    }
}

pub(super) fn write_record(record: &Record, out: &mut impl BufMut) {
    put_head(RECORD, record.revision(), out);
    put_write(record.key(), Some(record), out);
}

pub(super) fn write_floor(collection: &str, floor: Revision, out: &mut impl BufMut) {
    put_head(FLOOR, floor, out);
    put_bytes(collection.as_bytes(), out);
}

fn put_head(tag: u8, revision: Revision, out: &mut impl BufMut) {
    out.put_u8(tag);
    out.put_u64_le(revision.0);
}

fn put_write(key: &Key, record: Option<&Record>, out: &mut impl BufMut) {
    for part in [&key.collection, &key.namespace, &key.name] {
        put_bytes(part.as_bytes(), out);
    }
    out.put_u8(record.is_some().into());
    if let Some(record) = record {
        put_bytes(record.bytes(), out);
    }
}

fn put_bytes(bytes: &[u8], out: &mut impl BufMut) {
    out.put_u32_le(bytes.len() as u32);
    out.put_slice(bytes);
}

/// Applies a frame's entries to `state`. `None` if they make no sense.
pub(super) fn replay(mut payload: &[u8], state: &mut State) -> Option<()> {
    let input = &mut payload;
    while let Ok(tag) = input.try_get_u8() {
        let revision = Revision(input.try_get_u64_le().ok()?);
        match tag {
            COMMIT if revision >= state.revision => {
                let count = input.try_get_u32_le().ok()?;
                let writes = (0..count).map(|_| take_write(revision, input)).collect::<Option<_>>()?;
                state.apply(&[Commit { revision, writes }]);
            }
            RECORD => _ = state.write(&take_write(revision, input)?),
            FLOOR => state.collection_mut(&take_str(input)?).floor = revision,
            _ => return None,
        }
    }
    Some(())
}

fn take_write(revision: Revision, input: &mut &[u8]) -> Option<Write> {
    let key = Key { collection: take_str(input)?, namespace: take_str(input)?, name: take_str(input)? };
    let bytes = if input.try_get_u8().ok()? == 0 { None } else { Some(take_bytes(input)?) };
    Some(Write::new(key, revision, bytes))
}

fn take_str(input: &mut &[u8]) -> Option<Str> {
    Str::from_utf8(take_bytes(input)?).ok()
}

fn take_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = input.try_get_u32_le().ok()?;
    input.split_off(..len as usize)
}
