//! The kinds of `networking.k8s.io`.

pub(crate) mod allocation;
pub(crate) mod ingress;
pub(crate) mod policy;
#[cfg(test)]
mod tests;
