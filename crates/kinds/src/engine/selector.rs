//! The fields that a kind can be selected by.

use std::borrow::Cow;

use skeg_core::{Str, Value};
use skeg_schema::{Schema, Shape};

use super::cursor::schema_at;
use crate::Selectable;

/// One label of a field selector. Both kinds read the object in its stored form.
#[derive(Clone, Copy)]
pub(crate) struct Selector {
    pub(super) label: &'static str,
    pub(super) source: Source,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Path(&'static str),
    Computed(fn(&Value) -> Cow<'_, str>),
}

impl Selector {
    /// The scalar at the path that is also its label.
    pub(crate) const fn at(path: &'static str) -> Self {
        Self::renamed(path, path)
    }

    /// The scalar at `path`, under another label.
    pub(crate) const fn renamed(label: &'static str, path: &'static str) -> Self {
        Self { label, source: Source::Path(path) }
    }

    pub(crate) const fn computed(label: &'static str, read: fn(&Value) -> Cow<'_, str>) -> Self {
        Self { label, source: Source::Computed(read) }
    }

    pub(super) fn bind(&self, schema: &Schema) -> Selectable {
        match self.source {
            Source::Computed(read) => Selectable::Computed(read),
            Source::Path(path) => {
                let absent = match schema_at(schema, path).map(|schema| &schema.shape) {
                    Some(Shape::Boolean) => "false",
                    Some(Shape::Int32 | Shape::Int64) => "0",
                    _ => "",
                };
                Selectable::Path { path: Str::const_new(path), absent }
            }
        }
    }
}
