//! What the objects of all kinds share: metadata, label selectors and conditions.

mod object;
#[cfg(test)]
mod tests;

pub(crate) mod condition;
pub(crate) mod selector;

pub(crate) use object::{
    Finalizers, Naming, check_finalizer_domain, check_metadata, check_template_metadata, recheck_prefix,
    validate_metadata,
};
