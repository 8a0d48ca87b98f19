//! The table of built-in types and resources.

use crate::Struct;

/// A type in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u16);

impl TypeId {
    /// The type's fields.
    pub fn definition(self) -> &'static Struct {
        static EMPTY: Struct = Struct { fields: Vec::new(), preserve_unknown: false, atomic: false, resource: false };
        &EMPTY
    }
}
