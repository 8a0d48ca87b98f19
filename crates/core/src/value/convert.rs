//! Conversions into [`Value`], and comparisons with plain values.

use super::{Map, Str, Value};

macro_rules! from {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

from! {
    bool => Bool, i64 => Int, i32 => Int, u32 => Int, u16 => Int,
    &str => String, String => String, &String => String, Str => String, Map => Map,
}

impl From<&Str> for Value {
    fn from(text: &Str) -> Self {
        Self::String(text.clone())
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

/// Go writes a whole float without a fraction, so it is an integer to whoever reads it next.
impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if number.fract() != 0.0 || number.abs() >= 2f64.powi(63) {
            Self::Float(number)
        } else if number.abs() <= 2f64.powi(53) {
            Self::Int(number as i64)
        } else {
            // Here the shortest digits that stand for the float, which are those written, are another integer.
            number.to_string().parse().map_or(Self::Float(number), Self::Int)
        }
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        i64::try_from(number).map_or(Self::Float(number as f64), Self::Int)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        (count as u64).into()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(flag),
            Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Self::Int),
            Json::String(text) => text.into(),
            Json::Array(items) => items.into(),
            Json::Object(members) => Self::Map(members.into_iter().collect()),
        }
    }
}

impl PartialEq<str> for Value {
    #[inline]
    fn eq(&self, text: &str) -> bool {
        self.as_str() == Some(text)
    }
}

impl PartialEq<&str> for Value {
    #[inline]
    fn eq(&self, text: &&str) -> bool {
        self == *text
    }
}

impl PartialEq<i64> for Value {
    #[inline]
    fn eq(&self, number: &i64) -> bool {
        self.as_i64() == Some(*number)
    }
}
