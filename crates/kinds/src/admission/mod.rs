//! The kinds of `admissionregistration.k8s.io`, which configure admission.

pub(crate) mod expression;

pub(crate) mod matching;
pub(crate) mod policy;
#[cfg(test)]
mod tests;
pub(crate) mod webhook;

use crate::Finalizers;
use crate::engine::{Column, Kind};

const FAILURE_POLICIES: &[&str] = &["Fail", "Ignore"];

const fn kind(name: &'static str, generation: &'static [&'static str], columns: &'static [Column]) -> Kind {
    Kind {
        finalizers: Finalizers::Any,
        update_needs_version: true,
        generation,
        columns,
        ..Kind::new("admissionregistration.k8s.io/v1", name)
    }
}
