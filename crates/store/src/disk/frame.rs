//! A frame is a prefix and a payload. The prefix holds the payload's length and checksum, and a checksum of its own.

use bytes::{Buf, BufMut};

use crate::Revision;

/// A frame's buffer shrinks to this after a larger payload.
const KEPT_CAPACITY: usize = 512 << 10;

/// The size at which a draft begins a new frame.
const FULL: usize = 128 << 10;

#[derive(Clone, Copy)]
pub(super) struct Prefix {
    pub payload_len: u64,
    checksum: u32,
}

impl Prefix {
    pub(super) const LEN: usize = 16;

    /// The store's `birth` seeds the checksum, so that frames of another store, kept in an object, never pass for ours.
    fn encode(self, birth: Revision) -> [u8; Self::LEN] {
        let mut bytes = [0; Self::LEN];
        let (fields, mut own) = bytes.split_at_mut(Self::LEN - 4);
        let mut unwritten = &mut *fields;
        unwritten.put_u64_le(self.payload_len);
        unwritten.put_u32_le(self.checksum);
        let mut hasher = crc32fast::Hasher::new_with_initial(birth.0 as u32);
        hasher.update(fields);
        own.put_u32_le(hasher.finalize());
        bytes
    }

    /// The prefix with which `bytes` begin, if they do.
    pub(super) fn decode(bytes: &[u8], birth: Revision) -> Option<Self> {
        let bytes = bytes.first_chunk::<{ Self::LEN }>()?;
        let mut fields = &bytes[..];
        let prefix = Self { payload_len: fields.get_u64_le(), checksum: fields.get_u32_le() };
        (prefix.payload_len > 0 && prefix.encode(birth) == *bytes).then_some(prefix)
    }

    pub(super) fn matches(self, payload: &[u8]) -> bool {
        self.checksum == crc32fast::hash(payload)
    }
}

/// A buffer in which frame after frame is put together.
pub(super) struct Frame(Vec<u8>);

impl Default for Frame {
    fn default() -> Self {
        Self(vec![0; Prefix::LEN])
    }
}

impl Frame {
    /// Where to append entries.
    pub(super) fn payload(&mut self) -> &mut impl BufMut {
        &mut self.0
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.len() >= FULL
    }

    /// Hands the finished frame to `write`, and begins the next.
    pub(super) fn flush<T>(&mut self, birth: Revision, write: impl FnOnce(&[u8]) -> T) -> T {
        let (prefix, payload) = self.0.split_at_mut(Prefix::LEN);
        let fields = Prefix { payload_len: payload.len() as u64, checksum: crc32fast::hash(payload) };
        prefix.copy_from_slice(&fields.encode(birth));
        let written = write(&self.0);
        self.0.truncate(Prefix::LEN);
        self.0.shrink_to(KEPT_CAPACITY);
        written
    }
}
