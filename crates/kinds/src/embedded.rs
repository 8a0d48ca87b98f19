//! Bytes and JSON that an object carries as text.

use base64::prelude::{BASE64_STANDARD, Engine};
use skeg_core::Value;

/// What a conformed field of bytes holds.
pub(crate) fn bytes(field: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(field.text()).unwrap_or_default()
}

/// Reads JSON that is null, or an object or a list as `opening` says.
pub(crate) fn parse_json(text: &[u8], opening: char) -> Result<Value, String> {
    match serde_json::from_slice(text).map_err(|error| error.to_string())? {
        value @ Value::Null => Ok(value),
        value @ Value::Map(_) if opening == '{' => Ok(value),
        value @ Value::List(_) if opening == '[' => Ok(value),
        other => Err(format!("JSON of type {} cannot be used here", other.type_name())),
    }
}
