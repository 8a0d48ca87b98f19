//! Ways through a custom object by its schema, and from its parts to those of the object that it replaces.

use std::collections::HashMap;

use skeg_core::field::Path;
use skeg_core::{Str, Value};

use crate::{List, ListKind, Schema, Shape, StructRef};

/// Visits `value` and each map or list below it that the CRD describes, parents first.
pub fn walk_containers(
    value: &Value,
    schema: &Schema,
    at: &Path<'_>,
    visit: &mut impl FnMut(&Value, &Schema, &Path<'_>),
) {
    if !matches!(value, Value::List(_) | Value::Map(_)) {
        return;
    }
    visit(value, schema, at);
    match &schema.declared().shape {
        Shape::List(list) => {
            for (index, item) in value.items().iter().enumerate() {
                walk_containers(item, &list.items, &at.index(index), visit);
            }
        }
        Shape::Map(map) => {
            for (key, member) in value.members() {
                walk_containers(member, &map.values, &at.key(key), visit);
            }
        }
        Shape::Struct(StructRef::Custom(definition)) => {
            for (name, member) in value.members() {
                if let Some(field) = definition.field(name) {
                    walk_containers(member, &field.schema, &at.field(name), visit);
                }
            }
        }
        _ => {}
    }
}

/// Finds what the items of a list were before an update. Only a keyed list's items can be followed.
#[derive(Debug, Default)]
pub struct Predecessors<'a> {
    keys: &'a [Str],
    items: HashMap<Vec<&'a Value>, &'a Value>,
}

impl<'a> Predecessors<'a> {
    /// Indexes the `old` list.
    pub fn new(list: &'a List, old: Option<&'a Value>) -> Self {
        let (ListKind::Keyed(keys), Some(old)) = (&list.kind, old) else { return Self::default() };
        // Reversed, so that the first of two items with one key stays.
        let items = old.items().iter().rev().filter_map(|item| Some((identity(item, keys)?, item))).collect();
        Self { keys, items }
    }

    /// The old item with the same keys as `item`.
    pub fn of(&self, item: &'a Value) -> Option<&'a Value> {
        if self.items.is_empty() { None } else { self.items.get(&identity(item, self.keys)?).copied() }
    }
}

fn identity<'a>(item: &'a Value, keys: &[Str]) -> Option<Vec<&'a Value>> {
    keys.iter()
        .map(|key| item.get(key).filter(|key| !matches!(key, Value::Null | Value::List(_) | Value::Map(_))))
        .collect()
}

/// Whether an update leaves a value as it was, as far as Kubernetes can tell.
///
/// The order of a keyed list does not count. A member that the CRD does not describe always counts as changed, and
/// a whole object has some in its type or its metadata.
pub fn unchanged(value: &Value, old: &Value, schema: &Schema) -> bool {
    let shape = &schema.declared().shape;
    let described = |name: &str| match shape {
        Shape::Map(map)
            if schema.constraints.as_ref().is_none_or(|constraints| constraints.allows_members.is_none()) =>
        {
            Some(&map.values)
        }
        Shape::Struct(definition) if definition.resource && matches!(name, "apiVersion" | "kind") => None,
        Shape::Struct(StructRef::Custom(definition)) => Some(&definition.field(name)?.schema),
        _ => None,
    };
    match (value, old, shape) {
        (Value::List(items), Value::List(before), Shape::List(list)) if matches!(list.kind, ListKind::Keyed(_)) => {
            let predecessors = Predecessors::new(list, Some(old));
            let same = |item| predecessors.of(item).is_some_and(|old| unchanged(item, old, &list.items));
            items.len() == before.len() && items.iter().all(same)
        }
        (Value::Map(members), Value::Map(before), _) => {
            members.len() == before.len()
                && members.iter().zip(before).all(|((name, member), (old_name, old))| {
                    name == old_name && described(name).is_some_and(|schema| unchanged(member, old, schema))
                })
        }
        _ => value == old,
    }
}
