//! The kinds of the core group that are about neither pods, services nor storage.

pub(crate) mod config;
pub(crate) mod limit_range;
pub(crate) mod namespace;
pub(crate) mod node;
pub(crate) mod quota;
pub(crate) mod service_account;
#[cfg(test)]
mod tests;
