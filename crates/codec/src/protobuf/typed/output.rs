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
    let mut output = Output {
        bytes: Vec::with_capacity(4096),
        unordered: Vec::with_capacity(4096),
        written: Vec::with_capacity(64),
        ..Output::default()
    };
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
    #[inline]
    pub(super) fn one(number: u32, value: WireType) -> Self {
        Self { number, value, repetition: Repetition::Always }
    }

    #[inline]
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
        let start = self.bytes.len();
        let write = |out: &mut Vec<u8>| wire::write_nested(1, out, |out| serde_json::to_writer(out, value));
        wire::write_nested(place.number, &mut self.bytes, write).map_err(Error::custom)?;
        // No other JSON ends like null.
        if !self.bytes.ends_with(b"null") {
            return Ok(());
        }
        self.bytes.truncate(start);
        Slot { output: self, place }.serialize_unit()
    }

    /// Rewrites the struct whose fields are those of `written` from `first` on.
    pub(super) fn order(&mut self, fields: &'static [WireField], first: usize) {
        let written = &mut self.written[first..];
        let is_flat = written.iter().all(|(field, _)| fields.as_ptr_range().contains(&ptr::from_ref(*field)));
        if !is_flat || !written.is_sorted_by_key(|(field, _)| field.number) {
            let start = written[0].1.start;
            self.unordered.clear();
            self.unordered.extend_from_slice(&self.bytes[start..]);
            self.bytes.truncate(start);
            let records = |range: &Range<usize>| &self.unordered[range.start - start..range.end - start];
            if is_flat {
                written.sort_by_key(|(field, _)| field.number);
                written.iter().for_each(|(_, range)| self.bytes.extend_from_slice(records(range)));
            } else {
                let records_of =
                    |field: &WireField| Some(records(&written.iter().rfind(|(other, _)| ptr::eq(*other, field))?.1));
                write_in_order(fields, &records_of, &mut self.bytes);
            }
        }
        self.written.truncate(first);
    }
}

/// Writes a struct some of whose fields belong in inlined ones.
fn write_in_order<'a>(fields: &[WireField], records_of: &impl Fn(&WireField) -> Option<&'a [u8]>, out: &mut Vec<u8>) {
    for field in fields {
        if let WireType::Inline(id) = field.value {
            wire::write_nested(field.number, out, |out| write_in_order(id.wire(), records_of, out));
        } else if let Some(records) = records_of(field) {
            out.extend_from_slice(records);
        }
    }
}
