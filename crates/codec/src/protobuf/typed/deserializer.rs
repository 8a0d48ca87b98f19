//! The reader's nodes, offered to serde.
//!
//! Structs and maps share one [`MapAccess`], so that the code of each Rust type is generated once.

use std::borrow::Cow;
use std::mem;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::{DeserializeSeed, Deserializer, Error as _, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::forward_to_deserialize_any;
use skeg_core::time;

use super::{Error, TYPE_META};
use crate::protobuf::reader::{Entries, Items, Members, Message, Node};

type Names = &'static [&'static str];

/// A whole object: a message, and what its envelope says.
pub(super) struct Object<'de>(Pairs<'de>);

impl<'de> Object<'de> {
    pub(super) fn new(message: Message<'de>, type_meta: [&'de [u8]; 2]) -> Self {
        Self(Pairs::new(Source::Object(message, type_meta)))
    }
}

impl<'de> Deserializer<'de> for Object<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(&mut self.0)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de> Deserializer<'de> for &mut Node<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match *self {
            Node::Null => visitor.visit_unit(),
            Node::Boolean(flag) => visitor.visit_bool(flag),
            Node::Integer(number) => visitor.visit_i64(number),
            Node::Float(number) => visitor.visit_f64(number),
            Node::Text(bytes) => text(bytes).deserialize_any(visitor),
            Node::Bytes(bytes) => visitor.visit_string(BASE64_STANDARD.encode(bytes)),
            Node::Time(moment) => visitor.visit_str(&time::format(moment)),
            Node::MicroTime(moment) => visitor.visit_str(&time::format_micro(moment)),
            Node::Json(bytes, _) => embedded(bytes, |json| json.deserialize_any(visitor)),
            Node::List(ref mut items) => visitor.visit_seq(Sequence { items, index: 0 }),
            Node::Map(_) | Node::Struct(_) | Node::Inline(_) => visitor.visit_map(&mut Pairs::of(self)),
        }
    }

    #[inline]
    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match *self {
            Node::Text(bytes) => text(bytes).deserialize_any(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if matches!(self, Node::Null | Node::Json(b"null", _)) {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match *self {
            Node::Text(bytes) => text(bytes).deserialize_enum(name, variants, visitor),
            Node::Json(bytes, _) => embedded(bytes, |json| json.deserialize_enum(name, variants, visitor)),
            _ => self.deserialize_any(visitor),
        }
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct identifier
    }
}

type Json<'de> = serde_json::Deserializer<serde_json::de::SliceRead<'de>>;

fn embedded<'de, T>(bytes: &'de [u8], read: impl FnOnce(&mut Json<'de>) -> serde_json::Result<T>) -> Result<T, Error> {
    let mut json = Json::from_slice(bytes);
    read(&mut json).and_then(|value| json.end().map(|()| value)).map_err(Error::custom)
}

/// A key or a string.
struct Text<'de>(Cow<'de, str>);

/// Go takes any bytes as a string, and shows what is not UTF-8 as U+FFFD.
#[inline]
fn text(bytes: &[u8]) -> Text<'_> {
    Text(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed))
}

impl<'de> Deserializer<'de> for Text<'de> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_enum(self.0.into_deserializer())
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct seq
        tuple tuple_struct map struct identifier ignored_any
    }
}

struct Sequence<'a, 'de> {
    items: &'a mut Items<'de>,
    index: usize,
}

impl<'de> Sequence<'_, 'de> {
    fn advance(&mut self) -> Result<Option<Node<'de>>, Error> {
        self.index += 1;
        Ok(self.items.next()?)
    }
}

impl<'de> SeqAccess<'de> for Sequence<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some(mut node) = self.advance()? else { return Ok(None) };
        seed.deserialize(&mut node).map(Some).map_err(|error| error.in_item(self.index - 1))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.remaining())
    }
}

/// The members of a struct or a map.
struct Pairs<'de> {
    source: Source<'de>,
    /// The structs that enclose an inlined one.
    suspended: Vec<Members<'de>>,
    key: &'de [u8],
    value: Node<'de>,
}

enum Source<'de> {
    Struct(Members<'de>),
    Map(Entries<'de>),
    /// Each part of the envelope is emptied as it is given.
    Object(Message<'de>, [&'de [u8]; 2]),
    Nothing,
}

impl<'de> Pairs<'de> {
    #[inline]
    fn new(source: Source<'de>) -> Self {
        Self { source, suspended: Vec::new(), key: &[], value: Node::Null }
    }

    #[inline]
    fn of(node: &mut Node<'de>) -> Self {
        Self::new(match mem::replace(node, Node::Null) {
            Node::Struct(message) | Node::Inline(message) => Source::Struct(message.members()),
            Node::Map(entries) => Source::Map(entries),
            _ => Source::Nothing,
        })
    }

    /// Moves to the next member, and returns its key.
    fn advance(&mut self) -> Result<Option<Text<'de>>, Error> {
        loop {
            let (name, value) = match &mut self.source {
                Source::Struct(members) => match members.next()? {
                    Some((_, Node::Inline(message))) => {
                        self.suspended.push(mem::replace(members, message.members()));
                        continue;
                    }
                    Some((field, node)) => (field.name, node),
                    None => {
                        let Some(enclosing) = self.suspended.pop() else { return Ok(None) };
                        *members = enclosing;
                        continue;
                    }
                },
                Source::Map(entries) => {
                    let Some(entry) = entries.next()? else { return Ok(None) };
                    (self.key, self.value) = entry;
                    return Ok(Some(text(self.key)));
                }
                Source::Object(message, type_meta) => match type_meta.iter().position(|part| !part.is_empty()) {
                    Some(place) => (TYPE_META[place], Node::Text(mem::take(&mut type_meta[place]))),
                    None => {
                        self.source = Source::Struct(message.members());
                        continue;
                    }
                },
                Source::Nothing => return Ok(None),
            };
            (self.key, self.value) = (name.as_bytes(), value);
            return Ok(Some(Text(Cow::Borrowed(name))));
        }
    }

    #[cold]
    fn locate(&self, error: Error) -> Error {
        error.in_member(&text(self.key).0)
    }
}

impl<'de> MapAccess<'de> for Pairs<'de> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.advance()?.map(|key| seed.deserialize(key)).transpose()
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(&mut self.value).map_err(|error| self.locate(error))
    }
}
