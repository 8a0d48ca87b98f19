//! What a repeated key means. Go reads each occurrence into the same variable, so a typed one accumulates.

use skeg_core::{Map, Str, Value};
use skeg_schema::{ANY, Presence, Schema, Shape};

/// The later values of each key that repeats.
pub(super) type Repeats = Vec<(Str, Vec<Value>)>;

/// A map of the first value of each key, and the others.
pub(super) fn set_aside(members: Vec<(Str, Value)>) -> (Map, Repeats) {
    let mut repeats = Repeats::new();
    let map = Map::merging(members, |key, _, later| match repeats.last_mut() {
        Some((last, values)) if last == key => values.push(later),
        _ => repeats.push((key.clone(), vec![later])),
    });
    (map, repeats)
}

/// Reads the `repeats` over the members of a map of `schema`.
pub(super) fn merge(map: &mut Map, repeats: Repeats, schema: &Schema) {
    for (key, mut values) in repeats {
        let member = map.entry(&key);
        values.insert(0, std::mem::take(member));
        *member = match schema.as_struct().and_then(|definition| definition.field(&key)) {
            Some(field) => overlay(values, &field.schema, field.presence),
            None => values.pop().unwrap_or_default(),
        };
    }
}

/// All the values of one variable are combined at once, since doing so in pairs takes quadratic time.
fn overlay(mut values: Vec<Value>, schema: &Schema, presence: Presence) -> Value {
    let can_be_nil = matches!(presence, Presence::WhenSet | Presence::AlwaysOrNull)
        || matches!(schema.shape, Shape::List(_) | Shape::Map(_) | Shape::Bytes | Shape::Time | Shape::MicroTime);
    if can_be_nil && let Some(reset) = values.iter().rposition(Value::is_null) {
        values.drain(..=reset);
    }
    values.retain(|value| !value.is_null());
    match (&schema.shape, values.last()) {
        (Shape::Struct(_) | Shape::Map(_), Some(Value::Map(_))) => {
            let members = values.iter_mut().filter_map(Value::as_map_mut).flat_map(std::mem::take);
            let (mut map, repeats) = set_aside(members.collect());
            merge(&mut map, repeats, schema);
            Value::Map(map)
        }
        (Shape::List(_), Some(Value::List(last))) => {
            let mut columns = vec![Vec::new(); last.len()];
            for items in values.iter_mut().filter_map(Value::as_list_mut) {
                columns.iter_mut().zip(items.drain(..)).for_each(|(column, item)| column.push(item));
            }
            let items = schema.items().unwrap_or(&ANY);
            columns.into_iter().map(|column| overlay(column, items, Presence::Always)).collect()
        }
        _ => values.pop().unwrap_or_default(),
    }
}
