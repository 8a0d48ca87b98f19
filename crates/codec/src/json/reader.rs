//! JSON into a tree.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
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
    let mut members = Vec::with_capacity(32);
    members.push(Default::default());
    let mut document = Document { schema, members, duplicates: Vec::new(), values: values.clone() };
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    Place { document: &mut document, path: &Path::Root, room }.deserialize(&mut deserializer)?;
    deserializer.end()?;
    *values = document.values;
    Ok(Decoded { value: document.members.swap_remove(0).1, duplicates: document.duplicates })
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
    /// The members and items of all open maps and lists, so that each is allocated once and at its final size.
    /// A value is read into the last of them, since handing it up through serde would cost more than parsing it.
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

/// A key, which is borrowed from the text unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// Few values need their schema, so it is looked up from the root rather than carried along.
fn schema_at<'a>(root: &'a Schema, path: &Path<'_>) -> Option<&'a Schema> {
    match path {
        Path::Root => Some(root),
        Path::Field(parent, name) | Path::Key(parent, name) => schema_at(root, parent)?.member(name),
        Path::Index(parent, _) => schema_at(root, parent)?.items(),
    }
}

impl Place<'_, '_> {
    #[inline(always)]
    fn fill<E>(self, value: impl Into<Value>) -> Result<(), E> {
        if let Some((_, slot @ Value::Null)) = self.document.members.last_mut() {
            *slot = value.into();
        }
        Ok(())
    }

    fn inner_room<E: Error>(&self) -> Result<usize, E> {
        self.room.checked_sub(1).ok_or_else(|| E::custom(TooDeep))
    }

    /// The map of the members from `first` on.
    fn close_map(&mut self, first: usize) -> Map {
        let Document { schema, members, duplicates, .. } = self.document;
        let (mut map, repeats) = duplicates::set_aside(members.split_off(first));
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
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.document.values.spend(1).map_err(D::Error::custom)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Place<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<(), E> {
        self.fill(flag)
    }

    fn visit_i64<E>(self, number: i64) -> Result<(), E> {
        self.fill(number)
    }

    fn visit_u64<E>(self, number: u64) -> Result<(), E> {
        self.fill(number)
    }

    /// Go's integers refuse `1.0`, so there it stays a float for `conform` to find. The parser has `-0` as a float too.
    fn visit_f64<E>(self, number: f64) -> Result<(), E> {
        let is_integer = |schema: &Schema| matches!(schema.shape, Shape::Int32 | Shape::Int64 | Shape::IntOrString);
        let negative_zero = number == 0.0 && number.is_sign_negative();
        let stays = number.fract() != 0.0
            || (!negative_zero && schema_at(self.document.schema, self.path).is_some_and(is_integer));
        self.fill(if stays { Value::Float(number) } else { number.into() })
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.fill(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let (room, first) = (self.inner_room()?, self.document.members.len());
        for index in 0.. {
            self.document.members.push(Default::default());
            if access
                .next_element_seed(Place { document: self.document, path: &self.path.index(index), room })?
                .is_none()
            {
                break;
            }
        }
        self.document.members.pop();
        let items = Vec::from_iter(self.document.members.drain(first..).map(|(_, item)| item));
        self.fill(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<(), A::Error> {
        let (room, first) = (self.inner_room()?, self.document.members.len());
        while let Some(Key(key)) = access.next_key()? {
            self.document.members.extend(std::iter::once_with(|| (Str::new(&key), Value::Null)));
            access.next_value_seed(Place { document: self.document, path: &self.path.field(&key), room })?;
        }
        // Most maps of `managedFields` are empty.
        let map = if self.document.members.len() == first { Map::new() } else { self.close_map(first) };
        self.fill(map)
    }
}
