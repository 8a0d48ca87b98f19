//! `x-kubernetes-validations`: checking a CRD's rules, and holding its objects to them.

mod definition;
mod field_path;
mod objects;
mod rule;
mod site;

pub use definition::check_rules;
pub use objects::{Validator, check_default};
