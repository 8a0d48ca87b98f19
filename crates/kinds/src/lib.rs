//! What each kind adds to its schema: defaults, validation, update rules and table columns. No I/O.

mod resource;

pub use resource::{Column, Policy, Resource, Rules, ScalePaths, Selectable, StoredAs, Write};
