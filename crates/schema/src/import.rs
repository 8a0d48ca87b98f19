//! From a CRD's `openAPIV3Schema` to a [`Schema`], leaving out all that only documents.

use std::sync::Arc;

use skeg_core::{Str, Value};

use crate::{
    Bound, CelRule, Constraints, Field, Junctors, List, ListKind, MapOf, PatchStrategy, Pattern, Presence, Range,
    Schema, Shape, Struct, StructRef, builtin,
};

/// The schema of a whole custom object, which gains `apiVersion`, `kind` and `metadata`.
///
/// Any input gives a schema. Whether it is a sound one is for the validation of the CRD to say.
///
/// ```
/// let schema = skeg_schema::from_openapi(&skeg_core::value!({"type": "object", "properties": {"spec": {}}}));
/// assert!(schema.member("spec").is_some() && schema.member("kind").is_some());
/// assert!(schema.member("status").is_none());
/// ```
pub fn from_openapi(root: &Value) -> Schema {
    import(root, Place::Root)
}

/// The schema of a value inside a custom object.
pub fn from_openapi_part(node: &Value) -> Schema {
    import(node, Place::Member)
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Root,
    Member,
    /// An item of a list that preserves unknown fields, and so does too.
    Preserved,
}

fn import(node: &Value, place: Place) -> Schema {
    let shape = shape(node, place);
    let untyped = node["type"].is_zero() && !matches!(shape, Shape::Any | Shape::IntOrString);
    let mut constraints = constraints(node, untyped);
    if untyped && !node["items"].is_null() && !matches!(shape, Shape::List(_)) {
        constraints.get_or_insert_default().as_list = Some(list(node, true));
    }
    Schema {
        shape,
        nullable: node["nullable"].is_true(),
        default: Some(&node["default"]).filter(|default| !default.is_null()).cloned().map(Box::new),
        constraints: constraints.map(Arc::new),
    }
}

fn shape(node: &Value, place: Place) -> Shape {
    let preserve = place == Place::Preserved || node["x-kubernetes-preserve-unknown-fields"].is_true();
    match node["type"].text() {
        _ if node["x-kubernetes-int-or-string"].is_true() => Shape::IntOrString,
        "boolean" => Shape::Boolean,
        "integer" => Shape::Int64,
        "number" => Shape::Number,
        "string" => Shape::String,
        "array" => list(node, preserve),
        "object" => object(node, place, preserve),
        _ if place == Place::Root || !node["properties"].is_zero() => object(node, place, preserve),
        _ if node["additionalProperties"].as_map().is_some() => object(node, place, preserve),
        _ if !node["items"].is_null() => list(node, preserve),
        _ => Shape::Any,
    }
}

fn list(node: &Value, preserve: bool) -> Shape {
    let kind = match node["x-kubernetes-list-type"].text() {
        "set" => ListKind::Set,
        "map" => ListKind::Keyed(texts(&node["x-kubernetes-list-map-keys"])),
        _ => ListKind::Atomic,
    };
    let items = import(&node["items"], if preserve { Place::Preserved } else { Place::Member });
    Shape::List(Arc::new(List { items, kind }))
}

fn object(node: &Value, place: Place, preserve: bool) -> Shape {
    let atomic = node["x-kubernetes-map-type"] == "atomic";
    let resource = place == Place::Root || node["x-kubernetes-embedded-resource"].is_true();
    let (properties, others) = (node["properties"].members(), &node["additionalProperties"]);
    if properties.is_empty() && !others.is_null() && !resource {
        let values = if others.as_map().is_some() { from_openapi_part(others) } else { undescribed() };
        return Shape::Map(Arc::new(MapOf { values, atomic }));
    }
    let mut fields: Vec<_> = properties.iter().map(|(name, node)| field(name, from_openapi_part(node))).collect();
    if resource {
        add_resource_fields(&mut fields);
    }
    let preserve_unknown = preserve || others.is_true();
    Shape::Struct(StructRef::Custom(Arc::new(Struct { fields, preserve_unknown, atomic, resource })))
}

/// A member under a boolean `additionalProperties`: it may have any type, but no members of its own.
fn undescribed() -> Schema {
    let constraints = Some(Arc::new(Constraints { untyped: true, ..Constraints::default() }));
    Schema { shape: Shape::Struct(StructRef::Custom(Arc::default())), nullable: true, default: None, constraints }
}

fn field(name: &str, schema: Schema) -> Field {
    Field { name: name.into(), schema, presence: Presence::WhenSet, patch: PatchStrategy::default() }
}

fn add_resource_fields(fields: &mut Vec<Field>) {
    let object_meta =
        builtin::named("meta.v1.ObjectMeta").map_or(Shape::Any, |id| Shape::Struct(StructRef::Builtin(id)));
    for (name, shape) in [("apiVersion", Shape::String), ("kind", Shape::String), ("metadata", object_meta)] {
        match fields.binary_search_by(|field| field.name.as_str().cmp(name)) {
            Err(index) => fields.insert(index, field(name, shape.into())),
            Ok(index) if name == "metadata" => {
                let schema = &mut fields[index].schema;
                let declared = std::mem::replace(schema, shape.into());
                schema.default.clone_from(&declared.default);
                schema.constraints =
                    Some(Arc::new(Constraints { declared: Some(declared.into()), ..Default::default() }));
            }
            Ok(_) => {}
        }
    }
    fields.shrink_to_fit();
}

/// Nothing for the many nodes that have only a type.
fn constraints(node: &Value, untyped: bool) -> Option<Constraints> {
    let mut found = untyped.then(|| Constraints { untyped, ..Constraints::default() });
    for (keyword, value) in node.members() {
        let count = || Some(value.int().max(0).unsigned_abs());
        let bound = |flag| value.as_f64().map(|limit| Bound { limit, exclusive: node[flag].is_true() });
        let schemas = || value.items().iter().map(from_openapi_part).collect();
        let found = &mut found;
        match keyword.as_str() {
            "additionalProperties" if value.as_bool().is_some() => made(found).allows_members = value.as_bool(),
            "required" => made(found).required = texts(value),
            "enum" => made(found).choices = value.items().to_vec(),
            "format" => made(found).format = value.text().into(),
            "pattern" => made(found).pattern = Some(Pattern::shared(value.text())),
            "minLength" => made(found).min_length = count(),
            "maxLength" => made(found).max_length = count(),
            "minItems" => made(found).min_items = count(),
            "maxItems" => made(found).max_items = count(),
            "minProperties" => made(found).min_properties = count(),
            "maxProperties" => made(found).max_properties = count(),
            "minimum" => range(found).minimum = bound("exclusiveMinimum"),
            "maximum" => range(found).maximum = bound("exclusiveMaximum"),
            "multipleOf" => range(found).multiple_of = value.as_f64(),
            "allOf" => junctors(found).all_of = schemas(),
            "anyOf" => junctors(found).any_of = schemas(),
            "oneOf" => junctors(found).one_of = schemas(),
            "not" => junctors(found).not = Some(from_openapi_part(value)),
            "x-kubernetes-validations" => made(found).rules = value.items().iter().map(rule).collect(),
            _ => {}
        }
    }
    found
}

fn made(constraints: &mut Option<Constraints>) -> &mut Constraints {
    constraints.get_or_insert_default()
}

fn range(constraints: &mut Option<Constraints>) -> &mut Range {
    made(constraints).range.get_or_insert_default()
}

fn junctors(constraints: &mut Option<Constraints>) -> &mut Junctors {
    made(constraints).junctors.get_or_insert_default()
}

fn rule(entry: &Value) -> CelRule {
    CelRule {
        rule: entry["rule"].text().into(),
        message: entry["message"].text().into(),
        message_expression: entry["messageExpression"].text().into(),
        reason: entry["reason"].text().into(),
        field_path: entry["fieldPath"].text().into(),
        optional_old_self: entry["optionalOldSelf"].as_bool(),
    }
}

fn texts(list: &Value) -> Vec<Str> {
    list.items().iter().map(|item| item.text().into()).collect()
}
