//! The defaults in a schema, each of which must be a value that the schema accepts.

use skeg_core::field::{FieldError, Path};
use skeg_core::{Map, Value, map};
use skeg_schema::{Schema, conform, validate};

use super::schema::{RESOURCE_FIELDS, children};
use crate::custom::{check_embedded, check_resource};
use crate::engine::Cursor;

/// The way from an object to a place within its `apiVersion`, `kind` or `metadata`.
#[derive(Clone, Copy)]
struct InMeta<'a> {
    resource: &'a Schema,
    path: Path<'a>,
}

pub(super) fn check(root: &Cursor<'_>, schema: &Schema) {
    walk(root, schema, None);
}

/// Kubernetes does not look below `additionalProperties`.
fn walk(node: &Cursor<'_>, schema: &Schema, meta: Option<InMeta<'_>>) {
    if !node.at("default").is_null() {
        check_default(&node.get("default"), schema, meta);
    }
    let is_resource = schema.as_struct().is_some_and(|definition| definition.resource);
    children(node, &["items", "properties"], &mut |keyword, child| {
        let name = child.name();
        let own =
            (is_resource && RESOURCE_FIELDS.contains(&name)).then_some(InMeta { resource: schema, path: Path::Root });
        let (above, is_item) = (own.or(meta), keyword == "items");
        let step = |above| if is_item { Path::index(above, 0) } else { Path::field(above, name) };
        if let Some(part) = if is_item { schema.items() } else { schema.member(name) } {
            walk(child, part.declared(), above.as_ref().map(|above| InMeta { path: step(&above.path), ..*above }));
        }
    });
}

fn check_default(default: &Cursor<'_>, schema: &Schema, meta: Option<InMeta<'_>>) {
    let (value, at) = (default.value(), default.path());
    let mut errors = match meta {
        Some(meta) => match check_in_meta(value, meta) {
            Ok(()) => Vec::new(),
            Err(problem) => return default.invalid(format!("must result in valid metadata: {problem}")),
        },
        None => match conform(&mut value.clone(), schema) {
            Ok(unknown) => {
                default.ensure(unknown.is_empty(), "must not have unknown fields");
                check_embedded(value, schema, at)
            }
            Err(mismatch) => vec![FieldError::invalid(at.field(&mismatch.path), value, mismatch.problem)],
        },
    };
    if errors.is_empty() {
        errors = validate(value, None, schema, at);
    }
    if errors.is_empty() {
        errors = skeg_rules::check_default(schema, value, at);
    }
    errors.into_iter().for_each(|error| default.report(error));
}

/// Checks an object that has nothing but this default.
fn check_in_meta(default: &Value, meta: InMeta<'_>) -> Result<(), String> {
    let mut object = map! { "apiVersion": "validation/v1", "kind": "Validation" };
    object.make_map().extend(enclose(default.clone(), &meta.path).members().clone());
    conform(&mut object, meta.resource).map_err(|mismatch| mismatch.to_string())?;
    check_resource(&object, &Path::Root).first().map_or(Ok(()), |error| Err(error.to_string()))
}

fn enclose(value: Value, path: &Path<'_>) -> Value {
    match *path {
        Path::Root => value,
        Path::Index(above, _) => enclose(vec![value].into(), above),
        Path::Field(above, name) | Path::Key(above, name) => enclose(Map::from_iter([(name, value)]).into(), above),
    }
}
