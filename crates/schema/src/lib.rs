//! What objects may look like: one model for built-in kinds and CRDs, and the walks of a value with its schema.

pub mod builtin;
pub mod openapi;

mod conform;
mod constraints;
mod defaults;
mod import;
mod model;
mod pattern;
mod resource;
mod validate;
mod walk;

pub use conform::{Mismatch, conform, conform_applied};
pub use constraints::{Bound, CelRule, Constraints, Junctors, Range};
pub use defaults::apply_defaults;
pub use import::{from_openapi, from_openapi_part};
pub use model::{ANY, Field, List, ListKind, MapOf, PatchStrategy, Presence, Schema, Shape, Struct, StructRef};
pub use pattern::{Pattern, PatternError};
pub use resource::{ApiResource, Subresource};
pub use validate::{has_format, is_known_format, parse_duration, repeated_items, validate};
pub use walk::{Predecessors, unchanged, walk_containers};
