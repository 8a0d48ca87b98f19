//! Fills in the defaults that a CRD declares.

use skeg_core::Value;

use crate::{Schema, Shape, StructRef};

/// By [`Value::weight`]. An object that has gained nearly this much is too large to store.
const MAX_ADDED: usize = 6 << 20;

/// Gives each missing member, and each null that may not be one, its default. Defaults get defaults in turn.
/// It stops after some MiB, since a long list multiplies its items' defaults.
///
/// ```
/// use skeg_core::value;
/// let schema = skeg_schema::from_openapi_part(&value!({"properties": {"size": {"default": 3}}}));
/// let mut object = value!({});
/// skeg_schema::apply_defaults(&mut object, &schema);
/// assert_eq!(object, value!({"size": 3}));
/// ```
pub fn apply_defaults(value: &mut Value, schema: &Schema) {
    fill(value, schema, &mut { MAX_ADDED });
}

fn fill(value: &mut Value, schema: &Schema, room: &mut usize) -> Option<()> {
    if let (Value::Null, false, Some(default)) = (&*value, schema.nullable, &schema.default) {
        *room = room.checked_sub(default.weight())?;
        value.clone_from(default);
    }
    match (value, &schema.declared().shape) {
        (Value::List(items), Shape::List(list)) => items.iter_mut().try_for_each(|item| fill(item, &list.items, room)),
        (Value::Map(members), Shape::Map(map)) => {
            members.iter_mut().try_for_each(|(_, member)| fill(member, &map.values, room))
        }
        (Value::Map(members), Shape::Struct(StructRef::Custom(definition))) => {
            definition.fields.iter().try_for_each(|field| {
                if let Some(default) = &field.schema.default
                    && !members.contains_key(&field.name)
                {
                    *room = room.checked_sub(field.name.len() + default.weight())?;
                    members.insert(field.name.clone(), &**default);
                }
                members.get_mut(&field.name).map_or(Some(()), |member| fill(member, &field.schema, room))
            })
        }
        _ => Some(()),
    }
}

#[cfg(test)]
mod tests {
    use skeg_core::value;

    use super::*;
    use crate::from_openapi_part;

    #[test]
    fn defaults_fill_gaps_and_leave_the_rest() {
        let sized = value!({"type": "object", "default": {}, "properties": {"size": {"default": 3}}});
        let cases = [
            (value!({"properties": {"a": sized}}), value!({}), value!({"a": {"size": 3}})),
            (value!({"properties": {"a": sized}}), value!({"a": {"size": 0}}), value!({"a": {"size": 0}})),
            (value!({"items": sized}), value!([null, {}]), value!([{"size": 3}, {"size": 3}])),
            (value!({"additionalProperties": sized}), value!({"k": null}), value!({"k": {"size": 3}})),
            (value!({"properties": {"a": {"default": 1, "nullable": true}}}), value!({"a": null}), value!({"a": null})),
            (value!({"properties": {"a": {"properties": {"b": {"default": 1}}}}}), value!({}), value!({})),
        ];
        for (schema, mut object, expected) in cases {
            apply_defaults(&mut object, &from_openapi_part(&schema));
            assert_eq!(object, expected, "{schema}");
        }
    }
}
