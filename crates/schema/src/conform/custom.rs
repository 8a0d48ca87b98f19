//! The pruning of custom objects.

use skeg_core::field::Path;
use skeg_core::{Map, Value};

use super::{Outcome, Remaining, Unknown, mismatch, try_retain, typed};
use crate::{Schema, Shape, Struct};

/// What becomes of a null in a member that has a type, is not nullable and has no default.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nulls {
    Dropped,
    Kept,
}

/// Where nothing describes a value, as inside one of the wrong type, all of its members are unknown.
pub(super) fn prune(
    value: &mut Value,
    schema: Option<&Schema>,
    path: &Path<'_>,
    nulls: Nulls,
    unknown: &mut Unknown,
) -> Outcome {
    match (schema.map(|schema| &schema.shape), value) {
        (Some(Shape::Any), _) => Ok(()),
        (Some(Shape::Struct(definition)), Value::Map(members)) => {
            prune_struct(members, definition, path, nulls, unknown)
        }
        (Some(Shape::Struct(definition)), _) if definition.preserve_unknown => Ok(()),
        (Some(Shape::Map(map)), Value::Map(members)) => {
            try_retain(members, |key, member| prune_member(member, &map.values, &path.field(key), nulls, unknown))
        }
        (_, Value::Map(members)) => prune_struct(members, &Struct::default(), path, nulls, unknown),
        (_, Value::List(items)) => {
            let each = schema.and_then(Schema::items);
            items
                .iter_mut()
                .enumerate()
                .try_for_each(|(index, item)| prune(item, each, &path.index(index), nulls, unknown))
        }
        _ => Ok(()),
    }
}

fn prune_struct(
    members: &mut Map,
    definition: &Struct,
    path: &Path<'_>,
    nulls: Nulls,
    unknown: &mut Unknown,
) -> Outcome {
    let mut remaining = Remaining(&definition.fields);
    try_retain(members, |name, member| {
        let path = &path.field(name);
        let Some(field) = remaining.seek(name, |_| ()) else {
            if !definition.preserve_unknown {
                unknown.report(path);
            }
            return Ok(definition.preserve_unknown);
        };
        match name.as_str() {
            "metadata" if definition.resource => typed::conform(member, &field.schema, path, unknown).map(|()| true),
            "apiVersion" | "kind" if definition.resource && !member.is_null() && member.as_str().is_none() => {
                Err(mismatch(path, format_args!("Invalid value: {member}: must be a string")))
            }
            _ => prune_member(member, &field.schema, path, nulls, unknown),
        }
    })
}

/// Says whether the member stays. A null that has a default stays, for defaulting to replace.
fn prune_member(
    member: &mut Value,
    schema: &Schema,
    path: &Path<'_>,
    nulls: Nulls,
    unknown: &mut Unknown,
) -> Outcome<bool> {
    prune(member, Some(schema), path, nulls, unknown)?;
    let has_type = || !matches!(schema.shape, Shape::Any) && schema.constraints.as_ref().is_none_or(|c| !c.untyped);
    Ok(!member.is_null() || schema.nullable || schema.default.is_some() || (nulls == Nulls::Kept && has_type()))
}
