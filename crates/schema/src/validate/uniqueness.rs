//! What `x-kubernetes-list-type` asks of a list: no item of a set, and no key of a map, twice.

use std::collections::HashMap;
use std::hash::Hash;
use std::iter;

use skeg_core::field::{FieldError, Path, gather};
use skeg_core::{Str, Value};

use crate::{ListKind, Schema, Shape, walk_containers};

/// An error for the first repeat of each item or key, in any list within `object`.
pub fn repeated_items(object: &Value, schema: &Schema) -> Vec<FieldError> {
    let mut errors = Vec::new();
    walk_containers(object, schema, &Path::Root, &mut |value, schema, at| {
        let (Value::List(items), Shape::List(list)) = (value, &schema.shape) else { return };
        match &list.kind {
            ListKind::Atomic => {}
            ListKind::Set => {
                gather(
                    &mut errors,
                    repeats(items.iter()).map(|index| FieldError::duplicate(at.index(index), &items[index])),
                );
            }
            ListKind::Keyed(keys) => check_keys(items, keys, at, &mut errors),
        }
    });
    errors
}

fn check_keys(items: &[Value], keys: &[Str], at: &Path<'_>, errors: &mut Vec<FieldError>) {
    if let Some(index) = items.iter().position(|item| !matches!(item, Value::Map(_) | Value::Null)) {
        let detail = "must be an object for an array of list-type map";
        return gather(errors, iter::once_with(|| FieldError::invalid(at.index(index), &items[index], detail)));
    }
    let identities = items.iter().map(|item| keys.iter().map(|key| item.get(key)).collect::<Vec<_>>());
    gather(
        errors,
        repeats(identities).map(|index| {
            let identity = keys.iter().filter_map(|key| Some((key.clone(), items[index].get(key)?)));
            FieldError::duplicate(at.index(index), Value::Map(identity.collect()))
        }),
    );
}

/// The positions at which something comes for the second time.
fn repeats<T: Eq + Hash>(things: impl ExactSizeIterator<Item = T>) -> impl Iterator<Item = usize> {
    let mut counts = HashMap::with_capacity(things.len());
    things.enumerate().filter_map(move |(index, thing)| {
        (*counts.entry(thing).and_modify(|count| *count += 1).or_insert(1usize) == 2).then_some(index)
    })
}
