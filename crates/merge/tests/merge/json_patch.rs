use skeg_core::{Status, Value, value};
use skeg_merge::json_patch;

fn start() -> Value {
    value!({"list": [0, 1, 2], "map": {"a": 1}})
}

fn patched(patch: Value) -> Result<Value, Status> {
    let mut object = start();
    json_patch(&mut object, &patch).map(|()| object)
}

#[test]
fn operations_edit_maps() {
    for (operation, expected) in [
        (value!({"op": "add", "path": "/map/b", "value": 2}), value!({"a": 1, "b": 2})),
        (value!({"op": "add", "path": "/map/a"}), value!({"a": null})),
        (value!({"op": "add", "path": "/map/~01~1-", "value": 2}), value!({"a": 1, "~1/-": 2})),
        (value!({"op": "add", "path": "ignored/map/", "value": 2}), value!({"a": 1, "": 2})),
        (value!({"op": "remove", "path": "/map/a"}), value!({})),
        (value!({"op": "replace", "path": "/map/b", "value": 2}), value!({"a": 1, "b": 2})),
        (value!({"op": "replace", "path": "", "value": {"map": 1}}), value!(1)),
        (value!({"op": "move", "from": "/map/a", "path": "/map/b"}), value!({"b": 1})),
        (value!({"op": "copy", "from": "/map", "path": "/map/a"}), value!({"a": {"a": 1}})),
        (value!({"op": "copy", "from": "/absent", "path": "/map/a"}), value!({"a": null})),
        (value!({"op": "test", "path": "/map/b", "value": null}), value!({"a": 1})),
        (value!({"op": "test", "path": "", "value": start()}), value!({"a": 1})),
    ] {
        assert_eq!(patched(value!([operation])).unwrap()["map"], expected, "{operation}");
    }
}

#[test]
fn operations_edit_lists_from_either_end() {
    for (operation, expected) in [
        (value!({"op": "add", "path": "/list/0", "value": 9}), value!([9, 0, 1, 2])),
        (value!({"op": "add", "path": "/list/3", "value": 9}), value!([0, 1, 2, 9])),
        (value!({"op": "add", "path": "/list/-", "value": 9}), value!([0, 1, 2, 9])),
        (value!({"op": "add", "path": "/list/-2", "value": 9}), value!([0, 1, 9, 2])),
        (value!({"op": "remove", "path": "/list/-3"}), value!([1, 2])),
        (value!({"op": "replace", "path": "/list/1", "value": 9}), value!([0, 9, 2])),
        (value!({"op": "move", "from": "/list/0", "path": "/list/2"}), value!([1, 2, 0])),
    ] {
        assert_eq!(patched(value!([operation])).unwrap()["list"], expected, "{operation}");
    }
}

#[test]
fn an_operation_that_does_not_fit_is_invalid() {
    for operation in [
        value!({"op": "add", "path": "/absent/a", "value": 1}),
        value!({"op": "add", "path": "/map/a/b", "value": 1}),
        value!({"op": "add", "path": "/list/4", "value": 1}),
        value!({"op": "add", "path": "/list/first", "value": 1}),
        value!({"op": "add", "path": "", "value": {}}),
        value!({"op": "add", "value": 1}),
        value!({"op": "remove", "path": "/map/b"}),
        value!({"op": "remove", "path": "/list/-"}),
        value!({"op": "remove", "path": "/list/-4"}),
        value!({"op": "replace", "path": "/list/3", "value": 1}),
        value!({"op": "move", "from": "/map", "path": "/map/inside"}),
        value!({"op": "move", "path": "/map/b"}),
        value!({"op": "test", "path": "/map/a", "value": "1"}),
        value!({"op": "append", "path": "/map/b"}),
    ] {
        assert_eq!(patched(value!([operation])).unwrap_err().code, 422, "{operation}");
    }
}

#[test]
fn anything_but_a_list_of_operations_is_a_bad_request() {
    for patch in [value!({"op": "add"}), value!(["add"]), value!([{"op": "add", "path": 1}])] {
        assert_eq!(patched(patch.clone()).unwrap_err().code, 400, "{patch}");
    }
}

#[test]
fn a_patch_has_at_most_ten_thousand_operations() {
    let tests = |count| Value::List(vec![value!({"op": "test", "path": "/map/a", "value": 1}); count]);
    assert_eq!(patched(tests(10_000)), Ok(start()));
    assert_eq!(patched(tests(10_001)).unwrap_err().code, 413);
}

#[test]
fn copies_cannot_double_the_object_without_end() {
    let text = value!({"op": "add", "path": "/list/-", "value": "x".repeat(1000)});
    let doubling = |count| {
        [text.clone()].into_iter().chain(vec![value!({"op": "copy", "from": "/list", "path": "/list/-"}); count])
    };
    assert_eq!(patched(doubling(5).collect()).unwrap()["list"].items().len(), 9);
    assert_eq!(patched(doubling(60).collect()).unwrap_err().code, 422);
}

#[test]
fn no_operation_nests_the_object_too_deeply() {
    let deepest = (1..skeg_core::MAX_DEPTH).fold(value!(1), |inner, _| Value::List(vec![inner]));
    let add = value!({"op": "add", "path": "/deep", "value": deepest});
    assert_eq!(patched(value!([add])).unwrap().depth(), skeg_core::MAX_DEPTH);
    for op in ["add", "replace", "copy", "move"] {
        let deeper = value!({"op": op, "from": "/deep", "path": "/map/a", "value": deepest});
        assert_eq!(patched(value!([add, deeper])).unwrap_err().code, 422, "{op}");
    }
}
