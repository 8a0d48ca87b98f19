//! The tree that every object is while it is being written.

mod convert;
mod map;
mod serde;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Index;

pub use map::{Map, is_same_name};

/// Text in a [`Value`]. Up to 24 bytes, and `&'static str` through `Str::const_new`, need no allocation.
pub type Str = compact_str::CompactString;

/// A JSON value as Kubernetes reads it: integers are 64-bit and stay apart from floats.
///
/// Reading is lenient, as in Go: a missing member is null, and null reads as `""`, `[]` or `{}`.
///
/// ```
/// let pod = skeg_core::value!({"spec": {"containers": [{"name": "web"}]}});
/// assert_eq!(pod.at("spec.containers").items()[0]["name"], "web");
/// assert!(pod.at("status.phase").is_null());
/// ```
#[derive(Clone, Default, PartialEq)]
// After a tag of one byte, each move would copy odd pieces, which stalls the processor.
#[repr(u64)]
pub enum Value {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number that fits 64 bits.
    Int(i64),
    /// Any other finite number.
    Float(f64),
    /// Text.
    String(Str),
    /// An array.
    List(Vec<Value>),
    /// An object.
    Map(Map),
}

/// Builds a [`Value`] from JSON syntax. It goes through `serde_json`, so hot paths use [`map!`](crate::map).
#[macro_export]
macro_rules! value {
    ($($json:tt)+) => { $crate::Value::from($crate::__json!($($json)+)) };
}

/// Builds a [`Value::Map`] from `"key": expression` pairs, moving the values in.
#[macro_export]
macro_rules! map {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::Value::Map($crate::Map::from(vec![$(($crate::Str::const_new($key), $crate::Value::from($value))),*]))
    };
}

/// The parts of a dotted path. For text this short, a loop is quicker than `str::split`.
fn names(path: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(path);
    std::iter::from_fn(move || {
        let path = rest?;
        let end = path.bytes().position(|byte| byte == b'.').unwrap_or(path.len());
        rest = path.get(end + 1..);
        Some(&path[..end])
    })
}

static NULL: Value = Value::Null;
static EMPTY: Map = Map::new();

impl Value {
    /// Whether this is null.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether this is what Go's `omitempty` leaves out: null, false, 0, `""`, `[]` or `{}`.
    pub fn is_zero(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Bool(flag) => !flag,
            Self::Int(number) => *number == 0,
            Self::Float(number) => *number == 0.0,
            Self::String(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Map(map) => map.is_empty(),
        }
    }

    /// The name that OpenAPI has for this value's type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Int(_) => "integer",
            Self::Float(_) => "number",
            Self::String(_) => "string",
            Self::List(_) => "array",
            Self::Map(_) => "object",
        }
    }

    /// The boolean, if this is one.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    /// The integer, if this is one.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    /// The number, whole or not.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// The text, if this is a string.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The items, if this is a list.
    #[inline]
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The items for editing, if this is a list.
    #[inline]
    pub fn as_list_mut(&mut self) -> Option<&mut Vec<Value>> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The members, if this is a map.
    #[inline]
    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The members for editing, if this is a map.
    #[inline]
    pub fn as_map_mut(&mut self) -> Option<&mut Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// Whether this is `true`.
    #[inline]
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// The integer, or 0.
    #[inline]
    pub fn int(&self) -> i64 {
        self.as_i64().unwrap_or(0)
    }

    /// The text, or `""`.
    #[inline]
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or("")
    }

    /// The items, or none.
    #[inline]
    pub fn items(&self) -> &[Value] {
        self.as_list().unwrap_or(&[])
    }

    /// The items for editing, or none.
    pub fn items_mut(&mut self) -> &mut [Value] {
        self.as_list_mut().map_or(&mut [], Vec::as_mut_slice)
    }

    /// The members, or none.
    #[inline]
    pub fn members(&self) -> &Map {
        self.as_map().unwrap_or(&EMPTY)
    }

    /// The member named `key`.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// The member named `key`, for editing.
    #[inline]
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.as_map_mut()?.get_mut(key)
    }

    /// The value at a dotted path of member names, or null.
    pub fn at(&self, path: &str) -> &Value {
        names(path).fold(self, |value, key| &value[key])
    }

    /// The value at a dotted path of member names, for editing.
    pub fn at_mut(&mut self, path: &str) -> Option<&mut Value> {
        names(path).try_fold(self, |value, key| value.get_mut(key))
    }

    /// The members for editing. Anything but a map becomes an empty one first.
    pub fn make_map(&mut self) -> &mut Map {
        match self {
            Self::Map(map) => map,
            other => {
                *other = Self::Map(Map::new());
                other.make_map()
            }
        }
    }

    /// The items for editing. Anything but a list becomes an empty one first.
    pub fn make_list(&mut self) -> &mut Vec<Value> {
        match self {
            Self::List(items) => items,
            other => {
                *other = Self::List(Vec::new());
                other.make_list()
            }
        }
    }

    /// The value at a dotted path, for editing. Missing parents become maps, and a missing leaf null.
    pub fn make_at(&mut self, path: &str) -> &mut Value {
        names(path).fold(self, |value, key| value.make_map().entry(key))
    }

    /// Sets the value at a dotted path, creating its parents. Null removes the member instead.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) {
        match value.into() {
            Self::Null => drop(self.remove(path)),
            value => *self.make_at(path) = value,
        }
    }

    /// As [`set`](Self::set), unless the path already has a value.
    pub fn set_default(&mut self, path: &str, value: impl Into<Value>) {
        if self.at(path).is_null() {
            self.set(path, value);
        }
    }

    /// The items of the list at a dotted path, for editing.
    pub fn each_mut(&mut self, path: &str) -> std::slice::IterMut<'_, Value> {
        self.at_mut(path).map(Self::items_mut).unwrap_or_default().iter_mut()
    }

    /// Takes out the member at a dotted path.
    pub fn remove(&mut self, path: &str) -> Option<Value> {
        match path.rsplit_once('.') {
            Some((parent, key)) => self.at_mut(parent)?.as_map_mut()?.remove(key),
            None => self.as_map_mut()?.remove(path),
        }
    }

    /// How many values this is, with all those within it.
    pub fn count(&self) -> usize {
        1 + match self {
            Self::List(items) => items.iter().map(Self::count).sum(),
            Self::Map(map) => map.values().map(Self::count).sum(),
            _ => 0,
        }
    }

    /// About the size as JSON.
    pub fn weight(&self) -> usize {
        4 + match self {
            Self::List(items) => items.iter().map(Self::weight).sum(),
            Self::Map(map) => map.iter().map(|(key, value)| key.len() + value.weight()).sum(),
            scalar => scalar.text().len(),
        }
    }

    /// How many maps and lists enclose the deepest value.
    pub fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Self::Map(map) => 1 + map.values().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }
}

/// A float is never NaN, so every value equals itself.
impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Null => {}
            Self::Bool(flag) => flag.hash(state),
            Self::Int(number) => number.hash(state),
            // Adding zero gives -0.0 the bits of 0.0, which it equals.
            Self::Float(number) => (number + 0.0).to_bits().hash(state),
            Self::String(text) => text.hash(state),
            Self::List(items) => items.hash(state),
            Self::Map(map) => map.as_slice().hash(state),
        }
    }
}

impl Index<&str> for Value {
    type Output = Value;

    #[inline]
    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }
}

impl Default for &Value {
    fn default() -> Self {
        &NULL
    }
}

/// Compact JSON.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_creates_parents_and_null_removes() {
        let mut object = Value::Null;
        object.set("spec.template.replicas", 3);
        assert_eq!(object, value!({"spec": {"template": {"replicas": 3}}}));
        object.set("spec.template.replicas", Value::Null);
        object.set("status.phase", Value::Null);
        assert_eq!(object, value!({"spec": {"template": {}}}));
    }

    #[test]
    fn reading_through_the_wrong_type_gives_the_zero_value() {
        let object = value!({"spec": "text"});
        assert_eq!(object.at("spec.name").text(), "");
        assert!(object["spec"].items().is_empty());
        assert_eq!(object.at("spec.replicas").int(), 0);
    }

    #[test]
    fn a_whole_float_becomes_the_integer_that_its_text_reads_as() {
        for number in [-3.0_f64, 0.5, 9007199254740992.0, 5.306610433244577e17, -9.223372036854775e18, 1e19] {
            let text = number.to_string();
            assert_eq!(Value::from(number), text.parse().map_or(Value::Float(number), Value::Int), "{text}");
        }
    }

    #[test]
    fn depth_counts_containers() {
        assert_eq!([value!(1), value!([]), value!({"a": [{}], "b": 1})].map(|value| value.depth()), [0, 1, 3]);
    }
}
