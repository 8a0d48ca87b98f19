//! The options that point at fields: printer columns, selectable fields and the scale subresource.

use skeg_core::{JsonPath, Map, Value};
use syn::{Error, LitInt, LitStr, Result};

use super::option::{self, Meta};

const TYPES: [&str; 5] = ["string", "integer", "number", "boolean", "date"];
const FORMATS: [&str; 8] = ["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];

pub(super) fn column(meta: &Meta<'_>) -> Result<Value> {
    members(meta, &[("name", "name"), ("path", "jsonPath")], |name, meta| {
        Ok(match name {
            "name" | "description" => (name.to_owned(), option::text(meta)?.value().into()),
            "path" => ("jsonPath".into(), json_path(meta)?.into()),
            "type" => (name.into(), option::choice(meta, &TYPES)?.into()),
            "format" => (name.into(), option::choice(meta, &FORMATS)?.into()),
            "priority" => (name.into(), meta.value()?.parse::<LitInt>()?.base10_parse::<i32>()?.into()),
            _ => return Err(option::unknown(meta, ["name", "path", "type", "format", "description", "priority"])),
        })
    })
}

pub(super) fn scale(meta: &Meta<'_>) -> Result<Value> {
    let required = [("spec_replicas", "specReplicasPath"), ("status_replicas", "statusReplicasPath")];
    members(meta, &required, |name, meta| {
        let (key, roots): (_, &[_]) = match name {
            "spec_replicas" => ("specReplicasPath", &[".spec."]),
            "status_replicas" => ("statusReplicasPath", &[".status."]),
            "selector" => ("labelSelectorPath", &[".spec.", ".status."]),
            _ => return Err(option::unknown(meta, ["spec_replicas", "status_replicas", "selector"])),
        };
        Ok((key.into(), field_path(meta, roots)?.value().into()))
    })
}

/// A path of plain field names below one of the `roots`.
pub(super) fn field_path(meta: &Meta<'_>, roots: &[&str]) -> Result<LitStr> {
    let text = option::text(meta)?;
    let path = text.value();
    let is_plain = path.split('.').skip(1).all(|name| !name.is_empty() && !name.contains(['[', ']']));
    let problem = format!("must be a path of field names that starts with `{}`", roots.join("` or `"));
    option::ensure(is_plain && roots.iter().any(|root| path.starts_with(root)), &text, problem)?;
    Ok(text)
}

fn json_path(meta: &Meta<'_>) -> Result<String> {
    let text = option::text(meta)?;
    let path = text.value();
    option::ensure(path.starts_with('.'), &text, "must be a JSONPath that starts with a dot")?;
    path.parse::<JsonPath>().map_err(|error| Error::new(text.span(), error))?;
    Ok(path)
}

/// The options in parentheses as an object. The `required` ones are given by option and member.
fn members(
    meta: &Meta<'_>,
    required: &[(&str, &str)],
    read: impl Fn(&str, &Meta<'_>) -> Result<(String, Value)>,
) -> Result<Value> {
    let mut members = Map::new();
    option::each_within(meta, |name, meta| {
        let (key, value) = read(name, meta)?;
        option::once(members.insert(key, value), meta)
    })?;
    match required.iter().find(|(_, key)| members.get(key).is_none_or(Value::is_zero)) {
        Some((name, _)) => Err(meta.error(format_args!("`{name}` is missing"))),
        None => Ok(members.into()),
    }
}
