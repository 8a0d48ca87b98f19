//! The schemas of custom resources.

use skeg_core::{GroupVersionKind, Map, Value, map, value};

use super::definitions::Definition;
use super::{Dialect, descriptions, gvk_extension};
use crate::ApiResource;

const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const KINDS: &str = "x-kubernetes-group-version-kind";

/// Such as `com.example.v1.Widget`.
pub(super) fn name(api: &ApiResource, kind: &str) -> String {
    api.gvk.group.rsplit('.').chain([api.gvk.version.as_str(), kind]).collect::<Vec<_>>().join(".")
}

pub(super) fn object(api: &ApiResource, root: &Value, dialect: Dialect) -> Value {
    // kubectl takes every member that version 2 does not list for a mistake, so an open object lists none.
    let mut schema = value!({"type": "object"});
    if dialect == Dialect::V3 || !root[PRESERVE].is_true() {
        schema = convert(root, dialect);
        add_resource_fields(&mut schema, "ObjectMeta", dialect);
    }
    schema.set(KINDS, vec![gvk_extension(&api.gvk)]);
    schema
}

pub(super) fn list(api: &ApiResource, dialect: Dialect) -> Value {
    let items = map!("type": "array", "items": dialect.reference(&name(api, &api.gvk.kind)));
    let mut schema = map!(
        "description": format!("{} is a list of {}", api.list_kind, api.gvk.kind),
        "type": "object",
        "required": vec!["items"],
        "properties": map!("items": items),
    );
    add_resource_fields(&mut schema, "ListMeta", dialect);
    schema.set(KINDS, vec![gvk_extension(&GroupVersionKind { kind: api.list_kind.clone(), ..api.gvk.clone() })]);
    schema
}

fn add_resource_fields(schema: &mut Value, metadata: &str, dialect: Dialect) {
    let metadata = dialect.open_reference(&Definition::meta(metadata).name());
    let text = map!("type": "string");
    for (name, mut field) in [("apiVersion", text.clone()), ("kind", text), ("metadata", metadata)] {
        // Any built-in kind has the standard words for these.
        field.set("description", descriptions::of("io.k8s.api.core.v1.Pod", name));
        schema.make_at("properties").make_map().insert(name, field);
    }
}

fn convert(node: &Value, dialect: Dialect) -> Value {
    let Some(keywords) = node.as_map() else { return node.clone() };
    // Version 2 cannot allow null or unknown members, except by saying nothing of what is inside.
    let opaque = dialect == Dialect::V2 && (node["nullable"].is_true() || node[PRESERVE].is_true());
    let mut schema = Map::new();
    for (keyword, value) in keywords {
        let converted = match (keyword.as_str(), dialect) {
            ("example" | "externalDocs", _) => continue,
            ("allOf" | "anyOf" | "oneOf" | "not" | "nullable" | "default", Dialect::V2) => continue,
            ("items" | "properties", _) if opaque => continue,
            ("type", _) if opaque && (node["nullable"].is_true() || value == "object" || value == "array") => continue,
            ("required", Dialect::V2) => required_in_v2(node),
            ("items" | "additionalProperties", _) => convert(value, dialect),
            ("properties", _) => {
                Value::Map(value.members().iter().map(|(name, node)| (name.clone(), convert(node, dialect))).collect())
            }
            _ => value.clone(),
        };
        if !converted.is_null() {
            schema.insert(keyword.clone(), converted);
        }
    }
    let mut schema = Value::Map(schema);
    if node["x-kubernetes-int-or-string"].is_true() && dialect == Dialect::V3 {
        spell_out_int_or_string(&mut schema);
    }
    if node["x-kubernetes-embedded-resource"].is_true() && !(opaque && node[PRESERVE].is_true()) {
        complete_embedded_resource(&mut schema, dialect);
    }
    schema
}

/// kubectl would take a null for a missing member.
fn required_in_v2(node: &Value) -> Value {
    let nullable = |name: &Value| {
        node["properties"][name.text()]["nullable"].is_true() || node.at("additionalProperties.nullable").is_true()
    };
    let required: Vec<_> = node["required"].items().iter().filter(|name| !nullable(name)).collect();
    Some(required).filter(|required| !required.is_empty()).into()
}

fn spell_out_int_or_string(schema: &mut Value) {
    let either = value!([{"type": "integer"}, {"type": "string"}]);
    if schema["anyOf"] == either || schema["allOf"].items().first().is_some_and(|first| first["anyOf"] == either) {
        return;
    }
    match schema.get("anyOf") {
        None => schema.set("anyOf", either),
        Some(_) => schema.make_at("allOf").make_list().insert(0, map!("anyOf": either)),
    }
}

fn complete_embedded_resource(schema: &mut Value, dialect: Dialect) {
    add_resource_fields(schema, "ObjectMeta", dialect);
    let required = schema.make_at("required").make_list();
    for name in ["kind", "apiVersion"].map(Value::from) {
        if !required.contains(&name) {
            required.push(name);
        }
    }
}
