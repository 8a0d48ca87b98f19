//! What a value may be. Built-in types and CRDs share this one model.

use std::ops::Deref;
use std::sync::Arc;

use skeg_core::{Str, Value, is_same_name};

use crate::Constraints;

/// The description of one value.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The value's type.
    pub shape: Shape,
    /// Whether null is a value of its own, rather than absence.
    pub nullable: bool,
    /// What a missing value becomes. For a built-in type this is what its OpenAPI says, which completes the
    /// keys of list items; the defaults that are stored come from the kind's rules.
    pub default: Option<Box<Value>>,
    /// What the value must satisfy besides its type.
    pub constraints: Option<Arc<Constraints>>,
}

impl From<Shape> for Schema {
    fn from(shape: Shape) -> Self {
        Self { shape, nullable: false, default: None, constraints: None }
    }
}

/// The type of a value.
#[derive(Clone, Debug)]
pub enum Shape {
    /// Any JSON, kept whole: a CRD's untyped field, or a built-in type's embedded JSON.
    Any,
    /// `true` or `false`.
    Boolean,
    /// An integer that fits 32 bits.
    Int32,
    /// An integer that fits 64 bits.
    Int64,
    /// Any number.
    Number,
    /// Text.
    String,
    /// Bytes, as base64 text.
    Bytes,
    /// An integer or text.
    IntOrString,
    /// An amount such as `500m` or `2Gi`.
    Quantity,
    /// A moment in whole seconds.
    Time,
    /// A moment in microseconds.
    MicroTime,
    /// A sequence.
    List(Arc<List>),
    /// Members with free keys and one type.
    Map(Arc<MapOf>),
    /// Members with known names.
    Struct(StructRef),
}

/// A sequence of values.
#[derive(Debug)]
pub struct List {
    /// The type of each item.
    pub items: Schema,
    /// How items are told apart.
    pub kind: ListKind,
}

/// `x-kubernetes-list-type`.
#[derive(Clone, Debug, PartialEq)]
pub enum ListKind {
    /// The list is one value.
    Atomic,
    /// An item is identified by its value.
    Set,
    /// An item is identified by these of its fields.
    Keyed(Vec<Str>),
}

/// A map with free keys.
#[derive(Debug)]
pub struct MapOf {
    /// The type of each member.
    pub values: Schema,
    /// Whether the map is one value to server-side apply.
    pub atomic: bool,
}

/// A [`Struct`], owned by a CRD's schema or shared from the built-in table, whose types may be recursive.
#[derive(Clone, Debug)]
pub enum StructRef {
    /// A type of the built-in table.
    Builtin(crate::builtin::TypeId),
    /// A part of a CRD's schema.
    Custom(Arc<Struct>),
}

impl Deref for StructRef {
    type Target = Struct;

    #[inline]
    fn deref(&self) -> &Struct {
        match self {
            Self::Builtin(id) => id.definition(),
            Self::Custom(definition) => definition,
        }
    }
}

/// A map whose members have known names.
#[derive(Debug, Default)]
pub struct Struct {
    /// The members as JSON has them, in byte order of their names like those of a `Map`.
    /// A resource's `apiVersion`, `kind` and `metadata` are among them.
    pub fields: Vec<Field>,
    /// Whether members without a field are kept, as `Shape::Any`.
    pub preserve_unknown: bool,
    /// Whether the struct is one value to server-side apply.
    pub atomic: bool,
    /// Whether this is a whole custom object, at the root or embedded.
    pub resource: bool,
}

impl Struct {
    /// The field that JSON calls `name`.
    pub fn field(&self, name: &str) -> Option<&Field> {
        // Comparing lengths in a scan beats ordering names, for any but a very large struct.
        if self.fields.len() <= 48 {
            return self.fields.iter().find(|field| is_same_name(&field.name, name));
        }
        self.fields.binary_search_by(|field| field.name.as_str().cmp(name)).ok().map(|index| &self.fields[index])
    }
}

/// One member of a [`Struct`].
#[derive(Debug)]
pub struct Field {
    /// The name in JSON.
    pub name: Str,
    /// The member's type.
    pub schema: Schema,
    /// When the member appears in JSON.
    pub presence: Presence,
    /// How strategic merge treats the member.
    pub patch: PatchStrategy,
}

/// When a field appears in JSON. For built-in types this follows from Go's pointers and `omitempty`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Whenever it is set, even to zero: a pointer with `omitempty`, and every field of a CRD.
    WhenSet,
    /// Unless it is zero or empty.
    UnlessZero,
    /// Always. Unset, it is its zero value, which is null for lists, maps and times.
    Always,
    /// Always. Unset, it is null: a pointer without `omitempty`.
    AlwaysOrNull,
}

/// `x-kubernetes-patch-strategy` and `x-kubernetes-patch-merge-key`.
#[derive(Clone, Copy, Debug, Default)]
pub struct PatchStrategy {
    /// Whether a list is merged rather than replaced.
    pub merge: bool,
    /// The field that identifies the items of a merged list of structs.
    pub merge_key: Option<&'static str>,
    /// Whether patches may carry `$retainKeys`.
    pub retain_keys: bool,
    /// Whether a struct is replaced rather than merged.
    pub replace: bool,
}

/// The schema of anything.
pub static ANY: Schema = Schema { shape: Shape::Any, nullable: true, default: None, constraints: None };

impl Schema {
    /// The struct that this describes, if it does.
    #[inline]
    pub fn as_struct(&self) -> Option<&Struct> {
        if let Shape::Struct(definition) = &self.shape { Some(definition) } else { None }
    }

    /// The schema of the member `name`, or nothing if such a member would be pruned.
    pub fn member(&self, name: &str) -> Option<&Schema> {
        match &self.shape {
            Shape::Struct(definition) => {
                definition.field(name).map(|field| &field.schema).or(definition.preserve_unknown.then_some(&ANY))
            }
            Shape::Map(map) => Some(&map.values),
            Shape::Any => Some(&ANY),
            _ => None,
        }
    }

    /// The schema of a list's items.
    pub fn items(&self) -> Option<&Schema> {
        match &self.shape {
            Shape::List(list) => Some(&list.items),
            Shape::Any => Some(&ANY),
            _ => None,
        }
    }
}
