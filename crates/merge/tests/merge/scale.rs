use skeg_core::{Value, value};
use skeg_merge::{restore_scale_owners, scale_owners};

use crate::subject::Subject;

const REPLICAS: &str = "spec.size";

/// An object whose size `one` has applied, and its Scale.
fn scalable() -> (Subject, Subject) {
    let mut parent = Subject::custom(value!({"size": {"type": "integer"}, "other": {"type": "integer"}}));
    parent.apply("one", value!({"spec": {"size": 1, "other": 1}}));
    parent.apply("two", value!({"spec": {"other": 1}}));
    let mut scale = Subject::builtin("autoscaling/v1", "Scale");
    let owners = scale_owners(parent.live.as_ref().unwrap_or_default(), REPLICAS);
    scale.live = Some(
        scale
            .whole(value!({"metadata": {"managedFields": owners}, "spec": {"replicas": 1}, "status": {"replicas": 0}})),
    );
    scale.subresource = "scale";
    (parent, scale)
}

fn restore(parent: &mut Subject, scale: &Subject) {
    restore_scale_owners(parent.live.get_or_insert_default(), scale.live.as_ref().unwrap_or_default(), REPLICAS);
}

#[test]
fn a_scale_shows_only_the_owners_of_the_replica_count() {
    let (_, mut scale) = scalable();
    assert_eq!(scale.owners(), ["one: spec.replicas"]);
    assert_eq!(scale.refusal("scaler", value!({"spec": {"replicas": 2}})).code, 409);
    assert_eq!(scale_owners(&value!({}), REPLICAS), Value::Null);
}

#[test]
fn scaling_takes_the_replica_count_in_the_parents_version() {
    let (mut parent, mut scale) = scalable();
    scale.update("scaler", value!({"spec": {"replicas": 2}}));
    restore(&mut parent, &scale);
    assert_eq!(parent.owners(), ["two: spec.other", "one: spec.other", "scaler: spec.size"]);
    let expected = value!({
        "apiVersion": "example.com/v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:size": {}}},
        "manager": "scaler", "operation": "Update", "subresource": "scale",
    });
    assert_eq!(parent.entries()[2], expected);
}

#[test]
fn a_scaler_that_changes_version_keeps_one_entry() {
    let (mut parent, mut scale) = scalable();
    scale.update("scaler", value!({"spec": {"replicas": 2}}));
    restore(&mut parent, &scale);
    parent.live.get_or_insert_default().set("apiVersion", "example.com/v2");
    restore(&mut parent, &scale);
    assert_eq!(parent.managers(), ["two", "one", "scaler"]);
    assert_eq!(parent.entries()[2].api_version(), "example.com/v2");
}

#[test]
fn scaling_to_the_same_count_changes_no_owner() {
    let (mut parent, mut scale) = scalable();
    let before = parent.live.clone();
    scale.update("scaler", value!({"spec": {"replicas": 1}}));
    restore(&mut parent, &scale);
    assert_eq!(parent.live, before);
}
