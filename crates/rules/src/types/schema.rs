//! The types that a schema gives its values, and the sizes that it allows them.

use std::sync::{Arc, LazyLock};

use skeg_core::value;
use skeg_schema::{Constraints, Schema, Shape, Struct, StructRef};

use super::{Members, Object, Type};

/// The largest request, which bounds whatever the schema does not.
pub(crate) const REQUEST_BYTES: u64 = 3 << 20;
/// What is left of it inside quotes or brackets.
const CONTENT_BYTES: u64 = REQUEST_BYTES - 2;

/// All that rules see of a resource's metadata.
static NAMES: LazyLock<Schema> = LazyLock::new(|| {
    let properties = value!({"name": {"type": "string"}, "generateName": {"type": "string"}});
    skeg_schema::from_openapi_part(&value!({"type": "object", "properties": properties}))
});

/// What a string stands for.
#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Text,
    Base64,
    Duration,
    Date,
    DateTime,
}

impl Encoding {
    #[inline]
    pub(crate) fn of(schema: &Schema) -> Self {
        match (&schema.shape, schema.constraints.as_ref().map_or("", |constraints| &constraints.format)) {
            (Shape::Bytes, _) | (Shape::String, "byte") => Self::Base64,
            (Shape::Time | Shape::MicroTime, _) | (Shape::String, "date-time") => Self::DateTime,
            (Shape::String, "date") => Self::Date,
            (Shape::String, "duration") => Self::Duration,
            _ => Self::Text,
        }
    }
}

impl Type {
    /// The type of the values that `schema` describes, which is [`Type::Dyn`] if it names none.
    pub fn of_schema(schema: &Schema) -> Self {
        declare_root(schema).unwrap_or(Self::Dyn)
    }
}

pub(crate) fn declare_root(schema: &Schema) -> Option<Type> {
    declare(schema, "selfType".into())
}

/// The type of the values of `schema`, with `name` for an object. Rules cannot see a value that has none.
pub(super) fn declare(schema: &Schema, name: String) -> Option<Type> {
    let limit = |keyword: fn(&Constraints) -> Option<u64>| schema.constraints.as_deref().and_then(keyword);
    let object =
        |definition| Type::Object(Arc::new(Object { name: name.clone(), members: Members::Described(definition) }));
    Some(match &schema.shape {
        Shape::Any => return None,
        Shape::Boolean => Type::Bool,
        Shape::Int32 | Shape::Int64 => Type::Int,
        Shape::Number => Type::Double,
        Shape::IntOrString | Shape::Quantity => Type::Dyn.at_most(limit(longest_text).unwrap_or(CONTENT_BYTES)),
        Shape::String | Shape::Bytes | Shape::Time | Shape::MicroTime => match Encoding::of(schema) {
            Encoding::Text => {
                Type::String.at_most(limit(longest_text).or(limit(longest_choice)).unwrap_or(CONTENT_BYTES))
            }
            Encoding::Base64 => Type::Bytes.at_most(limit(|limits| limits.max_length).unwrap_or(CONTENT_BYTES)),
            Encoding::Duration => Type::Duration.at_most(32),
            Encoding::Date => Type::Timestamp.at_most(12),
            Encoding::DateTime => Type::Timestamp.at_most(32),
        },
        Shape::List(list) => {
            let most =
                limit(|limits| limits.max_items).unwrap_or_else(|| CONTENT_BYTES / (least_bytes(&list.items) + 1));
            Type::list(declare(&list.items, format!("{name}.@idx"))?).at_most(most)
        }
        Shape::Map(map) if map.values.constraints.as_ref().is_some_and(|values| values.untyped) => {
            object(StructRef::Custom(Arc::default()))
        }
        Shape::Map(map) => {
            let most = limit(|limits| limits.max_properties);
            let most = most.unwrap_or_else(|| CONTENT_BYTES / (least_bytes(&map.values) + 6));
            // A schema cannot limit the length of keys, so Kubernetes charges nothing for them.
            Type::map(Type::String.at_most(0), declare(&map.values, format!("{name}.@elem"))?).at_most(most)
        }
        Shape::Struct(definition) => object(definition.clone()),
    })
}

/// `maxLength` counts characters, which may take four bytes each.
fn longest_text(limits: &Constraints) -> Option<u64> {
    limits.max_length.map(|characters| characters.saturating_mul(4))
}

fn longest_choice(limits: &Constraints) -> Option<u64> {
    limits.choices.iter().map(|choice| choice.text().len() as u64).max()
}

/// The length of the shortest JSON that `schema` allows.
pub(crate) fn least_bytes(schema: &Schema) -> u64 {
    match (&schema.shape, Encoding::of(schema)) {
        (Shape::Boolean, _) => 4,
        (Shape::Int32 | Shape::Int64 | Shape::Number | Shape::IntOrString | Shape::Quantity, _) => 1,
        (Shape::Struct(definition), _) => {
            let mut required: Vec<_> = schema.constraints.iter().flat_map(|limits| &limits.required).collect();
            required.sort_unstable();
            required.dedup();
            let members = required.into_iter().filter_map(|name| Some((name, visible_member(definition, name)?)));
            let sent = members.filter(|(_, member)| member.default.is_none() && has_type(member));
            2 + sent.map(|(name, member)| name.len() as u64 + least_bytes(member) + 4).sum::<u64>()
        }
        (_, Encoding::Duration) => 3,
        (_, Encoding::Date) => 12,
        (_, Encoding::DateTime) => 21,
        _ => 2,
    }
}

fn has_type(schema: &Schema) -> bool {
    match &schema.shape {
        Shape::Any => false,
        Shape::List(list) => has_type(&list.items),
        Shape::Map(map) => has_type(&map.values),
        _ => true,
    }
}

/// The schema of a member as rules see it.
#[inline]
pub(crate) fn visible_member<'s>(definition: &'s Struct, name: &str) -> Option<&'s Schema> {
    let member = &definition.field(name)?.schema;
    if !(definition.resource && name == "metadata") {
        return Some(member);
    }
    let declared = member.constraints.as_ref().and_then(|constraints| constraints.declared.as_deref());
    let has_names = |declared: &&Schema| ["name", "generateName"].iter().all(|name| declared.member(name).is_some());
    Some(declared.filter(has_names).unwrap_or_else(|| &NAMES))
}
