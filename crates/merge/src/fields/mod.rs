//! Sets of fields: how a value divides into them, and which of them differ between two values.

mod changes;
mod division;
mod set;
pub(crate) mod step;

pub(crate) use changes::{Changes, stated_fields};
pub(crate) use division::{Division, Member};
pub(crate) use set::{FieldSet, Node};
