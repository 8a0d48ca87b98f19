//! The objects within a reply, found without decoding them.

use std::ops::Range;

use skeg_schema::builtin::{Releases, TypeId};

pub use super::envelope::MAGIC;
use super::wire::{self, Records};
use super::{METADATA, WireError, envelope};

/// A field of `ObjectMeta`.
const MANAGED_FIELDS: u32 = 17;

/// The type of an enveloped object, and its bare message. If the type is the `likely` one, it is not looked up.
pub fn open(enveloped: &[u8], likely: Option<TypeId>) -> Result<(TypeId, &[u8]), WireError> {
    let (names @ [api_version, kind], message) = envelope::open(enveloped)?;
    let known = likely.filter(|id| id.type_meta().is_some_and(|own| own.map(str::as_bytes) == names));
    Ok((known.map_or_else(|| type_named(api_version, kind), Ok)?, message))
}

/// The type of a list's items, from the first field of its envelope.
pub fn item_type(type_meta: &[u8]) -> Result<TypeId, WireError> {
    let [api_version, kind] = wire::pick(type_meta)?;
    type_named(api_version.bytes()?, kind.bytes()?.strip_suffix(b"List").ok_or(WireError::NotBuiltin)?)
}

fn type_named(api_version: &[u8], kind: &[u8]) -> Result<TypeId, WireError> {
    let kind = String::from_utf8_lossy(kind);
    let api_version = if kind == "Status" { "meta.k8s.io/v1".into() } else { String::from_utf8_lossy(api_version) };
    Releases::Any.kind(&api_version, &kind).ok_or(WireError::NotBuiltin)
}

/// The field number of the delimited record that `bytes` begin with, and where its payload lies or will lie.
/// `None` if not even its head is complete.
pub fn record(bytes: &[u8]) -> Result<Option<(u32, Range<usize>)>, WireError> {
    let mut records = Records(bytes);
    match records.peek().and_then(|number| Ok((number, records.varint()?, records.varint()?))) {
        Ok((number, tag, length)) if tag & 7 == wire::DELIMITED => {
            let start = bytes.len() - records.0.len();
            let end = usize::try_from(length).ok().and_then(|length| start.checked_add(length));
            Ok(Some((number, start..end.ok_or(WireError::Overflow)?)))
        }
        Ok(_) => Err(WireError::WrongType),
        Err(WireError::Truncated) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The type of a `WatchEvent`, and its enveloped object.
pub fn event(message: &[u8]) -> Result<(&[u8], &[u8]), WireError> {
    let [event_type, extension] = wire::pick(message)?;
    let [object] = wire::pick(extension.bytes()?)?;
    Ok((event_type.bytes()?, object.bytes()?))
}

/// The `ObjectMeta` that an object's bare message begins with.
pub fn metadata(message: &[u8]) -> Option<&[u8]> {
    let Ok(Some((METADATA, metadata))) = Records(message).next() else { return None };
    metadata.bytes().ok()
}

/// A copy of an object's bare message that lacks `metadata.managedFields`.
pub fn without_managed_fields(message: &[u8]) -> Result<Vec<u8>, WireError> {
    let mut rest = Records(message);
    let Some((METADATA, metadata)) = rest.next()? else { return Ok(message.to_vec()) };
    let mut after = Records(metadata.bytes()?);
    let before = after.take_while(|number| number < MANAGED_FIELDS)?;
    after.take_while(|number| number == MANAGED_FIELDS)?;
    let length = before.0.len() + after.0.len();
    let mut out = Vec::with_capacity(wire::record_len(METADATA, length) + rest.0.len());
    wire::write_head(METADATA, length, &mut out);
    [before, after, rest].iter().for_each(|records| out.extend_from_slice(records.0));
    Ok(out)
}
