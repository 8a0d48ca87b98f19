use skeg_core::value;
use skeg_merge::merge_patch;

#[test]
fn maps_merge_null_removes_and_the_rest_replaces() {
    for (old, patch, expected) in [
        (value!({"a": 1, "b": 2}), value!({"a": null, "c": 3, "d": null}), value!({"b": 2, "c": 3})),
        (value!({"a": {"b": 1, "c": 2}}), value!({"a": {"b": null}}), value!({"a": {"c": 2}})),
        (value!({"a": null}), value!({"b": 1}), value!({"a": null, "b": 1})),
        (value!({"a": "text"}), value!({"a": {"b": 1, "c": null}}), value!({"a": {"b": 1}})),
        (value!({"a": [1, 2]}), value!({"a": [null, {"b": null}]}), value!({"a": [null, {}]})),
        (value!({"a": {}}), value!({"a": [{"b": null}]}), value!({"a": [{"b": null}]})),
    ] {
        let mut object = old;
        merge_patch(&mut object, &patch).unwrap();
        assert_eq!(object, expected, "{patch}");
    }
}

#[test]
fn a_patch_must_be_a_map() {
    for patch in [value!([]), value!(null), value!("text")] {
        assert_eq!(merge_patch(&mut value!({}), &patch).unwrap_err().code, 400, "{patch}");
    }
}
