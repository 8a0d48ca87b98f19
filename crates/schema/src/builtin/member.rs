//! From a field's row in the table to its schema and its place in protobuf.

use std::sync::Arc;

use skeg_core::{Str, Value};

use super::text::Row;
use super::{Releases, Repetition, TypeId, WireField, WireType, listed};
use crate::{Constraints, Field, List, ListKind, MapOf, PatchStrategy, Presence, Schema, Shape, Struct, StructRef};

/// A field of a built-in type.
pub(crate) struct Member {
    pub(crate) row: Row,
    pub(crate) name: &'static str,
    /// The table's name for the type of each value.
    pub(crate) type_name: &'static str,
    pub(crate) value: WireType,
    pub(crate) repetition: Repetition,
}

/// The places in a CRD's schema that take a schema or something else. Their [`Schema`] is [`Shape::Any`] with a format.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Union {
    Boolean,
    Schemas,
    Strings,
}

impl Union {
    pub(crate) fn of(schema: &Schema) -> Option<Self> {
        let format = &schema.constraints.as_ref()?.format;
        [Self::Boolean, Self::Schemas, Self::Strings].into_iter().find(|union| union.format() == format)
    }

    fn format(self) -> &'static str {
        match self {
            Self::Boolean => "schema-or-boolean",
            Self::Schemas => "schema-or-schemas",
            Self::Strings => "schema-or-strings",
        }
    }

    /// The type of the schema in any union.
    pub(crate) fn schema_type() -> TypeId {
        listed("apiextensions.v1.JSONSchemaProps")
    }

    fn schema(self) -> Schema {
        let constraints = Constraints { format: Str::const_new(self.format()), ..Constraints::default() };
        Schema { constraints: Some(constraints.into()), ..Shape::Any.into() }
    }
}

impl Member {
    pub(super) fn read(row: Row, releases: Releases) -> Self {
        let (name, written) = (row.word(0), row.word(2));
        let (repetition, type_name) = [("*", Repetition::Optional), ("[]", Repetition::List), ("{}", Repetition::Map)]
            .into_iter()
            .find_map(|(mark, repetition)| Some((repetition, written.strip_prefix(mark)?)))
            .unwrap_or((if written == "bytes" { Repetition::Optional } else { Repetition::Always }, written));
        // Older releases send nothing for a field that came later, which is not the same as its zero.
        let may_be_unsent = releases == Releases::Any && repetition == Repetition::Always && row.has("since");
        let repetition = if may_be_unsent { Repetition::Optional } else { repetition };
        match name {
            "-" => Self { row, name: "", type_name, value: WireType::Inline(releases.listed(type_name)), repetition },
            _ => Self { row, name, type_name, value: wire_type(type_name, releases), repetition },
        }
    }

    pub(super) fn wire_field(&self) -> Option<WireField> {
        let Self { name, value, repetition, .. } = *self;
        let number = self.row.word(1).parse().ok().filter(|number| *number != 0)?;
        let json_key = [",\"", name, "\":"].concat().leak();
        Some(WireField { number, name, json_key, value, repetition, presence: self.presence() })
    }

    pub(super) fn field(&self) -> Field {
        let strategy = |wanted| self.row.list("patch").any(|strategy| strategy == wanted);
        let patch = PatchStrategy {
            merge: strategy("merge"),
            merge_key: self.row.fact("by"),
            retain_keys: strategy("retainKeys"),
            replace: strategy("replace"),
        };
        let schema = Schema { default: self.default().map(Box::new), ..self.schema() };
        Field { name: Str::const_new(self.name), schema, presence: self.presence(), patch }
    }

    pub(crate) fn default(&self) -> Option<Value> {
        serde_json::from_str(self.row.fact("default")?).ok()
    }

    pub(crate) fn choices(&self) -> Vec<Value> {
        self.row.list("enum").map(|choice| choice.replace("%20", " ").into()).collect()
    }

    fn presence(&self) -> Presence {
        use WireType::{Boolean, Bytes, Double, Int32, Int64, String, Strings};
        // `omitempty` has no effect on what Go holds in a struct, such as a time or a quantity.
        let can_be_empty = self.repetition != Repetition::Always
            || matches!(self.value, Boolean | Bytes | Double | Int32 | Int64 | String | Strings);
        let omitted = self.row.has("omitzero") || self.row.has("omitempty") && can_be_empty;
        match (self.row.word(2).starts_with('*'), omitted) {
            (true, true) => Presence::WhenSet,
            (true, false) => Presence::AlwaysOrNull,
            (false, true) => Presence::UnlessZero,
            (false, false) => Presence::Always,
        }
    }

    fn schema(&self) -> Schema {
        let mut each = self.schema_of_each_value();
        let choices = self.choices();
        if !choices.is_empty() {
            each.constraints = Some(Arc::new(Constraints { choices, ..Constraints::default() }));
        }
        let kind = match self.row.fact("list") {
            Some("map") => ListKind::Keyed(self.row.list("keys").map(Str::const_new).collect()),
            Some("set") => ListKind::Set,
            _ => ListKind::Atomic,
        };
        match self.repetition {
            Repetition::Always | Repetition::Optional => each,
            Repetition::List => Shape::List(Arc::new(List { items: each, kind })).into(),
            Repetition::Map => {
                Shape::Map(Arc::new(MapOf { values: each, atomic: self.row.fact("map") == Some("atomic") })).into()
            }
        }
    }

    fn schema_of_each_value(&self) -> Schema {
        Schema::from(match self.value {
            WireType::Boolean => Shape::Boolean,
            WireType::Int32 => Shape::Int32,
            WireType::Int64 => Shape::Int64,
            WireType::Double => Shape::Number,
            WireType::String => Shape::String,
            WireType::Bytes => Shape::Bytes,
            WireType::IntOrString => Shape::IntOrString,
            WireType::Quantity => Shape::Quantity,
            WireType::Time => Shape::Time,
            WireType::MicroTime => Shape::MicroTime,
            WireType::Json => Shape::Any,
            WireType::Strings => Shape::List(Arc::new(List { items: Shape::String.into(), kind: ListKind::Atomic })),
            // A PersistentVolume's `claimRef` is merged by field, although its type is atomic everywhere else.
            WireType::Message(id) if id.is_atomic() && self.row.fact("map") == Some("granular") => {
                Shape::Struct(StructRef::Custom(Arc::new(Struct { atomic: false, ..id.read_definition() })))
            }
            WireType::Message(id) | WireType::Inline(id) => return id.into(),
            WireType::SchemaOrBoolean(_) => return Union::Boolean.schema(),
            WireType::SchemaOrSchemas(_) => return Union::Schemas.schema(),
            WireType::SchemaOrStrings(_) => return Union::Strings.schema(),
        })
    }
}

fn wire_type(name: &str, releases: Releases) -> WireType {
    let schema = || releases.listed(Union::schema_type().name());
    match name {
        "bool" => WireType::Boolean,
        "int32" => WireType::Int32,
        "int64" => WireType::Int64,
        "float64" => WireType::Double,
        "string" => WireType::String,
        "bytes" => WireType::Bytes,
        "IntOrString" => WireType::IntOrString,
        "Quantity" => WireType::Quantity,
        "Time" => WireType::Time,
        "MicroTime" => WireType::MicroTime,
        "RawExtension" | "FieldsV1" | "JSON" => WireType::Json,
        "ExtraValue" | "Verbs" | "[]string" => WireType::Strings,
        "JSONSchemaPropsOrBool" => WireType::SchemaOrBoolean(schema()),
        "JSONSchemaPropsOrArray" => WireType::SchemaOrSchemas(schema()),
        "JSONSchemaPropsOrStringArray" => WireType::SchemaOrStrings(schema()),
        _ => WireType::Message(releases.listed(name)),
    }
}
