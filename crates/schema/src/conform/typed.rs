//! What reading into a Go struct and writing it again does to a tree.

use skeg_core::field::Path;
use skeg_core::{Map, Value};

use super::{Outcome, Remaining, Unknown, mismatch, scalar, try_retain};
use crate::builtin::Union;
use crate::{Field, Presence, Schema, Shape, Struct};

pub(super) fn conform(value: &mut Value, schema: &Schema, path: &Path<'_>, unknown: &mut Unknown) -> Outcome {
    if value.is_null() {
        *value = zero(&schema.shape);
    }
    match (&schema.shape, value) {
        (Shape::String, Value::String(_)) | (_, Value::Null) => Ok(()),
        (Shape::Struct(definition), Value::Map(members)) => conform_struct(members, definition, path, unknown),
        (Shape::List(list), Value::List(items)) => conform_items(items, &list.items, path, unknown),
        (Shape::Map(map), Value::Map(members)) => {
            members.iter_mut().try_for_each(|(key, member)| conform(member, &map.values, &path.field(key), unknown))
        }
        (Shape::Any, value) => Union::of(schema).map_or(Ok(()), |union| conform_union(value, union, path)),
        (shape, value) => scalar::conform(value, shape).map_err(|problem| mismatch(path, problem)),
    }
}

/// What a null becomes where a value must be.
fn zero(shape: &Shape) -> Value {
    match shape {
        Shape::Boolean => false.into(),
        Shape::Int32 | Shape::Int64 | Shape::Number | Shape::IntOrString => 0.into(),
        Shape::String | Shape::Bytes => "".into(),
        Shape::Quantity => "0".into(),
        Shape::Struct(_) => Map::new().into(),
        Shape::Any | Shape::Time | Shape::MicroTime | Shape::List(_) | Shape::Map(_) => Value::Null,
    }
}

fn conform_items(items: &mut [Value], schema: &Schema, path: &Path<'_>, unknown: &mut Unknown) -> Outcome {
    items.iter_mut().enumerate().try_for_each(|(index, item)| conform(item, schema, &path.index(index), unknown))
}

fn conform_struct(members: &mut Map, definition: &Struct, path: &Path<'_>, unknown: &mut Unknown) -> Outcome {
    let mut missing = Vec::new();
    let mut skipped = |field| {
        if matches!(field, &Field { presence: Presence::Always | Presence::AlwaysOrNull, .. }) {
            missing.push(field);
        }
    };
    let mut remaining = Remaining(&definition.fields);
    try_retain(members, |name, member| match remaining.seek(name, &mut skipped) {
        Some(field) => conform_field(member, field, &path.field(name), unknown),
        None => {
            unknown.report(&path.field(name));
            Ok(false)
        }
    })?;
    remaining.0.iter().for_each(skipped);
    for field in missing {
        let mut member = Value::Null;
        conform_field(&mut member, field, path, unknown)?;
        members.insert(field.name.clone(), member);
    }
    Ok(())
}

/// Says whether the member stays.
fn conform_field(member: &mut Value, field: &Field, path: &Path<'_>, unknown: &mut Unknown) -> Outcome<bool> {
    let has_zero = || field.presence == Presence::Always && !matches!(field.schema.shape, Shape::Bytes);
    if !member.is_null() || has_zero() {
        conform(member, &field.schema, path, unknown)?;
    }
    Ok(match field.presence {
        Presence::WhenSet => !member.is_null(),
        Presence::UnlessZero => !member.is_zero(),
        Presence::Always | Presence::AlwaysOrNull => true,
    })
}

/// Kubernetes reads these with a decoder of their own, which drops unknown fields without a word.
fn conform_union(value: &mut Value, union: Union, path: &Path<'_>) -> Outcome {
    let (schema, unknown) = (&Union::schema_type().into(), &mut Unknown::default());
    match (union, &mut *value) {
        (_, Value::Map(_)) => conform(value, schema, path, unknown),
        (Union::Boolean, Value::Bool(_)) => Ok(()),
        (Union::Boolean, _) => Err(mismatch(path, "boolean or JSON schema expected")),
        (Union::Schemas, Value::List(items)) if !items.is_empty() => conform_items(items, schema, path, unknown),
        (Union::Strings, Value::List(items)) if !items.is_empty() => {
            conform_items(items, &Shape::String.into(), path, unknown)
        }
        _ => {
            *value = Value::Null;
            Ok(())
        }
    }
}
