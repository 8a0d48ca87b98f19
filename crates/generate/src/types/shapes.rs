//! The distinct types in some schemas. Descriptions, defaults and limits do not set two apart.

use std::collections::{BTreeMap, BTreeSet};

use skeg_core::{Str, Value};
use skeg_schema::builtin::TypeId;
use skeg_schema::{Schema, Shape, Struct, StructRef};

use super::builtin::{self, Builtins};
use super::version::Version;

const JSON: Type = Type::Plain("serde_json::Value");

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Type {
    /// As Rust spells it.
    Plain(&'static str),
    Builtin(TypeId),
    Own(Id),
    List(Box<Self>),
    Map(Box<Self>),
    Nullable(Box<Self>),
}

/// Stands for a [`Definition`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(usize);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Definition {
    Struct(Vec<Field>),
    /// An enum of fields that exclude each other.
    Choice(Vec<Field>),
    /// An enum of strings.
    Text(BTreeSet<Str>),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Field {
    pub(super) name: Str,
    pub(super) value: Type,
    pub(super) presence: Presence,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Presence {
    Required,
    Optional,
    /// JSON has its members among those of the struct, and nothing of this name.
    Flattened,
}

/// A definition, with the schema of each place that has its shape.
pub(super) struct Shared<'a> {
    pub(super) definition: Definition,
    pub(super) places: Vec<&'a Value>,
}

/// The type of a whole object.
pub(super) struct Object<'a> {
    pub(super) version: &'a Version,
    /// Without `apiVersion`, `kind` and `metadata`.
    pub(super) fields: Vec<Field>,
}

pub(super) struct Shapes<'a> {
    builtins: Builtins,
    ids: BTreeMap<Definition, Id>,
    all: Vec<Shared<'a>>,
}

impl Type {
    /// The definition that this is, or that it holds.
    pub(super) fn id(&self) -> Option<Id> {
        match self {
            Self::Plain(_) | Self::Builtin(_) => None,
            Self::Own(id) => Some(*id),
            Self::List(inner) | Self::Map(inner) | Self::Nullable(inner) => inner.id(),
        }
    }
}

impl Definition {
    pub(super) fn fields(&self) -> &[Field] {
        match self {
            Self::Struct(fields) | Self::Choice(fields) => fields,
            Self::Text(_) => &[],
        }
    }
}

impl<'a> Shapes<'a> {
    pub(super) fn new() -> Self {
        Self { builtins: Builtins::new(), ids: BTreeMap::new(), all: Vec::new() }
    }

    pub(super) fn get(&self, id: Id) -> &Shared<'a> {
        &self.all[id.0]
    }

    pub(super) fn object(&mut self, version: &'a Version) -> Object<'a> {
        let schema = skeg_schema::from_openapi(&version.openapi);
        let mut fields = schema.as_struct().map_or_else(Vec::new, |root| self.fields(root, &schema, &version.openapi));
        fields.retain(|field| !["apiVersion", "kind", "metadata"].contains(&field.name.as_str()));
        // A server drops the status of a new object, whatever the schema requires.
        fields.iter_mut().filter(|field| field.name == "status").for_each(|field| field.presence = Presence::Optional);
        Object { version, fields }
    }

    /// The type of a value in the field `name`. Its `node` is the OpenAPI of its `schema`, and has the descriptions.
    fn value(&mut self, name: &str, schema: &Schema, node: &'a Value) -> Type {
        let constraints = schema.constraints.as_deref();
        let choices = BTreeSet::from_iter(node["enum"].items().iter().filter_map(Value::as_str).map(Str::from));
        let value = match &schema.shape {
            _ if constraints.is_some_and(|it| it.untyped) => JSON,
            Shape::Boolean => Type::Plain("bool"),
            Shape::Int64 if builtin::is_int32(schema) => Type::Plain("i32"),
            Shape::Int64 => Type::Plain("i64"),
            Shape::Number => Type::Plain("f64"),
            Shape::String if choices.is_empty() => Type::Plain("String"),
            Shape::String => self.define(Definition::Text(choices), node),
            Shape::IntOrString if builtin::is_quantity(schema) => Type::Plain("Quantity"),
            Shape::IntOrString => Type::Plain("IntOrString"),
            Shape::List(list) => Type::List(self.value(name, &list.items, &node["items"]).into()),
            Shape::Map(map) => Type::Map(self.value(name, &map.values, &node["additionalProperties"]).into()),
            Shape::Struct(StructRef::Builtin(id)) => Type::Builtin(*id),
            Shape::Struct(own) if own.preserve_unknown && own.fields.is_empty() => Type::Map(JSON.into()),
            Shape::Struct(own) => self.structure(name, own, schema, node),
            _ => JSON,
        };
        if node["nullable"].is_true() { Type::Nullable(value.into()) } else { value }
    }

    fn structure(&mut self, name: &str, own: &Struct, schema: &Schema, node: &'a Value) -> Type {
        let exclusive = exclusive_fields(own, node);
        if let Some(id) = self.builtins.find(name, schema).filter(|_| exclusive.is_empty()) {
            return Type::Builtin(id);
        }
        let (variants, mut fields): (Vec<_>, Vec<_>) =
            self.fields(own, schema, node).into_iter().partition(|field| exclusive.contains(field.name.as_str()));
        if !variants.is_empty() {
            let choice = self.define(Definition::Choice(variants), node);
            if fields.is_empty() {
                return choice;
            }
            fields.push(Field { name: "choice".into(), value: choice, presence: Presence::Flattened });
        }
        self.define(Definition::Struct(fields), node)
    }

    fn fields(&mut self, own: &Struct, schema: &Schema, node: &'a Value) -> Vec<Field> {
        let required = BTreeSet::from_iter(builtin::required(schema));
        let mut fields = Vec::from_iter(own.fields.iter().map(|field| {
            // A manifest may leave out a required field that has a default.
            let is_required = required.contains(&field.name) && field.schema.default.is_none();
            Field {
                name: field.name.clone(),
                value: self.value(&field.name, &field.schema, &node["properties"][&field.name]),
                presence: if is_required { Presence::Required } else { Presence::Optional },
            }
        }));
        if own.preserve_unknown {
            fields.push(Field { name: "other".into(), value: Type::Map(JSON.into()), presence: Presence::Flattened });
        }
        fields
    }

    fn define(&mut self, definition: Definition, node: &'a Value) -> Type {
        let id = *self.ids.entry(definition).or_insert_with_key(|definition| {
            self.all.push(Shared { definition: definition.clone(), places: Vec::new() });
            Id(self.all.len() - 1)
        });
        self.all[id.0].places.push(node);
        Type::Own(id)
    }
}

/// The fields of which a value has exactly one, since each alternative of its `oneOf` just requires one of them.
fn exclusive_fields<'a>(own: &Struct, node: &'a Value) -> BTreeSet<&'a str> {
    let sole = |alternative: &'a Value| match alternative["required"].items() {
        [name] if alternative.members().len() == 1 => name.as_str().filter(|name| own.field(name).is_some()),
        _ => None,
    };
    let names = node["oneOf"].items().iter().map(sole).collect::<Option<BTreeSet<_>>>().unwrap_or_default();
    // Serde would give the unknown fields to both the enum and the map.
    if names.len() < 2 || own.preserve_unknown { BTreeSet::new() } else { names }
}
