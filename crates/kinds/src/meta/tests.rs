use skeg_core::field::Path;
use skeg_core::{Value, names};

use super::{Finalizers, Naming, validate_metadata};
use crate::testing::{assert_creates, assert_updates, created, edited, summary, yaml};

fn object() -> Value {
    yaml("{apiVersion: apps/v1, kind: ControllerRevision, data: {}}")
}

#[test]
fn mistakes_in_new_metadata_are_refused() {
    let owner = "{apiVersion: v1, kind: Pod, name: a, uid: b, controller: true}";
    assert_creates(
        &object(),
        &[
            ("metadata.name: A", "Invalid metadata.name"),
            ("metadata.generateName: a-", ""),
            ("metadata.generateName: A-b", "Invalid metadata.generateName"),
            ("metadata.labels: {a: b c}", "Invalid metadata.labels"),
            ("metadata.annotations: {Example.org/A: b c}", ""),
            ("metadata.annotations: {a b: c}", "Invalid metadata.annotations"),
            (&format!("metadata.annotations.a: {}", "b".repeat(256 << 10)), "TooLong metadata.annotations"),
            ("metadata.finalizers: [orphan, example.org/a, bare]", "Invalid metadata.finalizers[2]"),
            ("metadata.finalizers: [orphan, foregroundDeletion]", "Invalid metadata.finalizers"),
            (&format!("metadata.ownerReferences: [{owner}, {owner}]"), "Invalid metadata.ownerReferences"),
            (
                "metadata.ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]",
                "Invalid metadata.ownerReferences.uid",
            ),
            ("metadata.managedFields: [{operation: Patch}]", "Invalid metadata.managedFields[0].operation"),
        ],
    );
}

#[test]
fn some_kinds_check_a_changed_prefix_as_they_do_names() {
    let invalid = "Invalid metadata.generateName";
    for (kind, subresource, capital, dotted) in [
        ("ConfigMap", "", invalid, ""),
        ("Namespace", "", invalid, invalid),
        ("Namespace", "status", "", ""),
        ("ResourceQuota", "", "", ""),
    ] {
        assert_updates(
            &created(&yaml(&format!("{{apiVersion: v1, kind: {kind}}}"))),
            subresource,
            &[("metadata.generateName: Bad-", capital), ("metadata.generateName: a.b-", dotted)],
        );
    }
}

#[test]
fn an_object_that_is_going_away_takes_no_new_finalizer() {
    let old =
        edited(&created(&object()), "metadata.deletionTimestamp: '2019-01-01T00:00:00Z', metadata.finalizers: [a/b]");
    assert_updates(
        &old,
        "",
        &[
            ("metadata.finalizers: []", ""),
            ("metadata.finalizers: [a/c]", "Forbidden metadata.finalizers"),
            ("metadata.deletionTimestamp: null", "Invalid metadata.deletionTimestamp"),
        ],
    );
}

#[test]
fn a_bare_finalizer_of_a_custom_object_draws_one_warning() {
    let naming = Naming { name: names::dns_subdomain, namespaced: false, finalizers: Finalizers::Warned };
    let object = yaml("metadata: {name: a, finalizers: [bare]}");
    let found = [None, Some(&object)].map(|old| summary(&validate_metadata(&object, old, Path::Root, naming)));
    assert_eq!(found, ["Warning metadata.finalizers", ""]);
}
