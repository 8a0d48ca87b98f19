//! An object and a patch, which is tried in all three styles: `[{"a": 1}, {"a": null}]`.

#![no_main]

use skeg_core::{MAX_DEPTH, Status, Value, map};
use skeg_fuzz::{has_null, nodes};
use skeg_merge::{json_patch, merge_patch, strategic_merge};
use skeg_schema::{ANY, builtin};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    skeg_fuzz::mutate_json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = skeg_fuzz::json(input).unwrap_or_default();
    if let [object @ Value::Map(_), patch] = input.items() {
        json(object, patch);
        merge(object, patch);
        strategic(object, patch);
    }
});

fn patched(object: &Value, edit: impl Fn(&mut Value) -> Result<(), Status>) -> Option<Value> {
    let mut object = object.clone();
    edit(&mut object).map_err(|status| assert!((400..500).contains(&status.code), "{status}")).ok()?;
    assert!(object.depth() <= MAX_DEPTH);
    Some(object)
}

fn json(object: &Value, patch: &Value) {
    let Some(at_once) = patched(object, |object| json_patch(object, patch)) else { return };
    let mut in_turn = object.clone();
    for operation in patch.items() {
        json_patch(&mut in_turn, &vec![operation].into()).expect("a step of a patch that fits");
        if matches!(operation["op"].text(), "add" | "replace") && !operation["path"].text().ends_with("/-") {
            let test = map! {"op": "test", "path": &operation["path"], "value": &operation["value"]};
            json_patch(&mut in_turn, &vec![test].into()).expect("what was set is there");
        }
    }
    assert_eq!(in_turn, at_once);
}

fn merge(object: &Value, patch: &Value) {
    let Some(merged) = patched(object, |object| merge_patch(object, patch)) else { return };
    // Kubernetes leaves the RFC over nulls in lists.
    if nodes(patch).into_iter().flat_map(Value::items).any(has_null) {
        return;
    }
    assert_eq!(merged, by_rfc_7386(object, patch));
    if !has_directive(patch) {
        assert_eq!(patched(object, |object| strategic_merge(object, patch, &ANY)), Some(merged), "without a schema");
    }
}

fn by_rfc_7386(target: &Value, patch: &Value) -> Value {
    let Value::Map(patch) = patch else { return patch.clone() };
    let mut members = target.members().clone();
    for (name, value) in patch {
        match value {
            Value::Null => members.remove(name),
            _ => members.insert(name.clone(), by_rfc_7386(&target[name.as_str()], value)),
        };
    }
    members.into()
}

fn strategic(object: &Value, patch: &Value) {
    let schema = builtin::kind("v1", "Pod").expect("a built-in kind");
    let merge = |object: &Value| patched(object, |object| strategic_merge(object, patch, &schema));
    let Some(merged) = merge(object).filter(|_| !has_directive(patch) && !has_null(patch)) else { return };
    let names = |pod: &Value| pod.at("spec.containers").items().iter().map(|item| item["name"].clone()).collect();
    let [before, patched, after]: [Vec<_>; 3] = [object, patch, &merged].map(names);
    assert!(patched.iter().all(|name| after.contains(name)));
    assert!(patched.is_empty() || before.iter().all(|name| after.contains(name)), "no container is lost");
    // A list that is new is taken as it is, and merged only from the second time on.
    if let Some(settled) = merge(&merged)
        && let Some(again) = merge(&settled)
    {
        assert_eq!(again, settled);
    }
}

fn has_directive(value: &Value) -> bool {
    nodes(value).into_iter().flat_map(|node| node.members().keys()).any(|name| name.starts_with('$'))
}
