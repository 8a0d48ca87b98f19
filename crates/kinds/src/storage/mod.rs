//! Persistent volumes, the claims to them, and the kinds of `storage.k8s.io`.

pub(crate) mod claim;
pub(crate) mod class;
pub(crate) mod csi;
#[cfg(test)]
mod tests;
pub(crate) mod volume;

use skeg_core::Value;

use crate::engine::{Cursor, joined};

/// Named a class before there was a field for it.
const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";
const VOLUME_MODES: &[&str] = &["Block", "Filesystem"];

fn check_access_modes(modes: &Cursor<'_>) {
    const SHARED: [&str; 3] = ["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce"];
    const SINGLE_POD: &str = "ReadWriteOncePod";
    modes.items().for_each(|mode| mode.named("").one_of(&[SHARED[0], SHARED[1], SHARED[2], SINGLE_POD]));
    if modes.items().any(|mode| mode.is(SINGLE_POD)) && modes.items().any(|mode| mode.is_any(&SHARED)) {
        modes.forbidden("may not use ReadWriteOncePod with other access modes");
    }
}

fn check_not_negative(amount: &Cursor<'_>) {
    if amount.quantity().sign() < 0 {
        amount.invalid_as(amount.quantity().to_i64(), "must be a valid resource quantity");
    }
}

fn check_positive(amount: &Cursor<'_>) {
    amount.ensure(amount.quantity().sign() > 0, "must be greater than zero");
}

fn warn_of_class_annotation(annotations: &Cursor<'_>) {
    if annotations.value().get(CLASS_ANNOTATION).is_some() {
        annotations.member(CLASS_ANNOTATION).warn("deprecated since v1.8; use \"storageClassName\" attribute instead");
    }
}

fn shown_access_modes(modes: &Value) -> Value {
    let names =
        [("ReadWriteOnce", "RWO"), ("ReadOnlyMany", "ROX"), ("ReadWriteMany", "RWX"), ("ReadWriteOncePod", "RWOP")];
    let present = names.iter().filter(|(name, _)| modes.items().iter().any(|mode| mode == name));
    joined(present.map(|(_, short)| short)).into()
}

fn shown_phase(object: &Cursor<'_>) -> Value {
    if object.value().is_terminating() { "Terminating".into() } else { object.at("status.phase").clone() }
}

fn shown_class(object: &Cursor<'_>) -> Value {
    object.value().annotation(CLASS_ANNOTATION).unwrap_or(object.at("spec.storageClassName").text()).into()
}
