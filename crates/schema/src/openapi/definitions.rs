//! The schemas of built-in types.

use std::collections::BTreeMap;

use skeg_core::{GroupVersionKind, Map, Value, map, value};

use super::{Dialect, descriptions, gvk_extension, present};
use crate::builtin::{self, Member, Repetition, TypeId, WireType};

/// A built-in type that OpenAPI has a name for.
#[derive(Clone, Copy)]
pub(super) enum Definition {
    Struct(TypeId),
    /// A type with an encoding of its own, by its name in the table.
    Special(&'static str),
}

/// `roots` and all that they refer to, by name.
pub(super) fn reachable(roots: impl Iterator<Item = Definition>) -> BTreeMap<String, Definition> {
    let (mut found, mut pending) = (BTreeMap::new(), Vec::from_iter(roots));
    while let Some(definition) = pending.pop() {
        if let (None, Definition::Struct(id)) = (found.insert(definition.name(), definition), definition) {
            pending.extend(id.members().iter().filter_map(Definition::of_member));
        }
    }
    found
}

impl Definition {
    /// The body of a patch.
    pub(super) const PATCH: Self = Self::Special("Patch");

    pub(super) fn meta(name: &str) -> Self {
        Self::Struct(builtin::listed(&["meta.v1.", name].concat()))
    }

    fn of_member(member: &Member) -> Option<Self> {
        match member.value {
            WireType::Message(id) => Some(Self::Struct(id)),
            _ => plain(member.value).is_none().then_some(Self::Special(member.type_name)),
        }
    }

    pub(super) fn name(self) -> String {
        match self {
            Self::Struct(id) => id.openapi_name(),
            Self::Special(name) => {
                let package = match name {
                    "Quantity" => "apimachinery.pkg.api.resource",
                    "IntOrString" => "apimachinery.pkg.util.intstr",
                    "RawExtension" => "apimachinery.pkg.runtime",
                    _ if name.starts_with("JSON") => "apiextensions-apiserver.pkg.apis.apiextensions.v1",
                    _ => "apimachinery.pkg.apis.meta.v1",
                };
                format!("io.k8s.{package}.{name}")
            }
        }
    }

    pub(super) fn schema(self, dialect: Dialect) -> Value {
        let name = self.name();
        let mut schema = match self {
            Self::Struct(id) => structure(id, &name, dialect),
            Self::Special(special_name) => special(special_name, dialect),
        };
        schema.set("description", descriptions::of(&name, ""));
        schema
    }
}

fn special(name: &str, dialect: Dialect) -> Value {
    match (name, dialect) {
        ("Quantity", Dialect::V2) => value!({"type": "string"}),
        ("Quantity", Dialect::V3) => value!({"oneOf": [{"type": "string"}, {"type": "number"}]}),
        ("IntOrString", Dialect::V2) => value!({"format": "int-or-string", "type": "string"}),
        ("IntOrString", Dialect::V3) => {
            value!({"format": "int-or-string", "oneOf": [{"type": "integer"}, {"type": "string"}]})
        }
        ("Time" | "MicroTime", _) => value!({"type": "string", "format": "date-time"}),
        _ if name.starts_with("JSON") => value!({}),
        _ => value!({"type": "object"}),
    }
}

/// The type and format of a value that needs no definition.
pub(super) fn plain(value: WireType) -> Option<(&'static str, Option<&'static str>)> {
    Some(match value {
        WireType::Boolean => ("boolean", None),
        WireType::Int32 => ("integer", Some("int32")),
        WireType::Int64 => ("integer", Some("int64")),
        WireType::Double => ("number", Some("double")),
        WireType::String => ("string", None),
        WireType::Bytes => ("string", Some("byte")),
        WireType::Strings => ("array", None),
        _ => return None,
    })
}

fn structure(id: TypeId, name: &str, dialect: Dialect) -> Value {
    let members = id.members();
    let properties: Map = members.iter().map(|member| (member.name, property(name, member, dialect))).collect();
    Value::Map(present([
        ("type", "object".into()),
        ("required", unless_empty(id.required().collect())),
        ("properties", unless_empty(properties.into())),
        ("x-kubernetes-map-type", id.is_atomic().then_some("atomic").into()),
        ("x-kubernetes-group-version-kind", unless_empty(kinds(id).iter().map(gvk_extension).collect())),
    ]))
}

/// The meta kinds are known in the core group, and those that accompany any resource in every group.
fn kinds(id: TypeId) -> Vec<GroupVersionKind> {
    match id.name().strip_prefix("meta.v1.") {
        Some(kind @ ("DeleteOptions" | "WatchEvent")) => {
            let versions = builtin::resources().iter().map(|resource| resource.gvk.api_version());
            let mut kinds: Vec<_> = versions.map(|version| GroupVersionKind::new(&version, kind)).collect();
            kinds.dedup();
            kinds
        }
        Some(kind) => Vec::from_iter(id.gvk().map(|_| GroupVersionKind::new("v1", kind))),
        None => Vec::from_iter(id.gvk()),
    }
}

fn property(owner: &str, member: &Member, dialect: Dialect) -> Value {
    let mut schema = match member.repetition {
        Repetition::Always | Repetition::Optional => each_value(member, dialect, true),
        Repetition::List => map!("type": "array", "items": element(member, dialect)),
        Repetition::Map => map!("type": "object", "additionalProperties": element(member, dialect)),
    };
    schema.make_map().extend(present([
        ("description", descriptions::of(owner, member.name).into()),
        ("default", member.default().filter(|_| dialect == Dialect::V3).into()),
        ("x-kubernetes-list-type", member.row.fact("list").into()),
        ("x-kubernetes-list-map-keys", unless_empty(member.row.list("keys").collect())),
        ("x-kubernetes-map-type", member.row.fact("map").into()),
        ("x-kubernetes-patch-strategy", member.row.fact("patch").into()),
        ("x-kubernetes-patch-merge-key", member.row.fact("by").into()),
    ]));
    schema
}

/// The schema of an item of a list or a member of a map, which defaults to its zero value.
fn element(member: &Member, dialect: Dialect) -> Value {
    let default = zero(member.value, dialect);
    let mut schema = each_value(member, dialect, !default.is_null());
    schema.set("default", default);
    schema
}

fn zero(value: WireType, dialect: Dialect) -> Value {
    match value {
        _ if dialect == Dialect::V2 => Value::Null,
        WireType::Int32 | WireType::Int64 => 0.into(),
        WireType::String => "".into(),
        WireType::Message(_) => Map::new().into(),
        _ => Value::Null,
    }
}

fn each_value(member: &Member, dialect: Dialect, takes_keywords: bool) -> Value {
    if let Some(name) = Definition::of_member(member).map(Definition::name) {
        return if takes_keywords { dialect.open_reference(&name) } else { dialect.reference(&name) };
    }
    let (type_name, format) = plain(member.value).unzip();
    let strings = || present([("type", "string".into()), ("default", zero(WireType::String, dialect))]);
    Value::Map(present([
        ("type", type_name.into()),
        ("format", format.flatten().into()),
        ("enum", unless_empty(member.choices().into())),
        ("items", (member.value == WireType::Strings).then(strings).into()),
    ]))
}

fn unless_empty(value: Value) -> Value {
    if value.is_zero() { Value::Null } else { value }
}
