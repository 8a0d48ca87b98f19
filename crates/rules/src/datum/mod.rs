//! The values of expressions. Those that come from an object borrow its tree.

mod compare;
mod list;
mod map;
mod moment;

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE;
pub use list::List;
pub use map::Map;
pub use moment::Moment;
use skeg_core::{MAX_DEPTH, Value};
use skeg_schema::{ANY, Schema, Shape};

use crate::EvalError;
use crate::budget::BUILD_LIMIT;
use crate::types::schema::Encoding;

pub(crate) type Outcome<'a> = Result<Datum<'a>, EvalError>;

/// A CEL value, which is cheap to clone. It compares as `==` does.
#[derive(Clone, Debug)]
pub enum Datum<'a> {
    /// `null`.
    Null,
    /// `bool`.
    Bool(bool),
    /// `int`.
    Int(i64),
    /// `uint`.
    Uint(u64),
    /// `double`.
    Double(f64),
    /// `string`.
    String(Text<'a>),
    /// `bytes`.
    Bytes(Arc<[u8]>),
    /// A duration in nanoseconds.
    Duration(i64),
    /// A timestamp.
    Timestamp(Moment),
    /// A list.
    List(List<'a>),
    /// A map or an object.
    Map(Map<'a>),
    /// An optional.
    Optional(Option<Arc<Datum<'a>>>),
    /// A type, by name.
    Type(&'static str),
    /// A value of a library, such as a quantity.
    Opaque(Arc<dyn Opaque>),
}

/// The characters of a string.
#[derive(Clone, Debug)]
pub enum Text<'a> {
    /// Those of an object or a program.
    Borrowed(&'a str),
    /// Those that evaluation has made.
    Built(Arc<str>),
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Built(text) => text,
        }
    }
}

/// A value that only its library looks into.
pub trait Opaque: Any + fmt::Debug + Send + Sync {
    /// The name of its [`Type::Opaque`](crate::Type::Opaque).
    fn type_name(&self) -> &'static str;

    /// Whether `==` holds.
    fn equals(&self, other: &dyn Any) -> bool;
}

#[derive(Debug)]
struct Failure(String);

impl Opaque for Failure {
    fn type_name(&self) -> &'static str {
        "error"
    }

    fn equals(&self, _: &dyn Any) -> bool {
        false
    }
}

impl<'a> Datum<'a> {
    /// `value` as its schema has rules see it: formats become timestamps, durations and bytes, and the order of
    /// sets and keyed lists means nothing. A value that does not fit its schema stays plain JSON.
    #[inline]
    pub fn of(value: &'a Value, schema: &'a Schema) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Int(number) if matches!(schema.shape, Shape::Number) => Self::Double(*number as f64),
            Value::Int(number) => Self::Int(*number),
            Value::Float(number) => Self::Double(*number),
            Value::String(text) => Self::decode(text, Encoding::of(schema)).unwrap_or(text.as_str().into()),
            Value::List(items) => Self::List(List::tree(items, schema)),
            Value::Map(members) => Self::Map(Map::tree(members, schema)),
        }
    }

    fn decode(text: &str, encoding: Encoding) -> Option<Self> {
        match encoding {
            Encoding::Text => None,
            Encoding::Base64 => BASE64_URL_SAFE.decode(text).ok().map(|bytes| Self::Bytes(bytes.into())),
            Encoding::Duration => skeg_schema::parse_duration(text)?.as_nanos().try_into().ok().map(Self::Duration),
            Encoding::Date => Moment::parse(&format!("{text}T00:00:00Z")).map(Self::Timestamp),
            Encoding::DateTime => Moment::parse(text).map(Self::Timestamp),
        }
    }

    /// An optional that holds `value`, if there is one.
    pub(crate) fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(Arc::new))
    }

    /// A member of a map whose value could not be had. Selecting it fails with `why`.
    pub fn failure(why: String) -> Self {
        Self::opaque(Failure(why))
    }

    /// The error that this stands for, if it is a [`Datum::failure`].
    #[inline]
    pub(crate) fn raise(self) -> Outcome<'a> {
        let Self::Opaque(value) = &self else { return Ok(self) };
        match (&**value as &dyn Any).downcast_ref() {
            Some(Failure(why)) => Err(EvalError::failed(why)),
            None => Ok(self),
        }
    }

    /// A value of a library.
    pub(crate) fn opaque(value: impl Opaque) -> Self {
        Self::Opaque(Arc::new(value))
    }

    /// The text, if this is a string.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The name of this value's type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Type(_) => "type",
            Self::Opaque(value) => value.type_name(),
        }
    }

    /// The number of characters, bytes, items or members.
    #[inline]
    pub(crate) fn size(&self) -> Option<usize> {
        match self {
            Self::String(text) => Some(text.chars().count()),
            Self::Bytes(bytes) => Some(bytes.len()),
            Self::List(list) => Some(list.len()),
            Self::Map(map) => Some(map.len()),
            _ => None,
        }
    }

    /// The bytes that evaluation has built for this value, counting a shared part each time that it occurs.
    /// A value that is nested too deeply to be walked again counts as more than may be built.
    #[inline]
    pub(crate) fn footprint(&self) -> usize {
        self.footprint_within(MAX_DEPTH)
    }

    fn footprint_within(&self, depth: usize) -> usize {
        let Some(depth) = depth.checked_sub(1) else { return BUILD_LIMIT + 1 };
        let add = |sum: usize, part: &Self| match sum {
            ..=BUILD_LIMIT => sum + size_of::<Self>() + part.footprint_within(depth),
            _ => sum,
        };
        match self {
            Self::String(Text::Built(text)) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::List(list) => list.built().iter().fold(0, add),
            Self::Map(map) => map.built().fold(0, add),
            Self::Optional(Some(value)) => add(0, value),
            _ => 0,
        }
    }
}

/// JSON without a schema.
impl<'a> From<&'a Value> for Datum<'a> {
    fn from(value: &'a Value) -> Self {
        Self::of(value, &ANY)
    }
}

impl From<bool> for Datum<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Datum<'_> {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl<'a> From<&'a str> for Datum<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(Text::Borrowed(text))
    }
}

impl From<String> for Datum<'_> {
    fn from(text: String) -> Self {
        Self::String(Text::Built(text.into()))
    }
}

impl<T: Into<Self>> FromIterator<T> for Datum<'_> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
