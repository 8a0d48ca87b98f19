use skeg_core::{Status, Value, value};
use skeg_merge::strategic_merge;

use crate::subject::builtin_schema;

fn patched(mut pod: Value, patch: &Value) -> Result<Value, Status> {
    strategic_merge(&mut pod, patch, &builtin_schema("v1", "Pod")).map(|()| pod)
}

/// An item for each letter. A capital deletes its item, and `!` replaces the list.
fn named(letters: &str) -> Value {
    let item = |letter: char| match letter {
        '!' => value!({"$patch": "replace"}),
        'A'..='Z' => value!({"name": letter.to_ascii_lowercase(), "$patch": "delete"}),
        _ => value!({"name": letter}),
    };
    letters.chars().map(item).collect()
}

#[test]
fn keyed_items_end_in_the_order_that_kubernetes_gives() {
    for (items, order, expected) in [
        ("", None, "abc"),
        ("nm", None, "nmabc"),
        ("ca", None, "bca"),
        ("bn", None, "abnc"),
        ("nc", None, "nabc"),
        ("cnb", None, "acnb"),
        ("BZ", None, "ac"),
        ("An", None, "nbc"),
        ("n!b", None, "nb"),
        ("", Some("cab"), "cab"),
        ("", Some("cb"), "acb"),
        ("", Some("czba"), "cba"),
        ("n", Some("an"), "anbc"),
        ("B", Some("ca"), "ca"),
        ("Anm", Some("nm"), "bcnm"),
    ] {
        let mut patch = value!({"spec": {"containers": named(items)}});
        patch.set("spec.$setElementOrder/containers", order.map(named));
        let pod = patched(value!({"spec": {"containers": named("abc")}}), &patch).unwrap();
        assert_eq!(*pod.at("spec.containers"), named(expected), "{patch}");
    }
}

#[test]
fn finalizers_merge_as_a_set() {
    for (patch, expected) in [
        (value!({"finalizers": ["b", "n", "n"]}), value!(["a", "b", "n", "c"])),
        (value!({"finalizers": []}), value!(["a", "b", "c"])),
        (value!({"finalizers": null}), value!(null)),
        (value!({"$deleteFromPrimitiveList/finalizers": ["b", "z"]}), value!(["a", "c"])),
        (
            value!({"$deleteFromPrimitiveList/finalizers": ["a"], "finalizers": ["n"], "$setElementOrder/finalizers": ["c", "b", "n"]}),
            value!(["c", "b", "n"]),
        ),
    ] {
        let pod = patched(value!({"metadata": {"finalizers": ["a", "b", "c"]}}), &value!({"metadata": patch})).unwrap();
        assert_eq!(*pod.at("metadata.finalizers"), expected, "{patch}");
    }
}

#[test]
fn members_merge_unless_a_directive_says_otherwise() {
    let volume = value!({"name": "v", "emptyDir": {}});
    for (old, patch, expected) in [
        (
            value!({"nodeSelector": {"a": "1", "b": "1"}}),
            value!({"nodeSelector": {"a": null, "c": "1"}}),
            value!({"nodeSelector": {"b": "1", "c": "1"}}),
        ),
        (
            value!({"nodeSelector": {"a": "1"}}),
            value!({"nodeSelector": {"$patch": "replace", "c": "1"}}),
            value!({"nodeSelector": {"c": "1"}}),
        ),
        (
            value!({"nodeSelector": {"a": "1"}}),
            value!({"nodeSelector": {"$patch": "delete"}}),
            value!({"nodeSelector": {}}),
        ),
        (value!({}), value!({"nodeSelector": {"$patch": "replace", "c": "1"}}), value!({})),
        (
            value!({}),
            value!({"nodeSelector": {"a": null}, "volumes": named("vW")}),
            value!({"nodeSelector": {}, "volumes": named("v")}),
        ),
        (
            value!({"tolerations": [{"key": "a"}]}),
            value!({"tolerations": [{"key": "b"}]}),
            value!({"tolerations": [{"key": "b"}]}),
        ),
        (
            value!({"volumes": [volume]}),
            value!({"volumes": [{"name": "v", "$retainKeys": ["name", "secret"], "secret": {}}]}),
            value!({"volumes": [{"name": "v", "secret": {}}]}),
        ),
    ] {
        assert_eq!(patched(value!({"spec": old}), &value!({"spec": patch})).unwrap()["spec"], expected, "{patch}");
    }
}

#[test]
fn a_disruption_budgets_selector_is_replaced_whole() {
    let mut budget = value!({"spec": {"selector": {"matchLabels": {"a": "1"}}}});
    let patch = value!({"spec": {"selector": {"matchLabels": {"b": "1"}}}});
    strategic_merge(&mut budget, &patch, &builtin_schema("policy/v1", "PodDisruptionBudget")).unwrap();
    assert_eq!(budget, patch);
}

#[test]
fn a_malformed_patch_is_refused_with_its_fault() {
    for (patch, expected) in [
        (value!({"$patch": "mend"}), "unknown patch type"),
        (value!({"containers": [{"name": "a", "$patch": "merge"}]}), "unknown patch type"),
        (value!({"containers": [{"image": "i"}]}), "does not contain declared merge key: name"),
        (value!({"containers": [{"$patch": "delete"}]}), "does not contain declared merge key: name"),
        (value!({"containers": ["a"]}), "list element types are not identical"),
        (value!({"containers": named("ba"), "$setElementOrder/containers": named("ab")}), "doesn't match"),
        (value!({"$setElementOrder/containers": "a"}), "must be a list"),
        (value!({"$setElementOrder/hostname": []}), "must be a list"),
        (value!({"$setElementOrder": []}), "invalid patch format of setElementOrder list"),
        (value!({"$deleteFromPrimitiveList": []}), "invalid patch format of primitive list"),
        (value!({"$retainKeys": "containers"}), "invalid patch format of retainKeys"),
        (value!({"$retainKeys": ["containers"], "hostname": "h"}), "invalid patch format of retainKeys"),
    ] {
        let status = patched(value!({"spec": {"containers": named("ab")}}), &value!({"spec": patch})).unwrap_err();
        assert!(status.code == 400 && status.message.contains(expected), "{patch}: {status}");
    }
}
