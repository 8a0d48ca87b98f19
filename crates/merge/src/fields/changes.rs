//! The fields that a value has, and those in which two values differ.

use itertools::{EitherOrBoth, Itertools};
use skeg_core::{Str, Value};
use skeg_schema::{List, Schema};

use super::{Division, FieldSet, Member, step};

/// The fields that an applier owns by sending `config`.
pub(crate) fn stated_fields(config: &Value, schema: &Schema) -> FieldSet {
    fields(config, schema, Containers::Undeclared, false)
}

/// Which of the lists and maps that have content count as fields themselves.
#[derive(Clone, Copy, PartialEq)]
enum Containers {
    All,
    Undeclared,
}

fn every_field(value: &Value, schema: &Schema) -> FieldSet {
    fields(value, schema, Containers::All, true)
}

fn fields(value: &Value, schema: &Schema, containers: Containers, counts: bool) -> FieldSet {
    match (value, Division::of(schema)) {
        (Value::Map(members), Division::Members) if !members.is_empty() => {
            let below = |name, value: &Value| match value {
                Value::Map(_) | Value::List(_) => {
                    let member = Member::named(schema, name);
                    fields(value, member.schema, containers, containers == Containers::All || !member.declared)
                }
                _ => FieldSet::leaf(),
            };
            FieldSet::new(counts, members.iter().map(|(name, value)| (step::member(name), below(name, value))))
        }
        (Value::List(items), Division::Items(list)) => {
            let items = step::items(items, list);
            let children = by_step(&items).map(|(step, same)| (step.clone(), item_fields(same, list, containers)));
            FieldSet::new(counts, children)
        }
        _ => FieldSet::leaf(),
    }
}

/// The items of a list that have the same key. Nearly always there is one.
type Namesakes<'a> = &'a [(Str, &'a Value)];

fn by_step<'a>(items: &'a [(Str, &'a Value)]) -> impl Iterator<Item = (&'a Str, Namesakes<'a>)> {
    items.chunk_by(|a, b| a.0 == b.0).map(|same| (&same[0].0, same))
}

/// Items that share a key are one field together.
fn item_fields(same: Namesakes<'_>, list: &List, containers: Containers) -> FieldSet {
    if let [(_, item)] = same { fields(item, &list.items, containers, true) } else { FieldSet::leaf() }
}

/// How one value became another.
#[derive(Default)]
pub(crate) struct Changes {
    /// The fields that are new, or have a new value.
    pub(crate) written: FieldSet,
    pub(crate) removed: FieldSet,
}

impl Changes {
    pub(crate) fn between(old: &Value, new: &Value, schema: &Schema) -> Self {
        let division = Division::of(schema);
        let divides = |value: &Value| match (value, division) {
            (Value::Map(members), Division::Members) => !members.is_empty(),
            (Value::List(items), Division::Items(_)) => !items.is_empty(),
            _ => false,
        };
        // Null is a container without content, wherever the other side is a container with some.
        let is_container = |value: &Value| {
            matches!(
                (value, division),
                (Value::Null, _) | (Value::Map(_), Division::Members) | (Value::List(_), Division::Items(_))
            )
        };
        let only_content_changes = (divides(old) || divides(new)) && is_container(old) && is_container(new);
        let parts = match division {
            Division::Whole => Parts::default(),
            Division::Members => Parts::of_members(old, new, schema),
            Division::Items(list) => Parts::of_items(old, new, list),
        };
        Self {
            written: FieldSet::new(!only_content_changes && old != new, parts.written),
            removed: FieldSet::new(false, parts.removed),
        }
    }

    /// Forgets the changes at and below each dotted path.
    pub(crate) fn ignoring(mut self, paths: &[&str]) -> Self {
        for path in paths {
            self.written.clear(path);
            self.removed.clear(path);
        }
        self
    }
}

/// The changes to the parts of one container.
#[derive(Default)]
struct Parts {
    written: Vec<(Str, FieldSet)>,
    removed: Vec<(Str, FieldSet)>,
}

impl Parts {
    fn of_members(old: &Value, new: &Value, parent: &Schema) -> Self {
        let mut parts = Self::default();
        for pair in old.members().iter().merge_join_by(new.members(), |a, b| a.0.cmp(&b.0)) {
            let schema = |name| Member::named(parent, name).schema;
            match pair {
                EitherOrBoth::Left((name, old)) => {
                    parts.removed.push((step::member(name), every_field(old, schema(name))))
                }
                EitherOrBoth::Right((name, new)) => {
                    parts.written.push((step::member(name), every_field(new, schema(name))))
                }
                EitherOrBoth::Both((_, old), (_, new)) if old == new => {}
                EitherOrBoth::Both((name, old), (_, new)) => {
                    parts.push(step::member(name), Changes::between(old, new, schema(name)));
                }
            }
        }
        parts
    }

    fn of_items(old: &Value, new: &Value, list: &List) -> Self {
        let mut parts = Self::default();
        let (old, new) = (step::items(old.items(), list), step::items(new.items(), list));
        let all = |same| item_fields(same, list, Containers::All);
        for pair in by_step(&old).merge_join_by(by_step(&new), |a, b| a.0.cmp(b.0)) {
            match pair {
                EitherOrBoth::Left((step, old)) => parts.removed.push((step.clone(), all(old))),
                EitherOrBoth::Right((step, new)) => parts.written.push((step.clone(), all(new))),
                EitherOrBoth::Both((_, old), (_, new)) if old == new => {}
                EitherOrBoth::Both((step, [(_, old)]), (_, [(_, new)])) => {
                    parts.push(step.clone(), Changes::between(old, new, &list.items));
                }
                EitherOrBoth::Both((step, old), (_, new)) => {
                    parts.push(step.clone(), Changes { written: all(new), removed: all(old) });
                }
            }
        }
        parts
    }

    fn push(&mut self, step: Str, changes: Changes) {
        if !changes.removed.is_empty() {
            self.removed.push((step.clone(), changes.removed));
        }
        self.written.push((step, changes.written));
    }
}
