//! The parts of a schema that have rules, or lead to some.

use std::sync::OnceLock;

use skeg_core::Str;
use skeg_schema::{CelRule, Schema, Shape, StructRef};

use super::rule::Rule;

/// One node of a schema.
#[derive(Debug)]
pub(super) struct Site {
    pub schema: Schema,
    /// The sites below: those of named fields, or the one nameless site of a list's items or a map's values.
    pub below: Box<[(Str, Site)]>,
    rules: OnceLock<Option<Box<[Rule]>>>,
}

impl Site {
    /// Nothing, if there are no rules at or below `schema`.
    pub(super) fn of(schema: &Schema) -> Option<Self> {
        let schema = schema.declared();
        let mut below = Vec::new();
        let mut visit = |name: &Str, schema| below.extend(Self::of(schema).map(|site| (name.clone(), site)));
        match &schema.shape {
            Shape::List(list) => visit(&Str::default(), &list.items),
            Shape::Map(map) => visit(&Str::default(), &map.values),
            Shape::Struct(StructRef::Custom(definition)) => {
                definition.fields.iter().for_each(|field| visit(&field.name, &field.schema));
            }
            _ => {}
        }
        let relevant = !below.is_empty() || !written_rules(schema).is_empty();
        relevant.then(|| Self { schema: schema.clone(), below: below.into(), rules: OnceLock::new() })
    }

    pub(super) fn written(&self) -> &[CelRule] {
        written_rules(&self.schema)
    }

    /// The written rules, compiled on first use. There are none if the schema gives `self` no type.
    pub(super) fn rules(&self) -> Option<&[Rule]> {
        let compile = || self.written().iter().map(|written| Rule::compile(written, &self.schema)).collect();
        self.rules.get_or_init(compile).as_deref()
    }
}

fn written_rules(schema: &Schema) -> &[CelRule] {
    schema.constraints.as_ref().map_or(&[], |constraints| &constraints.rules)
}
