//! A type's rules bound to its fields, and the two walks that run them.

use std::sync::{LazyLock, OnceLock};

use skeg_core::{Str, Value};
use skeg_schema::builtin::TypeId;
use skeg_schema::{Presence, Schema, Shape, StructRef};

use super::Cursor;
use super::rule::{Rule, apply};
use crate::catalog;

/// The name by which a line means the struct itself.
pub(super) const SELF: &str = "self";

#[derive(Default)]
struct Plan {
    edits: Vec<Edit>,
    /// The fields that hold structs, whose own defaults follow `edits`.
    nested: Vec<(&'static str, &'static Schema)>,
    lines: Vec<Line>,
}

enum Edit {
    Default { field: &'static str, value: Value, replaces_zero: bool },
    Fill(&'static str, fn(&mut Value)),
    Drop(&'static str),
}

struct Line {
    field: &'static str,
    rules: &'static [Rule],
    /// The field's schema, if the rules of its type run after this line.
    then: Option<&'static Schema>,
}

impl Plan {
    fn of(id: TypeId) -> &'static Self {
        static PLANS: LazyLock<Vec<OnceLock<Box<Plan>>>> =
            LazyLock::new(|| std::iter::repeat_with(OnceLock::new).take(TypeId::count()).collect());
        PLANS[id.index()].get_or_init(|| Box::new(Self::bind(id)))
    }

    fn bind(id: TypeId) -> Self {
        let definition = id.definition();
        let mut plan = Self::default();
        let declared = catalog::types().filter(|declared| declared.names.contains(&id.name()));
        for &(fields, rules) in declared.flat_map(|declared| declared.lines) {
            for &field in fields {
                let replaces_zero = definition.field(field).is_some_and(|field| field.presence == Presence::Always);
                plan.edits.extend(rules.iter().filter_map(|rule| match *rule {
                    Rule::Default(constant) => Some(Edit::Default { field, value: constant.value(), replaces_zero }),
                    Rule::Fill(fill) => Some(Edit::Fill(field, fill)),
                    Rule::Dropped => Some(Edit::Drop(field)),
                    _ => None,
                }));
                if !rules.iter().all(Rule::edits) {
                    plan.lines.push(Line { field, rules, then: None });
                }
            }
        }
        let is_object = definition.field("metadata").is_some();
        let by_hand = plan.lines.iter().any(|line| line.field == SELF && line.rules.iter().any(Rule::places_nested));
        for field in definition.fields.iter().filter(|field| field.name != "metadata" && holds_struct(&field.schema)) {
            plan.nested.push((&field.name, &field.schema));
            plan.place_nested(&field.name, &field.schema, !(by_hand || is_object && field.name == "status"));
        }
        plan.lines.retain(|line| line.then.is_some() || !line.rules.iter().all(Rule::is_passive));
        plan
    }

    fn place_nested(&mut self, field: &'static str, schema: &'static Schema, even_unlisted: bool) {
        if self.lines.iter().any(|line| line.field == field && line.rules.iter().any(Rule::places_nested)) {
            return;
        }
        match self.lines.iter_mut().find(|line| line.field == field) {
            Some(first) => first.then = Some(schema),
            None if even_unlisted => self.lines.push(Line { field, rules: &[], then: Some(schema) }),
            None => {}
        }
    }

    fn fill(&self, value: &mut Value) {
        for edit in &self.edits {
            match *edit {
                Edit::Default { field, value: ref default, replaces_zero } => {
                    if value[field].is_null() || (replaces_zero && value[field].is_zero()) {
                        value.make_map().insert(Str::const_new(field), default);
                    }
                }
                Edit::Fill(SELF, fill) => fill(value),
                Edit::Fill(field, fill) => value.get_mut(field).filter(|value| !value.is_null()).map_or((), fill),
                Edit::Drop(field) => drop(value.make_map().remove(field)),
            }
        }
        for (field, schema) in &self.nested {
            if let Some(inner) = value.get_mut(field) {
                fill_defaults(inner, schema);
            }
        }
    }

    fn check(&self, at: &Cursor<'_>) {
        for line in &self.lines {
            if line.field == SELF {
                apply(line.rules, *at);
                continue;
            }
            let value = at.at(line.field);
            if line.rules.is_empty() && value.is_null() {
                continue;
            }
            if let (Some(field), Some(schema)) = (apply(line.rules, at.field(line.field, value)), line.then) {
                field.validate_as(schema);
            }
        }
    }
}

fn holds_struct(schema: &Schema) -> bool {
    match &schema.shape {
        Shape::List(list) => holds_struct(&list.items),
        Shape::Map(map) => holds_struct(&map.values),
        shape => matches!(shape, Shape::Struct(_)),
    }
}

/// Fills in the defaults of every struct at or below `value`.
pub(super) fn fill_defaults(value: &mut Value, schema: &Schema) {
    match (&schema.shape, value) {
        (Shape::Struct(StructRef::Builtin(id)), value @ Value::Map(_)) => Plan::of(*id).fill(value),
        (Shape::List(list), Value::List(items)) => items.iter_mut().for_each(|item| fill_defaults(item, &list.items)),
        (Shape::Map(map), Value::Map(members)) => {
            members.iter_mut().for_each(|(_, member)| fill_defaults(member, &map.values));
        }
        _ => {}
    }
}

impl Cursor<'_> {
    /// Runs the rules of every struct at or below this place.
    pub(crate) fn validate(&self) {
        self.validate_as(self.schema());
    }

    fn validate_as(&self, schema: &Schema) {
        match &schema.shape {
            _ if self.value().is_null() || self.has_enough_errors() => {}
            Shape::Struct(StructRef::Builtin(id)) => Plan::of(*id).check(self),
            Shape::List(list) => self.items().for_each(|item| item.validate_as(&list.items)),
            Shape::Map(map) => self.members().for_each(|(_, member)| member.validate_as(&map.values)),
            _ => {}
        }
    }

    /// Runs `rules` here, as a line of a table would, but without going on to the rules of the type.
    pub(crate) fn apply(&self, rules: &[Rule]) {
        apply(rules, *self);
    }
}
