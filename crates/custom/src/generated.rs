//! What the output of `skeg gen types` calls. Users keep that output, so these stay as they are.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Reads an optional field that may be null as `Some(None)`, where serde would take it for an absent one.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Reads the fields of a whole object that its schema does not name. Its Rust type stands for `apiVersion` and `kind`.
pub fn other_fields<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Value>, D::Error> {
    let mut fields = BTreeMap::<String, Value>::deserialize(deserializer)?;
    fields.retain(|name, _| name != "apiVersion" && name != "kind");
    Ok(fields)
}
