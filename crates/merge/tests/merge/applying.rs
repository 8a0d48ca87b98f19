use skeg_core::{Value, value};

use crate::subject::{Subject, spec_schema};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn keyed(keys: &[&str]) -> Value {
    let properties =
        value!({"name": {"type": "string"}, "zone": {"type": "string", "default": "z"}, "size": {"type": "integer"}});
    value!({"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys, "items": {"type": "object", "properties": properties}})
}

fn named(letters: &str) -> Value {
    value!({"spec": {"items": letters.chars().map(|name| value!({"name": name})).collect::<Vec<_>>()}})
}

#[test]
fn an_applier_owns_items_and_entries_but_not_the_fields_that_hold_them() {
    let mut subject = Subject::custom(
        value!({"items": keyed(&["zone", "name"]), "free": {"x-kubernetes-preserve-unknown-fields": true}}),
    );
    subject.apply("one", value!({"spec": {"items": [{"name": "a"}], "free": {"list": [1], "map": {"b": null}}}}));
    let expected =
        "one: spec.free.list spec.free.map spec.free.map.b spec.items.{name:a,zone:z} spec.items.{name:a,zone:z}.name";
    assert_eq!(subject.owners(), [expected]);
}

#[test]
fn a_conflict_names_every_manager_and_field_until_forced() {
    let mut subject = Subject::builtin("v1", "Service");
    subject.update("beta", value!({"spec": {"ports": [{"port": 80, "name": "a"}], "type": "A"}}));
    subject.subresource = "status";
    subject.apply("alpha", value!({"spec": {"externalName": "a"}}));
    subject.subresource = "";
    let single = subject.refusal("late", value!({"spec": {"externalName": "b"}}));
    assert_eq!(
        single.message,
        r#"Apply failed with 1 conflict: conflict with "alpha" with subresource "status": .spec.externalName"#
    );

    let wanted = value!({"spec": {"externalName": "b", "ports": [{"port": 80, "name": "b"}], "type": "B"}});
    let status = subject.refusal("late", wanted.clone());
    let lines = [
        r#"Apply failed with 3 conflicts: conflicts with "alpha" with subresource "status":"#,
        "- .spec.externalName",
        r#"conflicts with "beta" using v1:"#,
        "- .spec.type",
        r#"- .spec.ports[port=80,protocol="TCP"].name"#,
    ];
    assert_eq!((status.code, &status.message), (409, &lines.join("\n")));
    let cause =
        value!({"field": ".spec.type", "message": "conflict with \"beta\" using v1", "reason": "FieldManagerConflict"});
    assert_eq!(status.to_value().at("details.causes").items()[1], cause);

    subject.force("late", wanted);
    assert_eq!(subject.managers(), ["late", "beta"]);
}

#[test]
fn a_shared_field_stays_until_its_last_owner_drops_it() {
    let mut subject = Subject::config_map();
    subject.apply("one", value!({"data": {"a": "1", "b": "1"}}));
    subject.apply("two", value!({"data": {"a": "1"}}));
    assert_eq!(subject.refusal("one", value!({"data": {"a": "2"}})).code, 409);
    subject.apply("one", value!({}));
    assert_eq!(*subject.at("data"), value!({"a": "1"}));
    subject.apply("two", value!({}));
    assert_eq!(subject.live, Some(subject.whole(value!({}))));
}

#[test]
fn a_dropped_item_goes_with_what_updates_added_but_stays_for_an_applier() {
    let mut subject = Subject::custom(value!({"items": keyed(&["name"])}));
    subject.apply("one", named("abc"));
    subject.update("two", value!({"spec": {"items": [{"name": "a"}, {"name": "b", "size": 1}, {"name": "c"}]}}));
    subject.apply("three", named("c"));
    subject.apply("one", named("a"));
    assert_eq!(*subject.at("spec"), named("ac")["spec"]);
    assert_eq!(subject.managers(), ["three", "one"]);
}

#[test]
fn null_and_empty_containers_clear_nothing_of_others() {
    for data in [value!(null), value!({})] {
        let mut subject = Subject::config_map();
        subject.apply("one", value!({"data": {"a": "1"}}));
        subject.apply("two", value!({"data": {"b": "2"}}));
        subject.apply("two", value!({"data": data}));
        assert_eq!(*subject.at("data"), value!({"a": "1"}));
        assert_eq!(subject.owners(), ["one: data.a", "two: data"]);
    }
}

#[test]
fn a_container_becomes_null_only_by_losing_its_content() {
    let mut subject = Subject::custom(
        value!({"map": {"type": "object", "nullable": true, "additionalProperties": {"type": "string"}}}),
    );
    subject.update("creator", value!({"spec": {"map": {}}}));
    subject.apply("one", value!({"spec": {"map": {"a": "1"}}}));
    let mut emptied = subject.clone();
    emptied.live.as_mut().unwrap().remove("spec.map.a");
    for (mut subject, expected) in [(subject, value!(null)), (emptied, value!({}))] {
        subject.apply("one", value!({}));
        assert_eq!(*subject.at("spec"), value!({"map": expected}));
    }
}

#[test]
fn a_struct_of_empty_lists_is_neither_owned_nor_removed() {
    let mut subject = Subject::custom(value!({"items": keyed(&["name"])}));
    subject.apply("one", value!({"spec": {}}));
    subject.apply("one", named(""));
    assert_eq!(subject.live, Some(subject.whole(named(""))));
}

#[test]
fn the_applied_order_wins_and_other_items_keep_their_place() {
    let mut subject = Subject::custom(value!({"items": keyed(&["name"])}));
    for (manager, applied, expected) in [
        ("one", "abc", "abc"),
        ("two", "xy", "abcxy"),
        ("one", "cab", "cxyab"),
        ("one", "ncab", "ncxyab"),
        ("two", "yax", "ncyabx"),
        ("one", "bmn", "yabxmn"),
    ] {
        subject.apply(manager, named(applied));
        assert_eq!(*subject.at("spec"), named(expected)["spec"], "{manager} applies {applied}");
    }
}

#[test]
fn stored_items_with_one_key_are_one_field_until_applied_over() {
    let mut subject = Subject::custom(value!({"items": keyed(&["name"])}));
    subject.update("creator", named("aa"));
    assert_eq!(subject.owners(), ["creator: spec spec.items spec.items.{name:a}"]);
    subject.apply("one", named("b"));
    assert_eq!(*subject.at("spec"), named("aab")["spec"]);
    assert!(subject.refusal("one", named("a")).message.ends_with(r#": .spec.items[name="a"]"#));
    subject.force("one", named("a"));
    assert_eq!(*subject.at("spec"), named("a")["spec"]);
}

#[test]
fn a_free_value_conflicts_when_it_changes_its_type() {
    let mut subject = Subject::custom(value!({"free": {"x-kubernetes-preserve-unknown-fields": true}}));
    subject.apply("one", value!({"spec": {"free": {"value": {"a": 1}}}}));
    let text = value!({"spec": {"free": {"value": "text"}}});
    assert!(subject.refusal("two", text.clone()).message.ends_with(": .spec.free.value"));
    subject.force("two", text);
    assert_eq!(subject.owners(), ["two: spec.free.value"]);
}

#[test]
fn ownership_follows_a_map_that_becomes_atomic() {
    let map = |kind| value!({"map": {"type": "object", "additionalProperties": {"type": "string"}, "x-kubernetes-map-type": kind}});
    let mut subject = Subject::custom(map("granular"));
    subject.apply("one", value!({"spec": {"map": {"a": "1"}}}));
    subject.schema = spec_schema(map("atomic"));
    assert!(subject.refusal("two", value!({"spec": {"map": {"b": "2"}}})).message.ends_with(": .spec.map"));
    subject.update("two", value!({}));
    assert_eq!(subject.owners(), ["one: spec.map"]);
}

#[test]
fn an_entrys_time_moves_only_when_its_manager_changes_the_object() {
    let mut subject = Subject::config_map();
    let times = |subject: &Subject| subject.entries().iter().map(|entry| &entry["time"]).collect::<Value>();
    for manager in ["one", "one", "sharer"] {
        subject.apply(manager, value!({"data": {"a": "1"}}));
    }
    assert_eq!(times(&subject), value!([null, "1970-01-01T00:00:00Z"]));
    subject.apply("one", value!({"data": {"b": "1"}}));
    assert_eq!(times(&subject), value!([null, "1970-01-01T00:00:03Z"]));
}

#[test]
fn a_configuration_that_does_not_fit_is_refused_with_the_place() {
    let container = |fields: Value| value!({"spec": {"containers": [fields]}});
    for (config, expected) in [
        (value!({"stray": 1}), "(/a; /v1, Kind=Pod): .stray: field not declared in schema"),
        (value!({"spec": {"hostname": 1}}), ".spec.hostname: expected string, got integer"),
        (value!({"spec": {"tolerations": [{"key": []}]}}), ".spec.tolerations[0].key: expected string, got array"),
        (container(value!({"name": "c", "args": {}})), r#".spec.containers[name="c"].args: expected list, got object"#),
        (container(value!(null)), "element 0: associative list with keys may not have non-map elements"),
        (container(value!({"env": [{"name": "A"}, {"name": "A"}]})), r#".env: duplicate entries for key [name="A"]"#),
        (value!({"metadata": {"finalizers": ["f", "f"]}}), r#".metadata.finalizers: duplicate entries for key [="f"]"#),
        (value!({"metadata": {"managedFields": []}}), "metadata.managedFields must be nil"),
    ] {
        let status = Subject::builtin("v1", "Pod").refusal("one", config);
        assert!(status.code == 400 && status.message.ends_with(expected), "{status}");
    }
}

#[test]
fn a_custom_configuration_that_does_not_fit_gets_kubernetes_own_code() {
    let status = Subject::custom(value!({})).refusal("one", value!({"stray": 1}));
    assert_eq!((status.code, status.reason), (500, None));
}

fn applied_on_the_client() -> Subject {
    let mut subject = Subject::config_map();
    let data = value!({"a": "1", "b": "1"});
    let last = subject.whole(value!({"data": data})).to_string();
    subject.update("client-side", value!({"data": data, "metadata": {"annotations": {LAST_APPLIED: last}}}));
    subject
}

#[test]
fn only_kubectl_inherits_the_fields_that_are_as_it_last_applied_them() {
    let mut subject = applied_on_the_client();
    subject.update("editor", value!({"data": {"b": "edited"}}));
    assert_eq!(subject.refusal("other", value!({"data": {"a": "2"}})).code, 409);
    let status = subject.refusal("kubectl", value!({"data": {"a": "2", "b": "2"}}));
    assert_eq!(status.message, r#"Apply failed with 1 conflict: conflict with "editor" using v1: .data.b"#);
    subject.apply("kubectl", value!({"data": {"a": "2"}}));
    assert_eq!(subject.owners()[0], "kubectl: data.a");
}

#[test]
fn kubectl_refreshes_the_annotation_or_drops_one_that_is_too_large() {
    let mut subject = applied_on_the_client();
    subject.apply("kubectl", value!({"data": {"c": "<"}, "metadata": {"annotations": null}}));
    let expected =
        concat!(r#"{"apiVersion":"v1","data":{"c":"\u003c"},"kind":"ConfigMap","metadata":{"name":"a"}}"#, "\n");
    assert_eq!(subject.at("metadata.annotations")[LAST_APPLIED], expected);
    subject.apply("kubectl", value!({"data": {"c": "x".repeat(256 << 10)}}));
    subject.apply("kubectl", value!({"data": {"c": "small"}}));
    assert_eq!(*subject.at("metadata.annotations"), Value::Null);
}
