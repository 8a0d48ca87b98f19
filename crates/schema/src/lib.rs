//! What objects may look like: one model for built-in kinds and CRDs, and the walks of a value with its schema.

pub mod builtin;

mod constraints;
mod model;
mod resource;

pub use constraints::{CelRule, Constraints};
pub use model::{ANY, Field, List, ListKind, MapOf, PatchStrategy, Presence, Schema, Shape, Struct, StructRef};
pub use resource::{ApiResource, Subresource};
