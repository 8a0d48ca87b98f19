//! Rust values from trees, with the field of each error and of each member that was passed over.

use std::cell::RefCell;
use std::fmt::Display;
use std::iter::Enumerate;
use std::slice;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, Expected, MapAccess, SeqAccess, Unexpected, Visitor,
};
use serde::{Serialize, forward_to_deserialize_any};
use skeg_codec::MAX_TYPED_DEPTH;
use skeg_core::field::Path;
use skeg_core::{Str, Value};

use crate::Error;

/// A Rust value, and the first member that its type lacks.
pub(crate) fn read<T: DeserializeOwned>(value: &Value) -> Result<(T, Option<String>), Error> {
    if value.depth() > MAX_TYPED_DEPTH {
        return Err(Error::invalid(
            "",
            format_args!("maps and lists may nest at most {MAX_TYPED_DEPTH} deep in a Rust type"),
        ));
    }
    let unknown = RefCell::new(None);
    match T::deserialize(Node { value, path: &Path::Root, unknown: &unknown }) {
        Ok(typed) => Ok((typed, unknown.into_inner())),
        Err(Misfit { field, problem }) => Err(Error::invalid(field.unwrap_or_default(), problem)),
    }
}

pub(crate) fn write<T: Serialize>(typed: &T) -> Result<Value, Error> {
    serde_json::to_value(typed).map(Value::from).map_err(|error| Error::invalid("", error))
}

#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
struct Misfit {
    field: Option<String>,
    problem: String,
}

impl Misfit {
    /// The innermost field that an error passes is the one to blame.
    fn at(self, path: &Path<'_>) -> Self {
        Self { field: self.field.or_else(|| Some(path.to_string())), ..self }
    }
}

impl de::Error for Misfit {
    fn custom<T: Display>(problem: T) -> Self {
        Self { field: None, problem: problem.to_string() }
    }

    /// Unlike serde's own message, this leaves out the value, which may be a secret.
    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Str(_) => Unexpected::Other("string"),
            Unexpected::Signed(_) | Unexpected::Unsigned(_) | Unexpected::Float(_) => Unexpected::Other("number"),
            Unexpected::Unit => Unexpected::Other("null"),
            other => other,
        };
        Self::custom(format_args!("invalid type: {found}, expected {expected}"))
    }
}

#[derive(Clone, Copy)]
struct Node<'a> {
    value: &'a Value,
    path: &'a Path<'a>,
    unknown: &'a RefCell<Option<String>>,
}

impl<'a> Node<'a> {
    fn child<'de, S: DeserializeSeed<'de>>(self, value: &Value, path: &Path<'_>, seed: S) -> Result<S::Value, Misfit> {
        seed.deserialize(Node { value, path, unknown: self.unknown }).map_err(|misfit| misfit.at(path))
    }

    fn members(self) -> Members<'a> {
        Members { map: self, unread: self.value.members().as_slice() }
    }
}

impl<'de> Deserializer<'de> for Node<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Int(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::String(text) => visitor.visit_str(text),
            Value::List(items) => visitor.visit_seq(Items { list: self, unread: items.iter().enumerate() }),
            Value::Map(_) => visitor.visit_map(self.members()),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Misfit> {
        match self.value {
            Value::String(variant) => visitor.visit_enum(StrDeserializer::new(variant)),
            Value::Map(map) if map.len() == 1 => visitor.visit_enum(MapAccessDeserializer::new(self.members())),
            _ => Err(de::Error::custom("expected the name of a variant, or a map with exactly one key")),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        // Derived kinds write these two, but have no field for them.
        if !matches!(self.path, Path::Field(Path::Root, "apiVersion" | "kind")) {
            self.unknown.borrow_mut().get_or_insert_with(|| self.path.to_string());
        }
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct identifier
    }
}

struct Items<'a> {
    list: Node<'a>,
    unread: Enumerate<slice::Iter<'a, Value>>,
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Misfit;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Misfit> {
        self.unread.next().map(|(index, item)| self.list.child(item, &self.list.path.index(index), seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.unread.len())
    }
}

struct Members<'a> {
    map: Node<'a>,
    unread: &'a [(Str, Value)],
}

impl<'de> MapAccess<'de> for Members<'_> {
    type Error = Misfit;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Misfit> {
        let Some((key, _)) = self.unread.first() else { return Ok(None) };
        seed.deserialize(Key(key)).map(Some).map_err(|misfit| misfit.at(&self.map.path.field(key)))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Misfit> {
        let (key, value) = self.unread.split_off_first().ok_or_else(|| de::Error::custom("a value has no key"))?;
        self.map.child(value, &self.map.path.field(key), seed)
    }
}

/// A key, which JSON spells as text even where Rust has a number.
struct Key<'a>(&'a str);

macro_rules! parse_key {
    ($visit:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
            visitor.$visit(self.0.parse().map_err(<Misfit as de::Error>::custom)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_str(self.0)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_enum(StrDeserializer::new(self.0))
    }

    parse_key!(visit_i64: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    parse_key!(visit_u64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    parse_key!(visit_bool: deserialize_bool);

    forward_to_deserialize_any! {
        i128 u128 f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}
