//! What surrounds a message in a body: a magic number, then `{1: {1: apiVersion, 2: kind}, 2: the message,
//! 3: content encoding, 4: content type}`.

use super::wire::{self, WireError};

/// What every envelope begins with.
pub const MAGIC: &[u8] = b"k8s\0";

/// The `apiVersion` and `kind`, and the message.
pub(super) fn open(bytes: &[u8]) -> Result<([&[u8]; 2], &[u8]), WireError> {
    let [type_meta, message] = wire::pick(bytes.strip_prefix(MAGIC).ok_or(WireError::NoEnvelope)?)?;
    let [api_version, kind] = wire::pick(type_meta.bytes()?)?;
    Ok(([api_version.bytes()?, kind.bytes()?], message.bytes()?))
}

/// Appends what goes before a message of `length` bytes.
pub(crate) fn start(api_version: &str, kind: &str, length: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(MAGIC);
    wire::write_nested(1, out, |out| {
        wire::write_bytes(1, api_version.as_bytes(), out);
        wire::write_bytes(2, kind.as_bytes(), out);
    });
    wire::write_head(2, length, out);
}

/// Appends what goes after the message. An empty `content_type` means protobuf.
pub(crate) fn end(content_type: &str, out: &mut Vec<u8>) {
    wire::write_bytes(3, b"", out);
    wire::write_bytes(4, content_type.as_bytes(), out);
}
