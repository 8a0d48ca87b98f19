//! The table of built-in types and resources.

mod wire;

pub use wire::{Repetition, WireField, WireType};

use crate::{ApiResource, Schema, Struct};

/// A type in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u16);

impl TypeId {
    /// The type's place in the table.
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Such as `core.v1.PodSpec`.
    pub fn name(self) -> &'static str {
        ""
    }

    /// The type's fields.
    pub fn definition(self) -> &'static Struct {
        static EMPTY: Struct = Struct { fields: Vec::new(), preserve_unknown: false, atomic: false, resource: false };
        &EMPTY
    }

    /// The type's protobuf fields, by rising number. `apiVersion` and `kind` travel in the envelope instead.
    pub fn wire(self) -> &'static [WireField] {
        &[]
    }
}

/// The type with a name such as `core.v1.PodSpec`.
pub fn named(_name: &str) -> Option<TypeId> {
    None
}

/// The schema of a kind.
pub fn kind(_api_version: &str, _kind: &str) -> Option<Schema> {
    None
}

/// The resources that are served, in the order of discovery.
pub fn resources() -> &'static [ApiResource] {
    &[]
}
