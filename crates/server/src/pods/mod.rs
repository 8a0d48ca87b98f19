//! The actions on a Pod that are no edit of it.

mod binding;
mod eviction;

pub(crate) use binding::bind;
pub(crate) use eviction::evict;
