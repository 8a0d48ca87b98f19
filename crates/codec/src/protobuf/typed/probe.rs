//! Whether a Rust type loses nothing by being read from protobuf.
//!
//! Serde has no description of a type, so one is filled with made-up values, and asked for its fields on the way.

use std::any;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::{PoisonError, RwLock};

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;
use skeg_schema::builtin::{Repetition, TypeId, WireType};

use super::{Error, TYPE_META, field_named, type_meta};

type Names = &'static [&'static str];

/// Whether `id` has every field of `T`, at every depth. The answer is worked out once for each pair.
///
/// It is false for a type that takes whatever fields come, such as `serde_json::Value` or a struct with `flatten`,
/// since a newer server may have more than the table. It is also false where `T` refuses a made-up value.
pub fn fits<T: DeserializeOwned + 'static>(id: TypeId) -> bool {
    static ANSWERS: RwLock<BTreeMap<(any::TypeId, TypeId), bool>> = RwLock::new(BTreeMap::new());
    let key = (any::TypeId::of::<T>(), id);
    if let Some(&known) = ANSWERS.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
        return known;
    }
    let seen = RefCell::default();
    let answer =
        T::deserialize(Probe { seen: &seen, value: WireType::Message(id), repetition: Repetition::Always, text: "0" })
            .is_ok();
    ANSWERS.write().unwrap_or_else(PoisonError::into_inner).insert(key, answer);
    answer
}

/// A made-up value of one field.
#[derive(Clone, Copy)]
struct Probe<'a> {
    /// Each Rust type that held a message already. It is left empty from then on, which ends any recursion.
    seen: &'a RefCell<HashSet<(&'static str, TypeId)>>,
    value: WireType,
    repetition: Repetition,
    /// What a string is.
    text: &'static str,
}

impl Probe<'_> {
    fn is_new<T>(self) -> bool {
        let WireType::Message(id) = self.value else { return true };
        self.seen.borrow_mut().insert((any::type_name::<T>(), id))
    }

    /// The item of a list or map of the type `T`, if it is to have one.
    fn item<T>(self) -> Option<Self> {
        self.is_new::<T>().then_some(Self { repetition: Repetition::Always, ..self })
    }

    fn members(self, names: Names) -> Result<Vec<(&'static str, Self)>, Error> {
        let (WireType::Message(id), Repetition::Always | Repetition::Optional) = (self.value, self.repetition) else {
            return Err(Error::custom("not a struct"));
        };
        let member = |name: &'static str| match field_named(id.wire(), name) {
            Some(field) => Some(Self { value: field.value, repetition: field.repetition, ..self }),
            None => {
                let (_, text) =
                    TYPE_META.into_iter().zip(type_meta(id)).find(|(key, text)| *key == name && !text.is_empty())?;
                Some(Self { value: WireType::String, repetition: Repetition::Always, text, ..self })
            }
        };
        names.iter().map(|&name| Ok((name, member(name).ok_or_else(|| Error::unknown_field(name, &[]))?))).collect()
    }
}

fn pairs<'de, 'a>(
    members: Vec<(&'static str, Probe<'a>)>,
) -> MapDeserializer<'de, std::vec::IntoIter<(&'static str, Probe<'a>)>, Error> {
    MapDeserializer::new(members.into_iter())
}

impl<'de> IntoDeserializer<'de, Error> for Probe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        use WireType::*;
        let items = |item: Option<Self>| SeqDeserializer::new(item.into_iter());
        match (self.repetition, self.value) {
            (Repetition::List, _) => visitor.visit_seq(items(self.item::<V::Value>())),
            (Repetition::Map, _) => {
                visitor.visit_map(pairs(Vec::from_iter(self.item::<V::Value>().map(|item| ("a", item)))))
            }
            // `k8s-openapi` holds a struct without fields as any JSON.
            (_, Message(id)) if id.wire().is_empty() => visitor.visit_map(pairs(Vec::new())),
            (_, Message(_) | Inline(_)) => Err(Error::custom("the type takes any field")),
            (_, Boolean | SchemaOrBoolean(_)) => visitor.visit_bool(true),
            (_, Int32 | Int64 | IntOrString) => visitor.visit_i64(1),
            (_, Double) => visitor.visit_f64(1.0),
            (_, String | Quantity) => visitor.visit_str(self.text),
            (_, Bytes) => visitor.visit_str(""),
            (_, Time | MicroTime) => visitor.visit_str("1970-01-01T00:00:00Z"),
            (_, Json) => visitor.visit_map(pairs(Vec::new())),
            (_, Strings | SchemaOrSchemas(_) | SchemaOrStrings(_)) => visitor.visit_seq(items(None)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_new::<V::Value>() { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: Names, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(pairs(self.members(names)?))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, variants: Names, visitor: V) -> Result<V::Value, Error> {
        match (self.value, variants) {
            (WireType::String, [first, ..]) => visitor.visit_enum(first.into_deserializer()),
            _ => Err(Error::custom("not a string")),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map identifier
    }
}
