//! The status of a CRD: which of its names are free, and whether it is served.

use std::collections::HashSet;

use skeg_core::time::{self, Timestamp};
use skeg_core::{Value, map};

use crate::apiextensions::{Approval, has_unusable_ca_bundle};

/// Keeps a CRD that is being deleted until its objects are gone.
pub const CLEANUP_FINALIZER: &str = "customresourcecleanup.apiextensions.k8s.io";

/// A CRD's names, the reason given when one is taken, and the fields whose names it must differ from.
const NAMES: [(&str, &str, &[&str]); 5] = [
    ("plural", "PluralConflict", RESOURCE_NAMES),
    ("singular", "SingularConflict", RESOURCE_NAMES),
    ("shortNames", "ShortNamesConflict", RESOURCE_NAMES),
    ("kind", "KindConflict", KIND_NAMES),
    ("listKind", "ListKindConflict", KIND_NAMES),
];
const RESOURCE_NAMES: &[&str] = &["plural", "singular", "shortNames"];
const KIND_NAMES: &[&str] = &["kind", "listKind"];

/// The status that `crd` should have, given the names that the other CRDs of its group hold.
///
/// A CRD stays established once it is, under the last names that were free. A settled status settles to itself.
pub fn settle_status(crd: &Value, others_in_group: &[&Value], now: Timestamp) -> Value {
    let mut status = crd["status"].clone();
    let conflict = accept_names(&mut status, crd, others_in_group);
    let mut set = |kind, holds, reason, message: &str| set_condition(&mut status, kind, holds, reason, message, now);
    match &conflict {
        Some((reason, message)) => set("NamesAccepted", false, reason, message),
        None => set("NamesAccepted", true, "NoConflicts", "no conflicts found"),
    }
    if !is_established(crd) {
        let (reason, message) = match conflict {
            Some(_) => ("NotAccepted", "not all names are accepted"),
            None if has_unusable_ca_bundle(crd) => ("InvalidCABundle", "The conversion webhook CABundle is invalid"),
            None => ("InitialNamesAccepted", "the initial names have been accepted"),
        };
        set("Established", reason == "InitialNamesAccepted", reason, message);
    }
    if awaits_cleanup(crd) {
        set("Terminating", true, "InstanceDeletionInProgress", "CustomResource deletion is in progress");
    }
    let policy = "KubernetesAPIApprovalPolicyConformant";
    match Approval::of(crd) {
        Approval::Granted(url) => set(policy, true, "ApprovedAnnotation", &format!("approved in {url}")),
        Approval::Waived(text) => set(policy, false, "UnapprovedAnnotation", &format!("not approved: {text:?}")),
        Approval::Needless | Approval::Missing | Approval::Malformed => {}
    }
    status
}

/// Accepts each wanted name that is free. Returns the reason and the message of the last conflict.
fn accept_names(status: &mut Value, crd: &Value, others: &[&Value]) -> Option<(&'static str, String)> {
    let (wanted, held) = (crd.at("spec.names"), crd.at("status.acceptedNames"));
    let mut conflict = None;
    for (field, reason, rivals) in NAMES {
        let holders = others.iter().copied().chain([crd]).map(|crd| crd.at("status.acceptedNames"));
        let mut taken: HashSet<_> =
            holders.flat_map(|names| rivals.iter().flat_map(|rival| texts(&names[rival]))).collect();
        texts(&held[field]).for_each(|own| _ = taken.remove(own));
        let clashes = texts(&wanted[field]).filter(|name| taken.contains(name));
        match &clashes.map(|name| format!("{name:?} is already in use")).collect::<Vec<_>>()[..] {
            [] => status.make_at("acceptedNames").set(field, &wanted[field]),
            [one] => conflict = Some((reason, one.clone())),
            many => conflict = Some((reason, format!("[{}]", many.join(", ")))),
        }
    }
    status.set("acceptedNames.categories", &wanted["categories"]);
    conflict
}

/// One name, or each of a list.
fn texts(names: &Value) -> impl Iterator<Item = &str> {
    names.as_str().into_iter().chain(names.items().iter().map(Value::text))
}

/// Whether the CRD is being deleted and may still have objects.
pub fn awaits_cleanup(crd: &Value) -> bool {
    crd.is_terminating() && crd.finalizers().iter().any(|finalizer| finalizer == CLEANUP_FINALIZER)
}

/// Whether the CRD's resource is served.
pub fn is_established(crd: &Value) -> bool {
    let mut conditions = crd.at("status.conditions").items().iter();
    conditions.any(|condition| condition["type"] == "Established" && condition["status"] == "True")
}

/// Sets a condition in a CRD's status. Its time moves only when it flips.
pub(crate) fn set_condition(status: &mut Value, kind: &str, holds: bool, reason: &str, message: &str, now: Timestamp) {
    let state = if holds { "True" } else { "False" };
    let conditions = status.make_at("conditions").make_list();
    let index = conditions.iter().position(|condition| condition["type"] == kind).unwrap_or_else(|| {
        conditions.push(map! { "type": kind });
        conditions.len() - 1
    });
    let condition = &mut conditions[index];
    if condition["status"] != state {
        condition.set("lastTransitionTime", time::format(now));
    }
    condition.make_map().extend([("status", state), ("reason", reason), ("message", message)]);
}
