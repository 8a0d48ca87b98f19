//! What the objects of all kinds share: metadata, label selectors and conditions.

mod object;
#[cfg(test)]
mod tests;

pub(crate) mod condition;
pub(crate) mod selector;

pub(crate) use object::{
    Finalizers, Naming, PREFIX_ON_UPDATE, check_finalizer_domain, check_metadata, check_template_metadata,
    validate_metadata,
};
