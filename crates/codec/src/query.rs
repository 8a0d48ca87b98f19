//! Query strings to and from option types, by Kubernetes' rules.
//!
//! ```
//! #[derive(Debug, PartialEq, serde::Deserialize, serde::Serialize)]
//! struct Options { limit: Option<u32>, watch: bool }
//!
//! let options: Options = skeg_codec::query::decode("watch=1&timeout=32s")?;
//! assert_eq!(options, Options { limit: None, watch: true });
//! assert_eq!(skeg_codec::query::encode(&options)?, "watch=true");
//! # Ok::<(), skeg_codec::query::QueryError>(())
//! ```

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::{Serialize, forward_to_deserialize_any};
use skeg_core::Value;

/// Why a query string and an option type do not fit each other.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct QueryError(String);

impl de::Error for QueryError {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

/// Fills a struct from the part of a URL after `?`.
///
/// A list takes every value of a repeated key, and anything else the first. A boolean is true unless it is `0` or
/// `false`. Unknown keys are ignored, and so are pairs with a semicolon or a broken escape, as in Go.
pub fn decode<T: DeserializeOwned>(query: &str) -> Result<T, QueryError> {
    let sound = query.split('&').filter(|pair| is_sound(pair));
    let mut pairs: Vec<Pair<'_>> = sound.flat_map(|pair| form_urlencoded::parse(pair.as_bytes())).collect();
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    let parameters = pairs.chunk_by(|a, b| a.0 == b.0).map(|pairs| (&*pairs[0].0, Parameter(pairs)));
    T::deserialize(MapDeserializer::new(parameters))
}

/// The query string for a struct of scalars and lists of them, in key order. Unset options are left out.
pub fn encode<T: Serialize>(options: &T) -> Result<String, QueryError> {
    let Value::Map(options) = serde_json::to_value(options).map_err(QueryError::custom)?.into() else {
        return Err(QueryError::custom("only a struct or a map can be a query string"));
    };
    let mut query = form_urlencoded::Serializer::new(String::new());
    for (key, values) in &options {
        for value in values.as_list().unwrap_or(std::slice::from_ref(values)) {
            match value {
                Value::Null => continue,
                Value::String(text) => query.append_pair(key, text),
                Value::List(_) | Value::Map(_) => return Err(QueryError(format!("{key}: a parameter cannot nest"))),
                scalar => query.append_pair(key, &scalar.to_string()),
            };
        }
    }
    Ok(query.finish())
}

fn is_sound(pair: &str) -> bool {
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    !pair.contains(';') && pair.split('%').skip(1).all(is_escape)
}

type Pair<'a> = (Cow<'a, str>, Cow<'a, str>);

/// The pairs that share one key: at least one.
struct Parameter<'a>(&'a [Pair<'a>]);

impl Parameter<'_> {
    fn text(&self) -> &str {
        &self.0[0].1
    }

    fn number<T: FromStr<Err: Display>>(&self) -> Result<T, QueryError> {
        let (key, text) = &self.0[0];
        text.parse().map_err(|error| QueryError(format!("{key}: parsing {text:?}: {error}")))
    }
}

impl IntoDeserializer<'_, QueryError> for Parameter<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! deserialize_numbers {
    ($($method:ident $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, QueryError> {
            visitor.$visit(self.number()?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Parameter<'_> {
    type Error = QueryError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, QueryError> {
        visitor.visit_str(self.text())
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, QueryError> {
        visitor.visit_bool(self.text() != "0" && !self.text().eq_ignore_ascii_case("false"))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, QueryError> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, QueryError> {
        visitor.visit_seq(SeqDeserializer::new(self.0.chunks(1).map(Parameter)))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, QueryError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, QueryError> {
        visitor.visit_enum(self.text().into_deserializer())
    }

    deserialize_numbers! {
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32, deserialize_i64 visit_i64,
        deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32, deserialize_u64 visit_u64,
        deserialize_f32 visit_f32, deserialize_f64 visit_f64
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct tuple tuple_struct map struct identifier ignored_any
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Options {
        dry_run: Vec<String>,
        label_selector: String,
        limit: Option<i64>,
        policy: Option<Policy>,
        watch: bool,
    }

    #[derive(Debug, PartialEq, Deserialize, Serialize)]
    enum Policy {
        Orphan,
    }

    fn options(query: &str) -> Options {
        decode(query).unwrap()
    }

    #[test]
    fn a_boolean_is_true_unless_it_is_zero_or_false() {
        let watch = ["", "watch=0", "watch=FALSE", "watch", "watch=", "watch=f", "watch=1"].map(|q| options(q).watch);
        assert_eq!(watch, [false, false, false, true, true, true, true]);
    }

    #[test]
    fn a_list_takes_every_value_and_a_scalar_the_first() {
        let options = options("dryRun=b&limit=1&other=2&dryRun=a&limit=x");
        assert_eq!((options.dry_run, options.limit), (vec!["b".into(), "a".into()], Some(1)));
    }

    #[test]
    fn pairs_that_go_cannot_read_are_ignored() {
        assert_eq!(options("limit=%zz&limit=1;a=b&limit=%&&limit=%2B2").limit, Some(2));
    }

    #[test]
    fn a_bad_number_names_its_parameter() {
        for query in ["limit=", "limit=x", "limit=1.0", "limit=9223372036854775808"] {
            assert!(decode::<Options>(query).unwrap_err().to_string().starts_with("limit: parsing "), "{query}");
        }
    }

    #[test]
    fn options_survive_a_round_trip() {
        let query = "dryRun=All&dryRun=&labelSelector=a+in+%28%C3%A9%3B%29&limit=-5&policy=Orphan&watch=true";
        assert_eq!(options(query).label_selector, "a in (é;)");
        assert_eq!(encode(&options(query)).unwrap(), query);
    }

    #[test]
    fn only_flat_structs_can_be_encoded() {
        assert!(encode(&skeg_core::value!({"a": {"b": 1}})).is_err());
        assert!(encode(&1).is_err());
    }
}
