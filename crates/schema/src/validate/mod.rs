//! Checks a custom object against the keywords of its schema.

mod formats;
mod junctors;
mod keywords;
mod numbers;
mod uniqueness;

use std::collections::HashSet;

pub use formats::{has_format, is_known_format, parse_duration};
use skeg_core::Value;
use skeg_core::field::{FieldError, Path, Problem, are_enough};
pub use uniqueness::repeated_items;

use crate::{Predecessors, Schema, Shape, StructRef, unchanged};

/// What is wrong with `value`, which is found `at` some place of its object.
///
/// A part that is still as in `old` passes whatever it holds, so that a stricter schema does not block updates.
/// Repeated items are left to [`repeated_items`], and CEL rules to their own crate.
///
/// ```
/// use skeg_core::{field::Path, value};
/// let schema = skeg_schema::from_openapi_part(&value!({"properties": {"size": {"maximum": 3}}}));
/// let object = value!({"size": 4});
/// assert_eq!(skeg_schema::validate(&object, None, &schema, &Path::Root)[0].field, "size");
/// assert_eq!(skeg_schema::validate(&object, Some(&object), &schema, &Path::Root), []);
/// ```
pub fn validate(value: &Value, old: Option<&Value>, schema: &Schema, at: &Path<'_>) -> Vec<FieldError> {
    let mut report = Report::default();
    report.check(value, old, schema, &Path::Root);
    let mut errors = report.errors;
    if !errors.is_empty() {
        let mut seen = HashSet::new();
        errors.retain(|error| seen.insert(error.to_string()));
        errors.iter_mut().for_each(|error| error.field = rebase(&error.field, at));
    }
    errors
}

/// Messages name a field from the checked value on, while the error's own path starts at the object's root.
fn rebase(field: &str, at: &Path<'_>) -> String {
    match (field, at) {
        ("", Path::Root) => "<nil>".into(),
        ("", _) => at.to_string(),
        _ => at.field(field).to_string(),
    }
}

#[derive(Default)]
struct Report {
    errors: Vec<FieldError>,
    /// How much of the value the schema recognized. Of failed alternatives, the one that got furthest is shown.
    matches: usize,
}

impl Report {
    fn check(&mut self, value: &Value, old: Option<&Value>, schema: &Schema, at: &Path<'_>) {
        if are_enough(&self.errors) {
            return;
        }
        let (earlier, declared) = (self.errors.len(), schema.declared());
        self.matches += 1;
        self.check_type(value, declared, at);
        if let Some(constraints) = &declared.constraints {
            if let Some(junctors) = constraints.junctors.as_ref().filter(|_| !value.is_null()) {
                self.check_junctors(value, junctors, at);
            }
            self.check_keywords(value, constraints, at);
        }
        self.check_parts(value, old, &declared.shape, at);
        if let Some(constraints) = &declared.constraints {
            if let Some(list) = &constraints.as_list {
                self.check_parts(value, old, list, at);
            }
            self.check_required(value, constraints, at);
        }
        if self.errors.len() > earlier && old.is_some_and(|old| unchanged(value, old, schema)) {
            self.errors.truncate(earlier);
        }
    }

    fn check_parts(&mut self, value: &Value, old: Option<&Value>, shape: &Shape, at: &Path<'_>) {
        let old_member = |name: &str| old.and_then(|old| old.get(name));
        match (value, shape) {
            (Value::List(items), Shape::List(list)) => {
                let predecessors = Predecessors::new(list, old);
                for (index, item) in items.iter().enumerate() {
                    self.check(item, predecessors.of(item), &list.items, &at.index(index));
                }
            }
            (Value::Map(members), Shape::Map(map)) => {
                for (key, member) in members {
                    self.check(member, old_member(key), &map.values, &at.field(key));
                }
            }
            (Value::Map(members), Shape::Struct(StructRef::Custom(definition))) => {
                for (name, member) in members {
                    if let Some(field) = definition.field(name) {
                        self.check(member, old_member(name), &field.schema, &at.field(name));
                    }
                }
            }
            _ => {}
        }
    }

    fn check_type(&mut self, value: &Value, schema: &Schema, at: &Path<'_>) {
        let constraints = schema.constraints.as_deref();
        let wanted =
            if constraints.is_some_and(|constraints| constraints.untyped) { "" } else { type_name(&schema.shape) };
        let fits = match value {
            Value::Null => schema.nullable,
            Value::Int(_) => matches!(wanted, "integer" | "number" | "integer,string"),
            Value::String(_) => matches!(wanted, "string" | "integer,string"),
            _ => wanted == value.type_name(),
        };
        if fits {
            self.matches += 1;
            return;
        }
        // With a format, Kubernetes names that instead of the type, and lets any list pass for text.
        let format =
            constraints.map(|constraints| constraints.format.as_str()).filter(|format| is_known_format(format));
        self.matches += usize::from(format.is_some());
        match (value, format) {
            (Value::Int(_), Some(format)) => self.mistyped(at, format, "int64"),
            (Value::Float(_), Some(format)) => self.mistyped(at, format, "float64"),
            (Value::Bool(_) | Value::Map(_), Some(format)) => self.mistyped(at, format, ""),
            (Value::String(_) | Value::List(_), Some(_)) if !wanted.starts_with("integer") && wanted != "number" => {}
            _ if wanted.is_empty() => {}
            _ => self.mistyped(at, wanted, value.type_name()),
        }
    }

    fn mistyped(&mut self, at: &Path<'_>, wanted: &str, found: &str) {
        let detail = format!("{at} in body must be of type {wanted}: {found:?}");
        self.errors.push(FieldError::new(Problem::TypeInvalid, at, detail).showing(found));
    }

    fn invalid(&mut self, at: &Path<'_>, value: impl Into<Value>, rule: std::fmt::Arguments<'_>) {
        self.errors.push(FieldError::invalid(at, value, format!("{at} in body should {rule}")));
    }
}

fn type_name(shape: &Shape) -> &'static str {
    match shape {
        Shape::Any | Shape::Quantity => "",
        Shape::Boolean => "boolean",
        Shape::Int32 | Shape::Int64 => "integer",
        Shape::Number => "number",
        Shape::String | Shape::Bytes | Shape::Time | Shape::MicroTime => "string",
        Shape::IntOrString => "integer,string",
        Shape::List(_) => "array",
        Shape::Map(_) | Shape::Struct(_) => "object",
    }
}
