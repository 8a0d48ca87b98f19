//! A schema as field ownership sees it.

use skeg_schema::{ANY, List, ListKind, Schema, Shape, StructRef};

/// Stands for any schema whose values have one owner.
static WHOLE: Schema = Schema { shape: Shape::String, nullable: true, default: None, constraints: None };

/// The parts of a value that can have different owners.
#[derive(Clone, Copy)]
pub(crate) enum Division<'a> {
    /// None: a scalar, or an atomic list, map or struct.
    Whole,
    /// Its members, if it is a map.
    Members,
    /// Its items, if it is a list.
    Items(&'a List),
}

impl<'a> Division<'a> {
    pub(crate) fn of(schema: &'a Schema) -> Self {
        match &schema.shape {
            Shape::Any => Self::Members,
            Shape::Struct(definition) if !definition.atomic => Self::Members,
            Shape::Map(map) if !map.atomic => Self::Members,
            Shape::List(list) if list.kind != ListKind::Atomic => Self::Items(list),
            _ => Self::Whole,
        }
    }
}

/// What a schema says of one part of a value.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub(crate) schema: &'a Schema,
    /// Whether it is a struct's field, which exists for the sake of its content. An applier does not own such a
    /// part as it does a list's item or a map's entry, and it goes when all that is in it has.
    pub(crate) declared: bool,
}

impl<'a> Member<'a> {
    pub(crate) fn named(parent: &'a Schema, name: &str) -> Self {
        let Some(field) = parent.as_struct().and_then(|definition| definition.field(name)) else {
            return Self { schema: parent.member(name).unwrap_or(&ANY), declared: false };
        };
        // The JSON that a built-in type embeds is one value, unlike a CRD's untyped field.
        let embedded =
            matches!((&parent.shape, &field.schema.shape), (Shape::Struct(StructRef::Builtin(_)), Shape::Any));
        Self { schema: if embedded { &WHOLE } else { &field.schema }, declared: true }
    }

    /// The part that a step of a field set leads to.
    pub(crate) fn at(parent: &'a Schema, step: &str) -> Self {
        match super::step::member_name(step) {
            Some(name) => Self::named(parent, name),
            None => Self { schema: parent.items().unwrap_or(&ANY), declared: false },
        }
    }
}
