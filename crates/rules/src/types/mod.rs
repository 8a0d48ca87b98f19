//! The types of expressions.

pub(crate) mod escape;
pub(crate) mod schema;

use std::fmt;
use std::sync::Arc;

use skeg_core::Str;
use skeg_schema::StructRef;

/// The type of a variable or an expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Any type: checking waits for the value.
    Dyn,
    /// `null`.
    Null,
    /// `bool`.
    Bool,
    /// `int`.
    Int,
    /// `uint`.
    Uint,
    /// `double`.
    Double,
    /// `string`.
    String,
    /// `bytes`.
    Bytes,
    /// `google.protobuf.Duration`.
    Duration,
    /// `google.protobuf.Timestamp`.
    Timestamp,
    /// A list of this type.
    List(Arc<Type>),
    /// A map with these keys and values.
    Map(Arc<[Type; 2]>),
    /// This type, or nothing.
    Optional(Arc<Type>),
    /// The type of a value that names this type.
    Meta(Arc<Type>),
    /// Named members.
    Object(Arc<Object>),
    /// A type that only its library looks into.
    Opaque(&'static str),
    /// A declared type with the greatest size of its values, for estimating costs. No expression has such a type.
    Bounded(Arc<Type>, u64),
    /// A type that checking has yet to work out.
    Parameter(usize),
    /// The type of a part that has been reported as wrong.
    Error,
}

/// A type with named members. Two are the same if their names are.
#[derive(Debug)]
pub struct Object {
    name: String,
    members: Members,
}

#[derive(Debug)]
enum Members {
    Listed(Vec<(Str, Type)>),
    /// Looked up on demand, since a schema may be huge or recursive.
    Described(StructRef),
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Object {
    /// The declared type of the member that an expression calls `field`.
    pub(crate) fn member(&self, field: &str) -> Option<Type> {
        match &self.members {
            Members::Listed(members) => members.iter().find(|(name, _)| name == field).map(|(_, ty)| ty.clone()),
            Members::Described(definition) => {
                let member = schema::visible_member(definition, &escape::unescape(field)?)?;
                schema::declare(member, format!("{}.{field}", self.name))
            }
        }
    }
}

impl Type {
    /// What `quantity(text)` gives.
    pub const QUANTITY: Self = Self::Opaque(crate::library::quantity::NAME);
    /// The type of admission's `authorizer`.
    pub const AUTHORIZER: Self = Self::Opaque(crate::library::authorizer::AUTHORIZER);
    /// The type of admission's `authorizer.requestResource`.
    pub const RESOURCE_CHECK: Self = Self::Opaque(crate::library::authorizer::RESOURCE_CHECK);

    /// A list of `items`.
    pub fn list(items: Self) -> Self {
        Self::List(Arc::new(items))
    }

    /// A map from `keys` to `values`.
    pub fn map(keys: Self, values: Self) -> Self {
        Self::Map(Arc::new([keys, values]))
    }

    /// An optional `value`.
    pub(crate) fn optional(value: Self) -> Self {
        Self::Optional(Arc::new(value))
    }

    /// An object with these members.
    pub fn object<N: Into<Str>>(name: &str, members: impl IntoIterator<Item = (N, Self)>) -> Self {
        let members = Members::Listed(members.into_iter().map(|(name, ty)| (name.into(), ty)).collect());
        Self::Object(Arc::new(Object { name: name.into(), members }))
    }

    /// This type, for values of at most `size` characters, bytes, items or members.
    pub fn at_most(self, size: u64) -> Self {
        Self::Bounded(Arc::new(self), size)
    }

    /// The types that this one is built from.
    pub(crate) fn parts(&self) -> &[Self] {
        match self {
            Self::List(part) | Self::Optional(part) | Self::Meta(part) | Self::Bounded(part, _) => {
                std::slice::from_ref(part)
            }
            Self::Map(parts) => &**parts,
            _ => &[],
        }
    }

    /// This type with `change` applied to its parts.
    pub(crate) fn with_parts(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::List(items) => Self::list(change(items)),
            Self::Map(parts) => Self::map(change(&parts[0]), change(&parts[1])),
            Self::Optional(value) => Self::optional(change(value)),
            Self::Meta(named) => Self::Meta(Arc::new(change(named))),
            other => other.clone(),
        }
    }

    /// This type without any bounds.
    pub(crate) fn unbounded(&self) -> Self {
        if let Self::Bounded(inner, _) = self { inner.unbounded() } else { self.with_parts(Self::unbounded) }
    }

    /// The name that values of this type have at run time.
    pub(crate) fn runtime_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Duration => "google.protobuf.Duration",
            Self::Timestamp => "google.protobuf.Timestamp",
            Self::List(_) => "list",
            Self::Map(_) | Self::Object(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Meta(_) => "type",
            Self::Opaque(name) => name,
            Self::Bounded(inner, _) => inner.runtime_name(),
            Self::Dyn | Self::Parameter(_) | Self::Error => "dyn",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Duration => f.write_str("duration"),
            Self::Timestamp => f.write_str("timestamp"),
            Self::Error => f.write_str("!error!"),
            Self::Object(object) => f.write_str(&object.name),
            Self::Bounded(inner, _) => inner.fmt(f),
            Self::Map(parts) => write!(f, "map({}, {})", parts[0], parts[1]),
            Self::List(part) | Self::Optional(part) | Self::Meta(part) => write!(f, "{}({part})", self.runtime_name()),
            _ => f.write_str(self.runtime_name()),
        }
    }
}
