//! CustomResourceDefinition: the kind that defines other kinds.

mod approval;
mod conversion;
mod defaults;
mod definition;
mod keywords;
mod list_types;
mod schema;
mod structural;
#[cfg(test)]
pub(crate) mod tests;
mod versions;

pub(crate) use approval::Approval;
pub(crate) use conversion::has_unusable_ca_bundle;
pub(crate) use definition::{RULES, kind_name};
