//! The first bytes of the file: `skegdata`, the format version, two numbers and a checksum, all little-endian.

use bytes::{Buf, BufMut};

use super::recovery::Fault;
use crate::Revision;

const MAGIC: &[u8; 8] = b"skegdata";

/// Raised by any change to the file that an earlier release could misread.
pub(super) const FORMAT: u32 = 1;

pub(super) struct Header {
    /// The store's first revision.
    pub birth: Revision,
    /// Frames are known to have been durable up to this offset, so no interrupted write explains a fault before it.
    pub sound: u64,
}

impl Header {
    pub(super) const LEN: usize = 32;

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        bytes.put_u32_le(FORMAT);
        bytes.put_u64_le(self.birth.0);
        bytes.put_u64_le(self.sound);
        bytes.put_u32_le(crc32fast::hash(&bytes));
        bytes
    }

    pub(super) fn decode(bytes: &[u8; Self::LEN]) -> Result<Self, Fault> {
        let mut fields = bytes.strip_prefix(MAGIC).ok_or(Fault::Damaged(0))?;
        let format = fields.get_u32_le();
        if format > FORMAT {
            return Err(Fault::Newer(format));
        }
        let header = Self { birth: Revision(fields.get_u64_le()), sound: fields.get_u64_le() };
        if header.encode() == bytes { Ok(header) } else { Err(Fault::Damaged(0)) }
    }
}
