//! The first bytes of the file: `skegdata`, the format version, two numbers and a checksum, all little-endian.

use bytes::{Buf, BufMut};

use super::recovery::Fault;
use crate::{Encryption, Revision};

const MAGIC: &[u8; 8] = b"skegdata";

/// Any change to the file that an earlier release could misread is a new format. A file has the first that will do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Plain = 1,
    /// Objects may be encrypted.
    Sealed = 2,
}

impl Format {
    pub(super) const LATEST: Self = Self::Sealed;

    pub(super) fn of(encryption: &Encryption) -> Self {
        if encryption.is_configured() { Self::Sealed } else { Self::Plain }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub format: Format,
    /// The store's first revision.
    pub birth: Revision,
    /// Frames are known to have been durable up to this offset, so no interrupted write explains a fault before it.
    pub sound: u64,
}

impl Header {
    pub(super) const LEN: usize = 32;

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        bytes.put_u32_le(self.format as u32);
        bytes.put_u64_le(self.birth.0);
        bytes.put_u64_le(self.sound);
        bytes.put_u32_le(crc32fast::hash(&bytes));
        bytes
    }

    pub(super) fn decode(bytes: &[u8; Self::LEN]) -> Result<Self, Fault> {
        let mut fields = bytes.strip_prefix(MAGIC).ok_or(Fault::Damaged(0))?;
        let format = match fields.get_u32_le() {
            0 => return Err(Fault::Damaged(0)),
            1 => Format::Plain,
            2 => Format::Sealed,
            newer => return Err(Fault::Newer(newer)),
        };
        let header = Self { format, birth: Revision(fields.get_u64_le()), sound: fields.get_u64_le() };
        if header.encode() == bytes { Ok(header) } else { Err(Fault::Damaged(0)) }
    }
}
