//! The fields that columns, selectors and the scale subresource point at.

use skeg_core::Value;

use crate::structural::Outcome;

const SCALE: [(&str, &str); 3] =
    [("specReplicasPath", "integer"), ("statusReplicasPath", "integer"), ("labelSelectorPath", "string")];

/// Checks each path of a version against the schema, which also gives columns their types.
pub(crate) fn resolve(version: &mut Value, root: &Value) -> Outcome {
    for column in version.each_mut("additionalPrinterColumns") {
        let inferred = column_type(column["jsonPath"].text(), root)?;
        column.set_default("type", inferred);
    }
    for field in version["selectableFields"].items() {
        require("selectable field", field["jsonPath"].text(), &["string", "integer", "boolean"], root)?;
    }
    SCALE.into_iter().try_for_each(|(key, wanted)| match version.at("subresources.scale")[key].as_str() {
        Some(path) => require("scale path", path, &[wanted], root),
        None => Ok(()),
    })
}

fn column_type(path: &str, root: &Value) -> Outcome<&'static str> {
    match path {
        ".metadata.creationTimestamp" | ".metadata.deletionTimestamp" => return Ok("date"),
        ".metadata.generation" => return Ok("integer"),
        _ if path.starts_with(".metadata") => return Ok("string"),
        _ => {}
    }
    let Some(plain) = without_subscripts(path) else { return Ok("string") };
    let node = find("column", &plain, root)?;
    let known = ["integer", "number", "boolean"].into_iter().find(|known| node["type"] == *known);
    Ok(known.unwrap_or(if node["format"] == "date-time" { "date" } else { "string" }))
}

/// The path with `[]` for each index or filter. Nothing if it uses any other part of JSONPath.
fn without_subscripts(path: &str) -> Option<String> {
    let mut parts = path.split('[');
    let mut plain = parts.next()?.to_owned();
    for part in parts {
        let (_, rest) = part.split_once(']').filter(|_| !part.starts_with(['\'', '"']))?;
        plain.extend([".[]", rest]);
    }
    (!plain.contains("..") && !plain.ends_with('.') && !plain.contains(['*', '\\', ' ', ')'])).then_some(plain)
}

fn require(role: &str, path: &str, types: &[&str], root: &Value) -> Outcome {
    if types.contains(&find(role, path, root)?["type"].text()) {
        return Ok(());
    }
    Err(format!("the {role} {path} must be of type {}", types.join(" or ")))
}

/// The schema of a field, which is null for one in an object that keeps unknown fields.
fn find<'a>(role: &str, path: &str, root: &'a Value) -> Outcome<&'a Value> {
    path.split('.').skip(1).try_fold(root, |node, name| {
        let is_open = node.is_null() || node["x-kubernetes-preserve-unknown-fields"].is_true();
        let declared = if name == "[]" { node.get("items") } else { node["properties"].get(name) };
        declared.or(node.get("additionalProperties")).or(is_open.then(Default::default)).ok_or_else(|| {
            let known = Vec::from_iter(node["properties"].members().keys().map(|known| known.as_str()));
            format!("the {role} {} names no field: {name:?} is not among {known:?}", path.replace(".[]", "[]"))
        })
    })
}
