//! A list, a map or a struct that is being written.

use serde::ser::{Error as _, Serialize, SerializeMap, SerializeSeq, SerializeStruct};
use skeg_schema::builtin::{Repetition, TypeId, WireType};

use super::output::{Done, Output, Place, WHOLE};
use super::{Error, TYPE_META, field_named};
use crate::protobuf::wire::{self, close_nested, open_nested};

pub(super) struct Compound<'a> {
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

impl<'a> Compound<'a> {
    /// Begins one whose contents go to `inner`, within a record if it has a `number`.
    #[inline]
    pub(super) fn open(output: &'a mut Output, number: Option<u32>, inner: Place) -> Self {
        let starts = [None, number.map(|number| open_nested(number, &mut output.bytes))];
        Self { first: output.written.len(), output, inner, starts, key: String::new(), index: 0 }
    }

    /// Makes it end an outer record too, which is open already.
    pub(super) fn within(self, start: usize) -> Self {
        Self { starts: [Some(start), self.starts[1]], ..self }
    }

    pub(super) fn member<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Done {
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

    pub(super) fn close(self) -> Done {
        if let WireType::Message(id) = self.inner.value {
            self.output.order(id.wire(), self.first);
        }
        for &start in self.starts.iter().rev().flatten() {
            close_nested(start, &mut self.output.bytes);
        }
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
