//! Whether a value fits its schema well enough for its fields to be told apart.

use std::fmt;

use skeg_core::{Map, Value};
use skeg_schema::{List, ListKind, Schema, Shape};

use crate::fields::step;

/// Whether the items of a keyed list or a set may share a key.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Repeats {
    Allowed,
    Refused,
}

/// The first thing found that does not fit.
pub(crate) struct Misfit {
    path: String,
    problem: String,
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.problem)
    }
}

type Outcome = Result<(), Box<Misfit>>;

fn misfit(problem: impl Into<String>) -> Outcome {
    Err(Box::new(Misfit { path: String::new(), problem: problem.into() }))
}

fn below(outcome: Outcome, step: impl FnOnce() -> String) -> Outcome {
    outcome.map_err(|mut misfit| {
        misfit.path.insert_str(0, &step());
        misfit
    })
}

/// Null fits anywhere but as an item that needs a key. Finer faults, such as a fraction for an integer, are left
/// to whatever reads the merged object.
pub(crate) fn check_types(object: &Value, schema: &Schema, repeats: Repeats) -> Outcome {
    Check { repeats, allows_unknown: false }.value(object, schema)
}

#[derive(Clone, Copy)]
struct Check {
    repeats: Repeats,
    /// Once a struct preserves unknown fields, Kubernetes accepts them in all below it, and prunes them later.
    allows_unknown: bool,
}

impl Check {
    fn value(self, value: &Value, schema: &Schema) -> Outcome {
        let constraints = schema.constraints.as_deref();
        let expected = match (&schema.shape, value) {
            (Shape::Struct(_) | Shape::Map(_), Value::Map(members)) => return self.members(members, schema),
            (Shape::List(list), Value::List(items)) => return self.items(items, list),
            (Shape::Any, _)
            | (_, Value::Null)
            | (Shape::Boolean, Value::Bool(_))
            | (Shape::Int32 | Shape::Int64 | Shape::Number, Value::Int(_) | Value::Float(_))
            | (Shape::String | Shape::Bytes, Value::String(_)) => return Ok(()),
            _ if constraints.is_some_and(|constraints| constraints.untyped) => return Ok(()),
            (Shape::Boolean, _) => "boolean",
            (Shape::Int32 | Shape::Int64 | Shape::Number, _) => "numeric (int or float)",
            // Text with a format may be any scalar.
            (Shape::String | Shape::Bytes, _) if constraints.is_none_or(|c| matches!(&*c.format, "" | "byte")) => {
                "string"
            }
            (Shape::List(_), _) => "list",
            (Shape::Struct(_) | Shape::Map(_), _) => "map",
            (_, Value::List(_) | Value::Map(_)) => "any scalar",
            _ => return Ok(()),
        };
        misfit(format!("expected {expected}, got {}", value.type_name()))
    }

    fn members(mut self, members: &Map, schema: &Schema) -> Outcome {
        let definition = schema.as_struct();
        self.allows_unknown |= definition.is_some_and(|definition| definition.preserve_unknown);
        let is_free_form = self.allows_unknown || definition.is_some_and(|definition| definition.fields.is_empty());
        members.iter().try_for_each(|(name, value)| {
            let outcome = match schema.member(name) {
                Some(schema) => self.value(value, schema),
                None if is_free_form => Ok(()),
                None => misfit("field not declared in schema"),
            };
            below(outcome, || format!(".{name}"))
        })
    }

    fn items(self, items: &[Value], list: &List) -> Outcome {
        for (index, item) in items.iter().enumerate() {
            if let Some(problem) = lack_of_key(item, list) {
                return misfit(format!("element {index}: associative list {problem}"));
            }
            below(self.value(item, &list.items), || match list.kind {
                ListKind::Atomic => format!("[{index}]"),
                _ => step::describe(&step::item(item, list)),
            })?;
        }
        if self.repeats == Repeats::Refused && list.kind != ListKind::Atomic && items.len() > 1 {
            let steps = step::items(items, list);
            if let Some(pair) = steps.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return misfit(format!("duplicate entries for key {}", step::describe(&pair[0].0)));
            }
        }
        Ok(())
    }
}

fn lack_of_key(item: &Value, list: &List) -> Option<&'static str> {
    match (&list.kind, item) {
        (ListKind::Set, Value::Null) => Some("without keys has an element that's an explicit null"),
        (ListKind::Set, Value::Map(_)) => Some("without keys has an element that's a map type"),
        (ListKind::Set, Value::List(_)) => Some("with lists as elements is not supported"),
        (ListKind::Atomic | ListKind::Set, _) => None,
        (ListKind::Keyed(_), Value::Map(_)) => {
            step::keys(item, list).next().is_none().then_some("with keys has an element that omits all key fields")
        }
        (ListKind::Keyed(_), _) => Some("with keys may not have non-map elements"),
    }
}
