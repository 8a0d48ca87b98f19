//! What the objects of all kinds share: metadata, label selectors and conditions.

mod object;

pub(crate) mod condition;
pub(crate) mod selector;

pub(crate) use object::check_metadata;
pub use object::{Finalizers, Naming, validate_metadata};
