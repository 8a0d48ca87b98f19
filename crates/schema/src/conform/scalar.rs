//! The canonical forms of single values in built-in types.

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::{PAD, STANDARD};
use skeg_core::{Quantity, Str, Value, time};

use crate::Shape;

/// The seconds from 1970 to the start of year 1: the time that Go writes as null.
const ZERO_TIME: i64 = -62_135_596_800;

/// Go ignores the unused bits of the last character.
const LENIENT: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

/// Makes a value that is not null canonical, or says why `shape` cannot hold it.
pub(super) fn conform(value: &mut Value, shape: &Shape) -> Result<(), String> {
    match (shape, &mut *value) {
        (Shape::Boolean, Value::Bool(_))
        | (Shape::Int64 | Shape::Number, Value::Int(_))
        | (Shape::IntOrString, Value::String(_)) => {}
        (Shape::Int32 | Shape::IntOrString, Value::Int(number)) if i32::try_from(*number).is_ok() => {}
        (Shape::Number, Value::Float(number)) => *value = (*number).into(),
        (Shape::Quantity, Value::String(text)) => quantity(text)?,
        (Shape::Quantity, Value::Int(_) | Value::Float(_)) => {
            *value = value.to_string().into();
            conform(value, shape)?;
        }
        (Shape::Time, Value::String(text)) => *value = whole_seconds(text)?,
        (Shape::MicroTime, Value::String(text)) => *value = microseconds(text)?,
        (Shape::Bytes, Value::String(text)) => base64(text)?,
        (Shape::Bytes, Value::List(items)) => {
            let bytes: Option<Vec<u8>> = items.iter().map(|item| item.as_i64()?.try_into().ok()).collect();
            *value = STANDARD.encode(bytes.ok_or_else(|| wrong_type(value, shape))?).into();
        }
        _ => return Err(wrong_type(value, shape)),
    }
    Ok(())
}

fn wrong_type(value: &Value, shape: &Shape) -> String {
    let wanted = match shape {
        Shape::Boolean => "bool",
        Shape::Int32 => "int32",
        Shape::Int64 => "int64",
        Shape::Number => "float64",
        Shape::String | Shape::Bytes | Shape::Time | Shape::MicroTime => "string",
        Shape::IntOrString => "int32 or string",
        Shape::Quantity => "quantity",
        Shape::List(_) => "array",
        Shape::Any | Shape::Map(_) | Shape::Struct(_) => "object",
    };
    let found = if value.as_f64().is_some() { format!("number {value}") } else { value.type_name().to_owned() };
    format!("cannot unmarshal {found} into a field of type {wanted}")
}

fn quantity(text: &mut Str) -> Result<(), String> {
    if text.trim_matches(' ').len() < text.len() {
        *text = text.trim_matches(' ').into();
    }
    Quantity::respell(text).map_err(|error| error.to_string())
}

fn whole_seconds(text: &mut Str) -> Result<Value, String> {
    const FORM: &str = "2006-01-02T15:04:05Z";
    moment(text, FORM, time::parse(text), time::format)
}

fn microseconds(text: &mut Str) -> Result<Value, String> {
    const FORM: &str = "2006-01-02T15:04:05.000000Z";
    let fraction = text.bytes().skip("2006-01-02T15:04:05.".len()).take_while(u8::is_ascii_digit).count();
    moment(text, FORM, time::parse(text).filter(|_| fraction == 6), time::format_micro)
}

fn moment(
    text: &mut Str,
    form: &str,
    parsed: Option<time::Timestamp>,
    format: fn(time::Timestamp) -> Str,
) -> Result<Value, String> {
    match parsed {
        None => Err(format!("parsing time {text:?}: it must be a date and time in RFC 3339, such as {form:?}")),
        Some(moment) if moment.as_second() == ZERO_TIME => Ok(Value::Null),
        Some(_) if text.len() == form.len() && !text.contains(',') => Ok(std::mem::take(text).into()),
        Some(moment) => Ok(format(moment).into()),
    }
}

fn base64(text: &mut Str) -> Result<(), String> {
    let (body, last) = text.as_bytes().split_at(text.len().saturating_sub(4));
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() | (*byte == b'+') | (*byte == b'/');
    // A fold has no early exit, so it compiles to vector instructions.
    let plain = body.len() % 4 == 0 && body.iter().fold(true, |plain, byte| plain & is_digit(byte));
    if !plain || STANDARD.decode_slice(last, &mut [0; 3]).is_err() {
        let bytes = LENIENT.decode(text.replace(['\r', '\n'], ""));
        *text = STANDARD.encode(bytes.map_err(|error| format!("illegal base64 data: {error}"))?).into();
    }
    Ok(())
}
