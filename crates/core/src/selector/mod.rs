//! The two ways to narrow a list or a watch.

mod fields;
mod labels;

pub use fields::{FieldSelector, FieldTerm};
pub use labels::LabelSelector;

/// A selector that cannot be understood.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SelectorError(String);
