//! The message that a Rust value is being written to.
//!
//! Serde gives fields in its own order, so each struct is put in the order of its numbers as it ends. Unlike Go, this
//! writes no record for a field that is unset, which reads the same.

use std::ops::Range;
use std::ptr;

use serde::ser::{Error as _, Serialize, Serializer};
use skeg_schema::builtin::{Repetition, TypeId, WireField, WireType};

use super::Error;
use super::serializer::Slot;
use crate::protobuf::wire;

pub(super) type Done = Result<(), Error>;
type Stated = [Option<String>; 2];

/// The `apiVersion` and `kind` that the object states, and its message.
pub(super) fn write<T: Serialize + ?Sized>(object: &T, id: TypeId) -> Result<(Stated, Vec<u8>), Error> {
    let mut output = Output { bytes: Vec::with_capacity(1024), ..Output::default() };
    output.put(Place::one(WHOLE, WireType::Message(id)), object)?;
    Ok((output.type_meta, output.bytes))
}

/// The number of the outermost message, which is no record.
pub(super) const WHOLE: u32 = 0;

#[derive(Default)]
pub(super) struct Output {
    pub(super) bytes: Vec<u8>,
    /// Where the records of the open structs' fields are.
    pub(super) written: Vec<(&'static WireField, Range<usize>)>,
    unordered: Vec<u8>,
    pub(super) type_meta: Stated,
}

/// Where a value goes.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) number: u32,
    pub(super) value: WireType,
    pub(super) repetition: Repetition,
}

impl Place {
    /// A place that gets exactly one record, even for null.
    pub(super) fn one(number: u32, value: WireType) -> Self {
        Self { number, value, repetition: Repetition::Always }
    }

    pub(super) fn is_single(self) -> bool {
        matches!(self.repetition, Repetition::Always | Repetition::Optional)
    }

    #[cold]
    pub(super) fn refuse(self, found: &str) -> Error {
        let expected = match (self.repetition, self.value) {
            (Repetition::List, _) => "a list".to_owned(),
            (Repetition::Map, _) | (_, WireType::Message(_)) => "a map".to_owned(),
            (_, value) => format!("{value:?}"),
        };
        Error::custom(format_args!("expected {expected}, not this {found}"))
    }
}

impl Output {
    pub(super) fn put<T: Serialize + ?Sized>(&mut self, place: Place, value: &T) -> Done {
        if place.value != WireType::Json || !place.is_single() {
            return value.serialize(Slot { output: self, place });
        }
        let json = serde_json::to_vec(value).map_err(Error::custom)?;
        if json == b"null" {
            return Slot { output: self, place }.serialize_unit();
        }
        wire::write_nested(place.number, &mut self.bytes, |out| wire::write_bytes(1, &json, out));
        Ok(())
    }

    /// Rewrites the struct whose fields are those of `written` from `first` on.
    pub(super) fn order(&mut self, fields: &'static [WireField], first: usize) {
        let Some(start) = self.written.get(first).map(|(_, range)| range.start) else { return };
        self.unordered.clear();
        self.unordered.extend_from_slice(&self.bytes[start..]);
        self.bytes.truncate(start);
        let written = &self.written[first..];
        let records_of = |field: &WireField| {
            let (_, range) = written.iter().rfind(|(other, _)| ptr::eq(*other, field))?;
            Some(&self.unordered[range.start - start..range.end - start])
        };
        write_in_order(fields, &records_of, &mut self.bytes);
        self.written.truncate(first);
    }
}

fn write_in_order<'a>(fields: &[WireField], records_of: &impl Fn(&WireField) -> Option<&'a [u8]>, out: &mut Vec<u8>) {
    for field in fields {
        if let WireType::Inline(id) = field.value {
            wire::write_nested(field.number, out, |out| write_in_order(id.wire(), records_of, out));
        } else if let Some(records) = records_of(field) {
            out.extend_from_slice(records);
        }
    }
}
