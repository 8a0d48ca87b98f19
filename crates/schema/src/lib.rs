//! What objects may look like: one model for built-in kinds and CRDs, and the walks of a value with its schema.

pub mod builtin;

mod conform;
mod constraints;
mod import;
mod model;
mod pattern;
mod resource;

pub use conform::{Mismatch, conform};
pub use constraints::{Bound, CelRule, Constraints, Junctors, Range};
pub use import::{from_openapi, from_openapi_part};
pub use model::{ANY, Field, List, ListKind, MapOf, PatchStrategy, Presence, Schema, Shape, Struct, StructRef};
pub use pattern::{Pattern, PatternError};
pub use resource::{ApiResource, Subresource};
