//! What an unquoted or tagged scalar stands for.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skeg_core::{Str, Value};

/// The value of an unquoted scalar, unless it is text. A float may be infinite or not a number.
pub(super) fn resolve(text: &str) -> Option<Value> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => f64::INFINITY.into(),
        "-.inf" | "-.Inf" | "-.INF" => f64::NEG_INFINITY.into(),
        ".nan" | ".NaN" | ".NAN" => f64::NAN.into(),
        _ if text.starts_with("._") || !starts_like_a_number(text) => return None,
        _ => {
            let text = text.replace('_', "");
            integer(&text).or_else(|| text.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::from))?
        }
    })
}

pub(super) fn starts_like_a_number(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    if text.starts_with('-') { 0_i64.checked_sub_unsigned(magnitude).map(Value::Int) } else { Some(magnitude.into()) }
}

/// The value of a scalar with a tag such as `!!int`, if it fits. Tags that YAML does not define mark text.
pub(super) fn resolve_tagged(text: &str, tag: &str) -> Option<Value> {
    match (tag, resolve(text)) {
        ("null", value @ Some(Value::Null))
        | ("bool", value @ Some(Value::Bool(_)))
        | ("int", value @ Some(Value::Int(_)))
        | ("float", value @ Some(Value::Int(_) | Value::Float(_))) => value,
        ("null" | "bool" | "int" | "float", _) => None,
        ("binary", _) => Some(Str::from_utf8_lossy(&BASE64_STANDARD.decode(text.replace('\n', "")).ok()?).into()),
        _ => Some(text.into()),
    }
}

/// The name that JSON gets for a key, if it can have one.
pub(super) fn key_name(key: Value) -> Option<Str> {
    match key {
        Value::String(text) => Some(text),
        Value::Bool(_) | Value::Int(_) => Some(key.to_string().into()),
        // Kubernetes keeps single precision here.
        Value::Float(number) => Some((number as f32).to_string().into()),
        Value::Null | Value::List(_) | Value::Map(_) => None,
    }
}
