//! Carrying an edit of a typed object over to the object as the server has it.

use std::collections::{HashMap, VecDeque};

use skeg_core::{Map, Str, Value};

/// `live` with the changes from `before` to `after`, where `before` is what a Rust type made of `live`.
#[doc(hidden)]
pub fn rebase(live: &Value, before: &Value, after: Value) -> Value {
    match (live, before, after) {
        (_, _, after) if after == *before => live.clone(),
        (Value::Map(live), Value::Map(before), Value::Map(after)) => rebase_members(live, before, after).into(),
        (Value::List(live), Value::List(before), Value::List(after)) if live.len() == before.len() => {
            let origins = origins(before, &after);
            let rebased = after.into_iter().zip(origins).map(|(item, origin)| match origin {
                Some(index) => rebase(&live[index], &before[index], item),
                None => item,
            });
            rebased.collect()
        }
        (.., after) => after,
    }
}

fn rebase_members(live: &Map, before: &Map, after: Map) -> Map {
    let unknown = live.iter().filter(|(key, _)| !before.contains_key(key) && !after.contains_key(key));
    let unknown = Vec::from_iter(unknown.cloned());
    let known = after.into_iter().filter_map(|(key, after)| {
        let member = match (live.get(&key), before.get(&key)) {
            (Some(live), Some(before)) => rebase(live, before, after),
            // The type filled it in, and the edit left it alone.
            (None, Some(before)) if *before == after => return None,
            _ => after,
        };
        Some((key, member))
    });
    known.chain(unknown).collect()
}

/// For each item of `after`, the item of `before` that it once was. An edit leaves no trace of that, so it is the one
/// that is equal, or else the one with the same name or key, or else the one that was in its place.
fn origins(before: &[Value], after: &[Value]) -> Vec<Option<usize>> {
    let mut equals: HashMap<&Value, VecDeque<usize>> = HashMap::new();
    let mut holders: HashMap<&(Str, Value), Option<usize>> = HashMap::new();
    for (index, item) in before.iter().enumerate() {
        equals.entry(item).or_default().push_back(index);
        marks(item).for_each(|mark| _ = holders.entry(mark).and_modify(|sole| *sole = None).or_insert(Some(index)));
    }
    let mut origins = Vec::from_iter(after.iter().map(|item| equals.get_mut(item)?.pop_front()));
    let mut unclaimed = vec![true; before.len()];
    origins.iter().flatten().for_each(|index| unclaimed[*index] = false);
    let mut claim = |index: &usize| unclaimed.get_mut(*index).is_some_and(std::mem::take);

    for (item, origin) in after.iter().zip(&mut origins).filter(|(_, origin)| origin.is_none()) {
        *origin = marks(item).filter_map(|mark| *holders.get(mark)?).find(&mut claim);
    }
    let mut place = 0;
    for (item, origin) in after.iter().zip(&mut origins) {
        if origin.is_none() && before.get(place).is_some_and(|old| !is_another(old, item)) {
            *origin = Some(place).filter(&mut claim);
        }
        place = origin.map_or(place, |index| index + 1);
    }
    origins
}

/// The members that may tell an item from the others: its name if it has one, or else any.
fn marks(item: &Value) -> impl Iterator<Item = &(Str, Value)> {
    let is_named = item.get("name").is_some();
    item.members().iter().filter(move |(key, _)| !is_named || key == "name")
}

/// Whether `new` has another name than `old`, and other members of which none is the same.
fn is_another(old: &Value, new: &Value) -> bool {
    let mut members = new.members().iter().filter(|(_, member)| !member.is_null());
    new.get("name").is_some() && new.members().len() > 1 && members.all(|(key, member)| old.get(key) != Some(member))
}

#[cfg(test)]
mod tests {
    use skeg_core::value;

    use super::*;

    /// What a type that lacks every field called `x` makes of a value.
    fn known(value: &Value) -> Value {
        match value {
            Value::List(items) => items.iter().map(known).collect(),
            Value::Map(members) => {
                Map::from_iter(members.iter().filter(|(key, _)| key != "x").map(|(key, it)| (key.clone(), known(it))))
                    .into()
            }
            scalar => scalar.clone(),
        }
    }

    #[test]
    fn unknown_fields_follow_their_items() {
        let named = value!([{"name": "a", "v": 1, "x": "a"}, {"name": "b", "v": 2, "x": "b"}]);
        let unnamed = value!([{"port": 1, "p": "tcp", "x": 1}, {"port": 2, "p": "tcp", "x": 2}]);
        for (what, live, expected) in [
            ("edited", &named, value!([{"name": "a", "v": 5, "x": "a"}, {"name": "b", "v": 2, "x": "b"}])),
            ("swapped and edited", &named, value!([{"name": "b", "v": 1, "x": "b"}, {"name": "a", "v": 2, "x": "a"}])),
            ("renamed", &named, value!([{"name": "c", "v": 1, "x": "a"}, {"name": "b", "v": 2, "x": "b"}])),
            ("removed and added", &named, value!([{"name": "b", "v": 2, "x": "b"}, {"name": "c", "v": 1}])),
            ("exchanged", &named, value!([{"name": "a", "v": 1, "x": "a"}, {"name": "c", "v": 3}])),
            ("inserted", &named, value!([{"name": "c", "v": 1}, {"name": "a", "v": 7, "x": "a"}])),
            ("rekeyed", &unnamed, value!([{"port": 8, "p": "tcp", "x": 1}, {"port": 9, "p": "tcp", "x": 2}])),
            ("moved and edited", &unnamed, value!([{"port": 2, "p": "udp", "x": 2}, {"port": 3, "p": "tcp"}])),
            ("alike", &value!([{"x": 1}, {"x": 2}]), value!([{"x": 1}, {"x": 2}, {}])),
            ("members", &value!({"a": {"x": 1}, "b": {"x": 2}, "x": 3}), value!({"a": {"c": 1, "x": 1}, "x": 3})),
        ] {
            assert_eq!(rebase(live, &known(live), known(&expected)), expected, "{what}");
        }
    }

    #[test]
    fn what_the_type_fills_in_is_written_only_if_it_is_edited() {
        let rebased = rebase(&value!({}), &value!({"a": "", "b": ""}), value!({"a": "", "b": "set"}));
        assert_eq!(rebased, value!({"b": "set"}));
    }
}
