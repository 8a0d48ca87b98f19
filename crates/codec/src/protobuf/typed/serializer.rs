//! One Rust value into the records of one field.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::ser::{Impossible, Serialize, Serializer};
use skeg_core::{Value, time};
use skeg_schema::builtin::{Repetition, WireType};

use super::Error;
use super::compound::Compound;
use super::output::{Done, Output, Place, WHOLE};
use crate::protobuf::wire::{self, open_nested};
use crate::protobuf::writer::write_value;

pub(super) struct Slot<'a> {
    pub(super) output: &'a mut Output,
    pub(super) place: Place,
}

impl Slot<'_> {
    /// Writes a scalar, if it `suits` the field's type.
    fn scalar(self, value: &Value, suits: bool) -> Done {
        if !suits || !self.place.is_single() {
            return Err(self.place.refuse(value.type_name()));
        }
        write_value(self.place.number, self.place.value, value, &mut self.output.bytes);
        Ok(())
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
        Ok(Compound::open(self.output, wrapper, items))
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        let place @ Place { number, value, repetition } = self.place;
        let message = |id| Place::one(number, WireType::Message(id));
        Ok(match (repetition, value) {
            (Repetition::Map, _) => Compound::open(self.output, None, place),
            (Repetition::List, _) => return Err(place.refuse("map")),
            (_, WireType::Message(id)) => Compound::open(self.output, (number != WHOLE).then_some(number), message(id)),
            (_, WireType::SchemaOrSchemas(id) | WireType::SchemaOrStrings(id)) => {
                let union = open_nested(number, &mut self.output.bytes);
                Compound::open(self.output, Some(1), message(id)).within(union)
            }
            (_, WireType::SchemaOrBoolean(id)) => {
                let union = open_nested(number, &mut self.output.bytes);
                wire::write_varint(1, 1, &mut self.output.bytes);
                Compound::open(self.output, Some(2), message(id)).within(union)
            }
            _ => return Err(place.refuse("map")),
        })
    }

    #[inline]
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
