//! A Rust value into a message.
//!
//! Serde gives fields in its own order, so each struct is put in the order of its numbers as it ends. Unlike Go, this
//! writes no record for a field that is unset, which reads the same.

use std::ops::Range;
use std::ptr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::ser::{Error as _, Impossible, Serialize, SerializeMap, SerializeSeq, SerializeStruct, Serializer};
use skeg_core::{Value, time};
use skeg_schema::builtin::{Repetition, TypeId, WireField, WireType};

use super::{Error, TYPE_META, field_named};
use crate::protobuf::wire::{self, close_nested, open_nested};
use crate::protobuf::writer::write_value;

type Done = Result<(), Error>;
type Stated = [Option<String>; 2];

/// The `apiVersion` and `kind` that the object states, and its message.
pub(super) fn write<T: Serialize + ?Sized>(object: &T, id: TypeId) -> Result<(Stated, Vec<u8>), Error> {
    let mut output = Output { bytes: Vec::with_capacity(1024), ..Output::default() };
    output.put(Place::one(WHOLE, WireType::Message(id)), object)?;
    Ok((output.type_meta, output.bytes))
}

/// The number of the outermost message, which is no record.
const WHOLE: u32 = 0;

#[derive(Default)]
struct Output {
    bytes: Vec<u8>,
    /// Where the records of the open structs' fields are.
    written: Vec<(&'static WireField, Range<usize>)>,
    unordered: Vec<u8>,
    type_meta: Stated,
}

/// Where a value goes.
#[derive(Clone, Copy)]
struct Place {
    number: u32,
    value: WireType,
    repetition: Repetition,
}

impl Place {
    /// A place that gets exactly one record, even for null.
    fn one(number: u32, value: WireType) -> Self {
        Self { number, value, repetition: Repetition::Always }
    }

    fn is_single(self) -> bool {
        matches!(self.repetition, Repetition::Always | Repetition::Optional)
    }

    #[cold]
    fn refuse(self, found: &str) -> Error {
        let expected = match (self.repetition, self.value) {
            (Repetition::List, _) => "a list".to_owned(),
            (Repetition::Map, _) | (_, WireType::Message(_)) => "a map".to_owned(),
            (_, value) => format!("{value:?}"),
        };
        Error::custom(format_args!("expected {expected}, not this {found}"))
    }
}

impl Output {
    fn put<T: Serialize + ?Sized>(&mut self, place: Place, value: &T) -> Done {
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
    fn order(&mut self, fields: &'static [WireField], first: usize) {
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

struct Slot<'a> {
    output: &'a mut Output,
    place: Place,
}

impl<'a> Slot<'a> {
    /// Writes a scalar, if it `suits` the field's type.
    fn scalar(self, value: &Value, suits: bool) -> Done {
        if !suits || !self.place.is_single() {
            return Err(self.place.refuse(value.type_name()));
        }
        write_value(self.place.number, self.place.value, value, &mut self.output.bytes);
        Ok(())
    }

    /// Begins a list, a map or a struct whose contents go to `inner`, within the records `numbers`.
    fn open(self, numbers: [Option<u32>; 2], inner: Place) -> Compound<'a> {
        let output = self.output;
        let starts = numbers.map(|number| Some(open_nested(number?, &mut output.bytes)));
        Compound { first: output.written.len(), output, inner, starts, key: String::new(), index: 0 }
    }
}

macro_rules! widen {
    ($($method:ident($scalar:ty) => $wide:ident),*) => {$(
        fn $method(self, scalar: $scalar) -> Done {
            self.$wide(scalar.into())
        }
    )*};
}

impl<'a> Serializer for Slot<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeTuple = Impossible<(), Error>;
    type SerializeTupleStruct = Impossible<(), Error>;
    type SerializeTupleVariant = Impossible<(), Error>;
    type SerializeStructVariant = Impossible<(), Error>;

    widen!(serialize_i8(i8) => serialize_i64, serialize_i16(i16) => serialize_i64, serialize_i32(i32) => serialize_i64);
    widen!(serialize_u8(u8) => serialize_i64, serialize_u16(u16) => serialize_i64, serialize_u32(u32) => serialize_i64);
    widen!(serialize_f32(f32) => serialize_f64);

    fn serialize_bool(self, flag: bool) -> Done {
        let suits = matches!(self.place.value, WireType::Boolean | WireType::SchemaOrBoolean(_));
        self.scalar(&flag.into(), suits)
    }

    fn serialize_i64(self, number: i64) -> Done {
        let suits = match self.place.value {
            WireType::Int32 | WireType::IntOrString => i32::try_from(number).is_ok(),
            value => matches!(value, WireType::Int64 | WireType::Double | WireType::Quantity),
        };
        self.scalar(&number.into(), suits)
    }

    fn serialize_u64(self, number: u64) -> Done {
        let number = i64::try_from(number).map_err(|_| self.place.refuse("integer"))?;
        self.serialize_i64(number)
    }

    fn serialize_f64(self, number: f64) -> Done {
        let suits = self.place.value == WireType::Double && number.is_finite();
        self.scalar(&Value::Float(number), suits)
    }

    fn serialize_char(self, letter: char) -> Done {
        self.serialize_str(letter.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Done {
        let suits = match self.place.value {
            WireType::String if self.place.is_single() => {
                wire::write_bytes(self.place.number, text.as_bytes(), &mut self.output.bytes);
                return Ok(());
            }
            WireType::Bytes => {
                let bytes = BASE64_STANDARD.decode(text).map_err(|_| self.place.refuse("string"))?;
                return self.serialize_bytes(&bytes);
            }
            WireType::Time | WireType::MicroTime => time::parse(text).is_some(),
            value => matches!(value, WireType::IntOrString | WireType::Quantity),
        };
        self.scalar(&text.into(), suits)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        if self.place.value != WireType::Bytes || !self.place.is_single() {
            return Err(self.place.refuse("string"));
        }
        wire::write_bytes(self.place.number, bytes, &mut self.output.bytes);
        Ok(())
    }

    fn serialize_unit(self) -> Done {
        match self.place.repetition {
            Repetition::Always => {
                let suits = self.place.number != WHOLE;
                self.scalar(&Value::Null, suits)
            }
            _ => Ok(()),
        }
    }

    fn serialize_none(self) -> Done {
        self.serialize_unit()
    }

    fn serialize_unit_struct(self, _: &str) -> Done {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Done {
        self.serialize_str(variant)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        let Place { number, value, repetition } = self.place;
        let (wrapper, items) = match (repetition, value) {
            (Repetition::List, _) => (None, Place::one(number, value)),
            (Repetition::Map, _) => return Err(self.place.refuse("list")),
            (_, WireType::Strings) => (Some(number), Place::one(1, WireType::String)),
            (_, WireType::SchemaOrStrings(_)) => (Some(number), Place::one(2, WireType::String)),
            (_, WireType::SchemaOrSchemas(id)) => (Some(number), Place::one(2, WireType::Message(id))),
            _ => return Err(self.place.refuse("list")),
        };
        Ok(self.open([wrapper, None], items))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        let place @ Place { number, value, repetition } = self.place;
        let message = |id| Place::one(number, WireType::Message(id));
        Ok(match (repetition, value) {
            (Repetition::Map, _) => self.open([None, None], place),
            (Repetition::List, _) => return Err(place.refuse("map")),
            (_, WireType::Message(id)) => self.open([(number != WHOLE).then_some(number), None], message(id)),
            (_, WireType::SchemaOrSchemas(id) | WireType::SchemaOrStrings(id)) => {
                self.open([Some(number), Some(1)], message(id))
            }
            (_, WireType::SchemaOrBoolean(id)) => {
                let mut schema = self.open([Some(number), None], message(id));
                wire::write_varint(1, 1, &mut schema.output.bytes);
                schema.starts[1] = Some(open_nested(2, &mut schema.output.bytes));
                schema
            }
            _ => return Err(place.refuse("map")),
        })
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Compound<'a>, Error> {
        self.serialize_map(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeTuple, Error> {
        Err(self.place.refuse("tuple"))
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<Self::SerializeTuple, Error> {
        self.serialize_tuple(length)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Done {
        let mut tagged = self.serialize_map(None)?;
        tagged.member(variant, value)?;
        tagged.close()
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Self::SerializeTuple, Error> {
        Err(self.place.refuse("variant"))
    }

    fn serialize_struct_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Self::SerializeTuple, Error> {
        Err(self.place.refuse("variant"))
    }
}

/// An open list, map or struct.
struct Compound<'a> {
    output: &'a mut Output,
    /// Where each item goes, or the map or the struct itself.
    inner: Place,
    /// The payloads that end with it, the outer one first.
    starts: [Option<usize>; 2],
    /// Its first field in [`Output::written`].
    first: usize,
    key: String,
    index: usize,
}

impl Compound<'_> {
    fn member<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Done {
        let Self { output, inner, .. } = self;
        let start = output.bytes.len();
        let outcome = match (inner.repetition, inner.value) {
            (Repetition::Always, WireType::Message(id)) => match field_named(id.wire(), name) {
                Some(field) => {
                    let repetition =
                        if field.repetition == Repetition::Always { Repetition::Optional } else { field.repetition };
                    let outcome = output.put(Place { number: field.number, value: field.value, repetition }, value);
                    output.written.push((field, start..output.bytes.len()));
                    outcome
                }
                None => self.outsider(id, name, serde_json::to_value(value)),
            },
            _ => {
                let entry = open_nested(inner.number, &mut output.bytes);
                wire::write_bytes(1, name.as_bytes(), &mut output.bytes);
                let outcome = output.put(Place::one(2, inner.value), value);
                close_nested(entry, &mut output.bytes);
                outcome
            }
        };
        outcome.map_err(|error| error.in_member(name))
    }

    /// Deals with a member that the message has no field for.
    fn outsider(&mut self, id: TypeId, name: &str, value: serde_json::Result<serde_json::Value>) -> Done {
        let place = id.type_meta().and(TYPE_META.iter().position(|key| *key == name));
        match (value.map_err(Error::custom)?, place) {
            (serde_json::Value::Null, _) => {}
            (serde_json::Value::String(text), Some(place)) if self.inner.number == WHOLE => {
                self.output.type_meta[place] = Some(text)
            }
            // An object within another has no envelope: its place says what it is.
            (serde_json::Value::String(_), Some(_)) => {}
            _ => return Err(Error::custom(format_args!("{} has no such field in protobuf", id.name()))),
        }
        Ok(())
    }

    fn close(self) -> Done {
        if let WireType::Message(id) = self.inner.value {
            self.output.order(id.wire(), self.first);
        }
        self.starts.into_iter().rev().flatten().for_each(|start| close_nested(start, &mut self.output.bytes));
        Ok(())
    }
}

impl SerializeSeq for Compound<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Done {
        self.output.put(self.inner, item).map_err(|error| error.in_item(self.index))?;
        self.index += 1;
        Ok(())
    }

    fn end(self) -> Done {
        self.close()
    }
}

impl SerializeMap for Compound<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        let serde_json::Value::String(key) = serde_json::to_value(key).map_err(Error::custom)? else {
            return Err(Error::custom("a key must be a string"));
        };
        self.key = key;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        let key = std::mem::take(&mut self.key);
        self.member(&key, value)
    }

    fn end(self) -> Done {
        self.close()
    }
}

impl SerializeStruct for Compound<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Done {
        self.member(name, value)
    }

    fn end(self) -> Done {
        self.close()
    }
}
