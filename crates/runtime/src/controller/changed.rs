//! Predicates for [`ControllerBuilder::when`](crate::ControllerBuilder::when), on an object's old and new state.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use skeg_core::Str;

use crate::Cached;

/// The spec has changed. For a kind without generations, such as `ConfigMap`, every update counts.
pub fn generation(old: &Cached, new: &Cached) -> bool {
    old.generation() != new.generation() || new.generation() == 0
}

/// The labels have changed.
pub fn labels(old: &Cached, new: &Cached) -> bool {
    #[derive(Deserialize, PartialEq)]
    struct Metadata {
        labels: Option<BTreeMap<Str, Str>>,
    }
    differ::<Metadata>(old, new)
}

/// The annotations have changed.
pub fn annotations(old: &Cached, new: &Cached) -> bool {
    #[derive(Deserialize, PartialEq)]
    struct Metadata {
        annotations: Option<BTreeMap<Str, Str>>,
    }
    differ::<Metadata>(old, new)
}

/// What no predicate may hold back, or a deletion could stall.
pub(super) fn lifecycle(old: &Cached, new: &Cached) -> bool {
    #[derive(Deserialize, PartialEq)]
    struct Metadata {
        finalizers: Option<Vec<Str>>,
    }
    old.is_terminating() != new.is_terminating() || differ::<Metadata>(old, new)
}

fn differ<M: DeserializeOwned + PartialEq>(old: &Cached, new: &Cached) -> bool {
    old.metadata_as::<M>().ok() != new.metadata_as().ok()
}
