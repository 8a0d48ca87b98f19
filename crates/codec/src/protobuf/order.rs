//! Rewrites a message from another encoder than Go's into the one layout that the reader takes.
//!
//! Protobuf lets fields come in any order and more than once: the last scalar wins, messages merge, lists continue.

use skeg_core::MAX_DEPTH;
use skeg_schema::builtin::{Repetition, TypeId, WireType};

use super::reader::is_varint;
use super::wire::{self, Payload, Records, WireError};

type Record<'a> = (u32, Payload<'a>);

/// What a record holds.
#[derive(Clone, Copy)]
enum Content {
    Value(WireType),
    Entry(WireType),
}

impl Content {
    /// The type of the field `number`, if this is a message that has such a field.
    fn field(self, number: u32) -> Option<(WireType, Repetition)> {
        use WireType::*;
        let one = |value| Some((value, Repetition::Optional));
        match (self, number) {
            (Self::Value(Message(id) | Inline(id)), _) => {
                id.wire().iter().find(|field| field.number == number).map(|field| (field.value, field.repetition))
            }
            (Self::Entry(_), 1) => one(String),
            (Self::Entry(value), 2) => one(value),
            (Self::Value(SchemaOrBoolean(_)), 1) => one(Boolean),
            (Self::Value(SchemaOrBoolean(id)), 2) | (Self::Value(SchemaOrSchemas(id) | SchemaOrStrings(id)), 1) => {
                one(Message(id))
            }
            (Self::Value(SchemaOrSchemas(id)), 2) => Some((Message(id), Repetition::List)),
            (Self::Value(SchemaOrStrings(_)), 2) => Some((String, Repetition::List)),
            _ => None,
        }
    }
}

/// The same message with its fields in order, and each that is not a list or a map at most once.
pub(super) fn restore(message: &[u8], id: TypeId) -> Result<Vec<u8>, WireError> {
    let mut out = Vec::with_capacity(message.len());
    // One level of JSON takes up to two of messages.
    let whole = [(0, Payload::Delimited(message))];
    write_merged(&whole, Content::Value(WireType::Message(id)), 2 * MAX_DEPTH, &mut out)?;
    Ok(out)
}

/// Writes the fields of several parts of one message.
fn write_merged(parts: &[Record<'_>], content: Content, room: usize, out: &mut Vec<u8>) -> Result<(), WireError> {
    let room = room.checked_sub(1).ok_or(WireError::TooDeep)?;
    for records in sorted_records(parts)?.chunk_by(|a, b| a.0 == b.0) {
        let Some((value, repetition)) = content.field(records[0].0) else { continue };
        let (content, parts_in_each) = match repetition {
            Repetition::Always | Repetition::Optional => (Content::Value(value), records.len()),
            Repetition::List => (Content::Value(value), 1),
            Repetition::Map => (Content::Entry(value), 1),
        };
        for parts in records.chunks(parts_in_each) {
            match (parts[0], content) {
                ((number, Payload::Delimited(numbers)), _) if repetition == Repetition::List && is_varint(value) => {
                    write_each(number, Records(numbers), out)?;
                }
                (_, Content::Value(value)) if !holds_messages(value) => write_leaf(parts, value, out)?,
                ((number, _), _) => wire::write_nested(number, out, |out| write_merged(parts, content, room, out))?,
            }
        }
    }
    Ok(())
}

fn sorted_records<'a>(parts: &[Record<'a>]) -> Result<Vec<Record<'a>>, WireError> {
    let mut all = Vec::new();
    for (_, part) in parts {
        let mut records = Records(part.bytes()?);
        while let Some(record) = records.next()? {
            all.push(record);
        }
    }
    all.sort_by_key(|(number, _)| *number);
    Ok(all)
}

fn holds_messages(value: WireType) -> bool {
    use WireType::*;
    matches!(value, Message(_) | Inline(_) | SchemaOrBoolean(_) | SchemaOrSchemas(_) | SchemaOrStrings(_))
}

fn write_each(number: u32, mut varints: Records<'_>, out: &mut Vec<u8>) -> Result<(), WireError> {
    while !varints.0.is_empty() {
        wire::write_varint(number, varints.varint()?, out);
    }
    Ok(())
}

/// Writes a scalar, or a small message that the reader takes in any order.
fn write_leaf(parts: &[Record<'_>], value: WireType, out: &mut Vec<u8>) -> Result<(), WireError> {
    let (number, last) = parts[parts.len() - 1];
    match value {
        _ if is_varint(value) => wire::write_varint(number, last.varint()?, out),
        WireType::Double => wire::write_double(number, last.double()?, out),
        WireType::IntOrString | WireType::Quantity | WireType::Json | WireType::Strings => {
            let bytes: Result<Vec<_>, _> = parts.iter().map(|(_, part)| part.bytes()).collect();
            wire::write_bytes(number, &bytes?.concat(), out);
        }
        _ => wire::write_bytes(number, last.bytes()?, out),
    }
    Ok(())
}
