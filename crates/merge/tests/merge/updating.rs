use skeg_core::{Value, value};
use skeg_merge::same_but_for_times;

use crate::subject::Subject;

fn entry(manager: &str, fields: Value) -> Value {
    value!({"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": fields, "manager": manager, "operation": "Apply"})
}

fn applied_config_map() -> Subject {
    let mut subject = Subject::config_map();
    subject.apply("one", value!({"data": {"a": "1"}}));
    subject
}

#[test]
fn a_creator_owns_all_but_identity_and_the_structs_that_are_always_there() {
    let mut subject = Subject::builtin("v1", "Service");
    let metadata = value!({"namespace": "n", "uid": "u", "generation": 1, "finalizers": ["<f>"]});
    subject.update("one", value!({"metadata": metadata, "spec": {"ports": [{"port": 80}], "selector": {"a": "b"}}}));
    let expected = value!([{
        "apiVersion": "v1", "fieldsType": "FieldsV1", "manager": "one", "operation": "Update", "time": "1970-01-01T00:00:00Z",
        "fieldsV1": {
            "f:metadata": {"f:finalizers": {".": {}, r#"v:"\u003cf\u003e""#: {}}},
            "f:spec": {
                "f:ports": {".": {}, r#"k:{"port":80,"protocol":"TCP"}"#: {".": {}, "f:port": {}, "f:targetPort": {}}},
                "f:selector": {},
            },
        },
    }]);
    assert_eq!(*subject.at("metadata.managedFields"), expected);
}

#[test]
fn embedded_json_is_one_field() {
    let mut subject = Subject::builtin("apps/v1", "ControllerRevision");
    subject.update("", value!({"data": {"a": {"b": 1}}, "revision": 1}));
    assert_eq!(subject.owners(), ["unknown: data revision"]);
}

#[test]
fn an_update_takes_what_it_changes_and_frees_what_it_removes() {
    let mut subject = Subject::config_map();
    subject.apply("one", value!({"data": {"a": "1", "b": "1", "c": "1"}}));
    subject.update("two", value!({"data": {"a": "2", "b": null, "c": "1"}}));
    subject.update("two", value!({"data": {"d": "2"}}));
    assert_eq!(subject.owners(), ["one: data.c", "two: data.a data.d"]);
    subject.update("three", value!({"data": null}));
    assert_eq!(*subject.at("metadata.managedFields"), Value::Null);
}

#[test]
fn reset_fields_are_neither_owned_nor_taken() {
    let mut subject = Subject::builtin("apps/v1", "Deployment");
    subject.apply("one", value!({"spec": {"replicas": 1}}));
    (subject.subresource, subject.reset_fields) = ("status", &["spec"]);
    subject.update("two", value!({"spec": {"replicas": 2}, "status": {"replicas": 2}}));
    subject.apply("one", value!({"spec": {"replicas": 3}, "status": {"readyReplicas": 1}}));
    assert_eq!(subject.owners(), ["one: spec.replicas", "one: status.readyReplicas", "two: status.replicas"]);
    assert_eq!(subject.entries()[1]["subresource"], "status");
}

#[test]
fn omitted_or_garbled_entries_leave_the_stored_ones() {
    let with = |member, value: Value| {
        let mut entry = entry("other", value!({"f:data": {}}));
        entry.set(member, value);
        value!([entry])
    };
    for sent in [
        value!(null),
        value!([{}, {}]),
        with("operation", value!("Guess")),
        with("apiVersion", value!(null)),
        with("fieldsType", value!("FieldsV2")),
        with("fieldsV1", value!({"data": {}})),
        with("fieldsV1", value!({"k:[]": {}})),
        with("fieldsV1", value!({"f:data": 1})),
    ] {
        let mut subject = applied_config_map();
        subject.update("two", value!({"metadata": {"managedFields": sent}}));
        assert_eq!(subject.owners(), ["one: data.a"], "{sent}");
    }
}

#[test]
fn rewritten_entries_are_made_canonical() {
    let mut subject = applied_config_map();
    let loose = value!({".": {}, "f:a": {".": {}}, "f:b": {r#"k:{ "z":1, "a":"\u0041" }"#: {}}, "x:later": {}});
    let sent = [entry("new", value!({"f:first": {}})), entry("new", loose), entry("empty", value!({}))];
    subject.update("tool", value!({"metadata": {"managedFields": sent}}));
    assert_eq!(subject.entries(), [entry("new", value!({"f:a": {}, "f:b": {r#"k:{"a":"A","z":1}"#: {}}}))]);
}

#[test]
fn one_empty_entry_stops_tracking_until_the_next_apply() {
    let mut subject = applied_config_map();
    subject.update("two", value!({"metadata": {"managedFields": [{}]}}));
    subject.update("two", value!({"data": {"b": "2"}}));
    assert!(subject.entries().is_empty());
    subject.apply("one", value!({"data": {"c": "3"}}));
    assert_eq!(subject.owners(), ["one: data.c", "before-first-apply: data data.a data.b"]);
}

#[test]
fn a_subresource_cannot_rewrite_entries() {
    let mut subject = applied_config_map();
    subject.subresource = "status";
    subject.update("two", value!({"metadata": {"managedFields": [{}]}}));
    assert_eq!(subject.owners(), ["one: data.a"]);
}

#[test]
fn a_custom_object_that_its_schema_cannot_divide_is_not_tracked() {
    let mut subject = Subject::custom(value!({"size": {"type": "integer"}}));
    subject.update("one", value!({"spec": {"size": 1}}));
    subject.update("one", value!({"spec": {"size": "large"}}));
    assert!(subject.entries().is_empty());
    assert!(subject.refusal("one", value!({})).message.starts_with("failed to create typed live object"));
}

#[test]
fn the_oldest_updaters_beyond_ten_become_one() {
    let mut subject = applied_config_map();
    for name in "lkjihgfedcba".chars() {
        subject.update(&name.to_string(), value!({"data": {format!("k{name}"): ""}}));
    }
    assert_eq!(subject.managers(), ["one", "ancient-changes", "i", "h", "g", "f", "e", "d", "c", "b", "a"]);
    assert_eq!(subject.owners()[1], "ancient-changes: data.kj data.kk data.kl");
    assert_eq!(subject.entries()[1]["time"], "1970-01-01T00:00:03Z");
}

#[test]
fn only_the_times_of_entries_may_differ_between_the_same_objects() {
    let object = |data, manager, time| value!({"data": data, "metadata": {"managedFields": [{"manager": manager, "time": time}]}});
    let old = object("1", "one", "then");
    assert!(same_but_for_times(&old, &object("1", "one", "now")));
    for new in [object("2", "one", "then"), object("1", "two", "then"), value!({"data": "1", "metadata": {}})] {
        assert!(!same_but_for_times(&old, &new), "{new}");
    }
}
