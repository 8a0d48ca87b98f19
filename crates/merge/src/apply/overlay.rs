//! Lays an applied configuration over an object.

use std::collections::HashMap;
use std::mem::take;

use skeg_core::{Map, Value};
use skeg_schema::{List, Schema};

use crate::fields::{Division, Member, step};

/// Nothing is removed: null and an empty container leave the content of a divisible value alone.
pub(super) fn overlay(live: &mut Value, config: Value, schema: &Schema) {
    match (live, config, Division::of(schema)) {
        (Value::Map(live), Value::Map(config), Division::Members) => overlay_members(live, config, schema),
        (Value::List(live), Value::List(config), Division::Items(list)) => overlay_items(live, config, list),
        (Value::Map(live), Value::Null, Division::Members) if !live.is_empty() => {}
        (Value::List(live), Value::Null, Division::Items(_)) if !live.is_empty() => {}
        (live, config, _) => *live = config,
    }
}

fn overlay_members(live: &mut Map, config: Map, schema: &Schema) {
    let mut added = Vec::new();
    for (name, value) in config {
        match live.get_mut(&name) {
            Some(member) if *member == value => {}
            Some(member) => overlay(member, value, Member::named(schema, &name).schema),
            None => added.push((name, value)),
        }
    }
    if !added.is_empty() {
        live.extend(added);
    }
}

/// The applied items come in the applied order. The others stay where they are among those that already were in it.
fn overlay_items(live: &mut Vec<Value>, mut config: Vec<Value>, list: &List) {
    let positions: HashMap<_, _> = config.iter().enumerate().map(|(at, item)| (step::item(item, list), at)).collect();
    let applied_at: Vec<_> = live.iter().map(|item| positions.get(&step::item(item, list)).copied()).collect();
    let mut namesakes = vec![0_usize; config.len()];
    applied_at.iter().flatten().for_each(|at| namesakes[*at] += 1);
    for (item, at) in live.iter_mut().zip(&applied_at) {
        // Stored items that share a key are replaced together, rather than merged into.
        if let Some(at) = at.filter(|at| namesakes[*at] == 1) {
            overlay(item, take(&mut config[at]), &list.items);
            config[at] = take(item);
        }
    }

    let mut awaited = (0..config.len()).filter(|at| namesakes[*at] > 0).peekable();
    let mut applied = config.into_iter().enumerate().peekable();
    for (item, at) in take(live).into_iter().zip(applied_at) {
        let Some(at) = at else {
            live.push(item);
            continue;
        };
        if awaited.next_if_eq(&at).is_some() {
            live.extend(std::iter::from_fn(|| applied.next_if(|(next, _)| *next <= at)).map(|(_, item)| item));
        } else if awaited.peek().is_none() {
            live.extend(applied.next().map(|(_, item)| item));
        }
    }
    live.extend(applied.map(|(_, item)| item));
}
