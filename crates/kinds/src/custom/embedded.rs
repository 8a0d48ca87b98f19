//! Whole objects inside a custom one: `x-kubernetes-embedded-resource`.

use skeg_core::field::{FieldError, Path, are_enough};
use skeg_core::{Value, map, names};
use skeg_schema::{Schema, walk_containers};

use crate::apiextensions::kind_name;
use crate::{Finalizers, Naming, validate_metadata};

/// Checks the type and the metadata of each object embedded in `value`. One `at` the root is not embedded.
pub(crate) fn check_embedded(value: &Value, schema: &Schema, at: &Path<'_>) -> Vec<FieldError> {
    let mut errors = Vec::new();
    walk_containers(value, schema, at, &mut |value, schema, at| {
        let is_resource = schema.as_struct().is_some_and(|definition| definition.resource);
        if is_resource && !are_enough(&errors) && value.as_map().is_some() && !matches!(at, Path::Root) {
            errors.extend(check_resource(value, at));
        }
    });
    errors
}

pub(crate) fn check_resource(object: &Value, at: &Path<'_>) -> Vec<FieldError> {
    let mut errors = Vec::new();
    for (field, format) in [("apiVersion", api_version as names::Format), ("kind", kind_name)] {
        let (at, value) = (at.field(field), &object[field]);
        match value.as_str() {
            None => errors.push(FieldError::required(at, "")),
            Some("") => errors.push(FieldError::invalid(at, value, "must not be empty")),
            Some(text) => {
                errors.extend(format(text).into_iter().map(|problem| FieldError::invalid(at, value, problem)))
            }
        }
    }
    if let Some(metadata) = object.get("metadata") {
        // A template need not have a name.
        let mut named = map! { "metadata": metadata };
        if named.name().is_empty() {
            named.set("metadata.name", "unnamed");
        }
        let namespaced = !object.namespace().is_empty();
        let naming = Naming { name: names::path_segment, namespaced, finalizers: Finalizers::Any };
        errors.extend(validate_metadata(&named, None, *at, naming).errors);
    }
    errors
}

fn api_version(text: &str) -> Vec<String> {
    Vec::from_iter((text.matches('/').count() > 1).then(|| format!("unexpected GroupVersion string: {text}")))
}
