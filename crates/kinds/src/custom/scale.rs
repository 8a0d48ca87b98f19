//! The fields that a CRD's `scale` subresource points at.

use skeg_core::field::FieldError;
use skeg_core::{Str, Value};

use crate::ScalePaths;

/// A simple JSONPath without its leading dot.
pub(super) fn dotted(path: &Value) -> Str {
    path.text().strip_prefix('.').unwrap_or_default().into()
}

pub(super) fn paths(scale: &Value) -> Option<ScalePaths> {
    scale.as_map().map(|_| ScalePaths {
        spec_replicas: dotted(&scale["specReplicasPath"]),
        status_replicas: dotted(&scale["statusReplicasPath"]),
        selector: Some(dotted(&scale["labelSelectorPath"])).filter(|path| !path.is_empty()),
    })
}

pub(super) fn check_spec(object: &Value, paths: &ScalePaths) -> Option<FieldError> {
    check_replicas(object, &paths.spec_replicas)
}

pub(super) fn check_status(object: &Value, paths: &ScalePaths) -> impl Iterator<Item = FieldError> {
    let selector = paths.selector.as_ref().and_then(|path| read(object, path, Value::from("")).err());
    check_replicas(object, &paths.status_replicas).into_iter().chain(selector)
}

fn check_replicas(object: &Value, path: &str) -> Option<FieldError> {
    let (replicas, detail) = match read(object, path, Value::Int(0)).map(|replicas| replicas.int()) {
        Err(error) => return Some(error),
        Ok(replicas @ ..0) => (replicas, "should be a non-negative integer"),
        Ok(replicas) if replicas > i32::MAX.into() => (replicas, "should be less than or equal to 2147483647"),
        Ok(_) => return None,
    };
    Some(FieldError::invalid(format_args!(".{path}"), replicas, detail))
}

/// The value at `path`, which must be of the same type as `zero`, and is that if missing.
fn read(object: &Value, path: &str, zero: Value) -> Result<Value, FieldError> {
    let mistyped = |found: &Value, wanted: &str| {
        let detail = format!(".{path} accessor error: {found} is of the type {}, expected {wanted}", found.type_name());
        FieldError::invalid(format_args!(".{path}"), &zero, detail)
    };
    let mut value = object;
    for name in path.split('.') {
        value = match (value, value.get(name)) {
            (_, Some(member)) => member,
            (Value::Map(_) | Value::Null, None) => return Ok(zero),
            _ => return Err(mistyped(value, "object")),
        };
    }
    if value.type_name() == zero.type_name() { Ok(value.clone()) } else { Err(mistyped(value, zero.type_name())) }
}
