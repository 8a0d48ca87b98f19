//! JSON into a tree.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use skeg_core::field::Path;
use skeg_core::{MAX_DEPTH, Map, Str, Value};
use skeg_schema::{ANY, Schema, Shape};

use super::duplicates;
use crate::decoded::{Allowance, TooDeep, complain};
use crate::protobuf::type_of;
use crate::{DecodeError, Decoded};

/// Reads a body. Like Go, it replaces what is not Unicode rather than refusing it.
pub(crate) fn read(bytes: &[u8], schema: &Schema, mut values: Allowance) -> Result<Decoded, DecodeError> {
    // Go reads everything but a built-in type into plain maps, whatever its schema.
    let schema = if type_of(schema).is_some() { schema } else { &ANY };
    read_within(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), schema, MAX_DEPTH, &mut values)
}

/// Reads JSON from inside a protobuf message, where `room` more maps and lists may enclose a value.
pub(crate) fn read_embedded(bytes: &[u8], room: usize, values: &mut Allowance) -> Result<Value, DecodeError> {
    Ok(read_within(bytes, &ANY, room, values)?.value)
}

fn read_within(bytes: &[u8], schema: &Schema, room: usize, values: &mut Allowance) -> Result<Decoded, DecodeError> {
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    let first = parse(&text, schema, room, values);
    Ok(first.or_else(|error| parse(&without_lone_surrogates(&text).ok_or(error)?, schema, room, values))?)
}

fn parse(text: &str, schema: &Schema, room: usize, values: &mut Allowance) -> serde_json::Result<Decoded> {
    let mut document =
        Document { schema, members: Vec::with_capacity(32), duplicates: Vec::new(), values: values.clone() };
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    let value = Place { document: &mut document, path: &Path::Root, room }.deserialize(&mut deserializer)?;
    deserializer.end()?;
    *values = document.values;
    Ok(Decoded { value, duplicates: document.duplicates })
}

/// The text with `\ufffd` for each escaped half of a UTF-16 pair that lacks its other half, if there is any.
fn without_lone_surrogates(text: &str) -> Option<String> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (None, 0);
    for (at, _) in text.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => next = at + 12,
            (Some(0xd800..0xe000), _) => {
                mended.get_or_insert_with(|| text.to_owned()).replace_range(at..at + 6, "\\ufffd");
            }
            _ => {}
        }
    }
    mended
}

struct Document<'a> {
    schema: &'a Schema,
    /// The members of all open maps, so that each map is allocated once and at its final size.
    members: Vec<(Str, Value)>,
    duplicates: Vec<String>,
    values: Allowance,
}

/// Where the next value goes.
struct Place<'a, 'schema> {
    document: &'a mut Document<'schema>,
    path: &'a Path<'a>,
    room: usize,
}

/// Few values need their schema, so it is looked up from the root rather than carried along.
fn schema_at<'a>(root: &'a Schema, path: &Path<'_>) -> Option<&'a Schema> {
    match path {
        Path::Root => Some(root),
        Path::Field(parent, name) | Path::Key(parent, name) => schema_at(root, parent)?.member(name),
        Path::Index(parent, _) => schema_at(root, parent)?.items(),
    }
}

impl Place<'_, '_> {
    fn inner_room<E: Error>(&self) -> Result<usize, E> {
        self.room.checked_sub(1).ok_or_else(|| E::custom(TooDeep))
    }

    /// The map of the members from `first` on.
    fn close_map(self, first: usize) -> Map {
        let Document { schema, members, duplicates, .. } = self.document;
        let (mut map, repeats) = duplicates::set_aside(members.drain(first..).collect());
        // What is unknown gets reported as that instead.
        if !repeats.is_empty()
            && let Some(schema) = schema_at(schema, self.path)
        {
            for (key, _) in repeats.iter().filter(|(key, _)| schema.member(key).is_some()) {
                complain(duplicates, || format!("duplicate field {:?}", self.path.field(key).to_string()));
            }
            duplicates::merge(&mut map, repeats, schema);
        }
        map
    }
}

impl<'de> DeserializeSeed<'de> for Place<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.document.values.spend(1).map_err(D::Error::custom)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Place<'_, '_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    /// Go's integers refuse `1.0`, so there it stays a float for `conform` to find. The parser has `-0` as a float too.
    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        let is_integer = |schema: &Schema| matches!(schema.shape, Shape::Int32 | Shape::Int64 | Shape::IntOrString);
        let negative_zero = number == 0.0 && number.is_sign_negative();
        let stays = number.fract() != 0.0
            || (!negative_zero && schema_at(self.document.schema, self.path).is_some_and(is_integer));
        Ok(if stays { Value::Float(number) } else { number.into() })
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let (room, mut items) = (self.inner_room()?, Vec::new());
        loop {
            let place = Place { document: self.document, path: &self.path.index(items.len()), room };
            let Some(item) = access.next_element_seed(place)? else { return Ok(Value::List(items)) };
            items.push(item);
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let (room, first) = (self.inner_room()?, self.document.members.len());
        while let Some(key) = access.next_key::<Str>()? {
            let value =
                access.next_value_seed(Place { document: self.document, path: &self.path.field(&key), room })?;
            self.document.members.push((key, value));
        }
        // Most maps of `managedFields` are empty.
        Ok(Value::Map(if self.document.members.len() == first { Map::new() } else { self.close_map(first) }))
    }
}
