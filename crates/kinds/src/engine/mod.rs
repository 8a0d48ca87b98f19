//! The form in which built-in kinds are declared, and what runs those declarations.

mod checks;
mod column;
mod converted;
mod cursor;
mod kind;
mod plan;
mod rule;
mod seen;
mod selector;
mod strategy;
#[cfg(test)]
mod tests;

pub(crate) use column::{Column, NONE, UNSET, class_name, duration, joined};
pub use column::{UNSHOWN, age};
pub(crate) use converted::{conformed, schema_of};
pub(crate) use cursor::{Cursor, Walk};
pub(crate) use kind::{Declarations, Kind, Subresource};
pub(crate) use rule::{Empty, Rule, Type, types};
pub(crate) use seen::Seen;
pub(crate) use selector::Selector;
pub(crate) use strategy::{reset, resource};
