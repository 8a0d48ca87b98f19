//! Custom objects against the keywords of their schemas. The messages are those of kube-apiserver 1.34.

use skeg_core::field::Path;
use skeg_core::{MAX_DEPTH, Value, map, value};
use skeg_schema::{from_openapi, from_openapi_part, repeated_items, validate};

/// The errors in `{"v": value}`.
fn errors(schema: &Value, value: &Value, old: Option<&Value>) -> Vec<String> {
    let schema = from_openapi(&value!({"type": "object", "properties": {"v": schema}}));
    let (object, old) = (map! {"v": value}, old.map(|old| map! {"v": old, "other": 1}));
    let errors = validate(&object, old.as_ref(), &schema, &Path::Root);
    errors.iter().chain(&repeated_items(&object, &schema)).map(ToString::to_string).collect()
}

fn keyed() -> Value {
    let items = value!({"type": "object", "properties": {"k": {}, "n": {"maximum": 9}}});
    value!({"type": "array", "items": items, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["k"]})
}

#[test]
fn each_keyword_accepts_one_value_and_refuses_another() {
    let cases = value!([
        [{"type": "number"}, 1, "1", r#"v: Invalid value: "string": v in body must be of type number: "string""#],
        [{"type": "integer"}, 1, 1.5, r#"v in body must be of type integer: "number""#],
        [{"x-kubernetes-int-or-string": true}, "5%", true, r#"must be of type integer,string: "boolean""#],
        [{"type": "array", "items": {"type": "string"}}, [], [null], r#"v[0] in body must be of type string: "null""#],
        [{"type": "string", "nullable": true}, null, {}, r#"must be of type string: "object""#],
        [{"type": "string", "format": "date"}, "2020-01-01", 1, r#"must be of type date: "int64""#],
        [{"format": "ipv4"}, "1.2.3.4", "x", r#"v: Invalid value: "x": v in body must be of type ipv4: "x""#],
        [{"maxLength": 3}, "äöü", "abcd", "v: Too long: may not be more than 3 bytes"],
        [{"minLength": 2, "pattern": "^a"}, "ab", "ä", "should be at least 2 chars long"],
        [{"pattern": "\\d"}, "a1", "a", r"should match '\d'"],
        [{"minimum": 0.5}, 0, 0.25, "should be greater than or equal to 0.5"],
        [{"maximum": 1, "exclusiveMaximum": true}, 0.5, 1, "should be less than 1"],
        [{"maximum": 1e7}, 10_000_000, 10_000_000.5, "should be less than or equal to 1e+07"],
        [{"multipleOf": 4}, -8, 6, "should be a multiple of 4"],
        [{"multipleOf": 0.1}, 0.3, 0.35, "should be a multiple of 0.1"],
        [{"multipleOf": 0.5}, 2.5, 2, "factor MultipleOf declared for v must be positive: 0"],
        [{"enum": ["a", 1, null]}, 1, null, r#"v: Unsupported value: null: supported values: "a", "1", "null""#],
        [{"minItems": 1}, [1], [], "v: Invalid value: 0: v in body should have at least 1 items"],
        [{"maxProperties": 1}, {"a": 1}, {"a": 1, "b": 2}, "v: Too many: 2: must have at most 1 item"],
        [{"required": ["a"]}, {"a": ""}, {}, "v.a: Required value"],
        [{"type": "object", "additionalProperties": false}, {}, {"a": 1}, "v.a in body is a forbidden property"],
        [{"additionalProperties": {"minimum": 1}}, "untyped", {"a": 0}, "v.a in body should be greater than or equal to 1"],
        [{"not": {"enum": [1]}}, 2, 1, r#"<nil>: Invalid value: "": "v" must not validate the schema (not)"#],
        [{"oneOf": [{"minimum": 1}, {"minimum": 2}]}, 1, 2, "(oneOf). Found 2 valid alternatives"],
        [{"items": {}, "x-kubernetes-list-type": "set"}, [1, "1"], [1, 1, 1], "v[1]: Duplicate value: 1"],
        [keyed(), [{"k": 1}, {}], [{"k": 1, "n": 1}, {"k": 1}], r#"v[1]: Duplicate value: {"k":1}"#],
    ]);
    for case in cases.items() {
        let [schema, good, bad, message] = case.items() else { panic!("{case}") };
        assert_eq!(errors(schema, good, None), [""; 0], "{case}");
        let found = errors(schema, bad, None);
        assert!(found.len() == 1 && found[0].ends_with(message.text()), "{case}: {found:?}");
    }
}

#[test]
fn of_failed_alternatives_the_closest_is_shown() {
    let schema = value!({"anyOf": [{"required": ["a"]}, {"properties": {"b": {"minimum": 1}}}]});
    let expected = [
        r#"<nil>: Invalid value: "": "v" must validate at least one schema (anyOf)"#,
        "v.b: Invalid value: 0: v.b in body should be greater than or equal to 1",
    ];
    assert_eq!(errors(&schema, &value!({"b": 0}), None), expected);
}

#[test]
fn an_update_may_keep_what_a_stricter_schema_refuses() {
    let (bad, good) = (value!({"k": "a", "n": 99}), value!({"k": "b", "n": 1}));
    let (atomic, old) = (value!({"items": keyed()["items"]}), value!([bad]));
    assert_eq!(errors(&keyed(), &value!([good, bad]), Some(&old)), [""; 0]);
    assert_eq!(errors(&keyed(), &value!([{"k": "a", "n": 98}]), Some(&old)).len(), 1);
    assert_eq!(errors(&atomic, &old, Some(&old)), [""; 0]);
    assert_eq!(errors(&atomic, &value!([bad, good]), Some(&old)).len(), 1);
}

#[test]
fn reordering_a_keyed_list_is_no_change() {
    let mut schema = keyed();
    schema.set("maxItems", 1);
    assert_eq!(errors(&schema, &value!([{"k": 1}, {"k": 2}]), Some(&value!([{"k": 2}, {"k": 1}]))), [""; 0]);
}

#[test]
fn a_member_without_a_schema_always_counts_as_changed() {
    let schema = value!({"properties": {"a": {}}, "x-kubernetes-preserve-unknown-fields": true, "required": ["c"]});
    let count = |value| errors(&schema, &value, Some(&value)).len();
    assert_eq!([value!({"a": 1}), value!({"b": 1})].map(count), [0, 1]);
}

#[test]
fn a_crd_may_constrain_the_name() {
    let schema = from_openapi(&value!({"properties": {"metadata": {"properties": {"name": {"maxLength": 1}}}}}));
    let errors = validate(&value!({"metadata": {"name": "ab", "uid": "1"}}), None, &schema, &Path::Root);
    assert_eq!(Vec::from_iter(errors.iter().map(|error| &*error.field)), ["metadata.name"]);
}

#[test]
fn the_deepest_schemas_fit_the_stack() {
    let nest = |wrap: fn(Value) -> Value, leaf| (1..MAX_DEPTH).fold(leaf, |inner, _| wrap(inner));
    let lists = from_openapi_part(&nest(|items| map! {"items": items}, value!({"minimum": 1})));
    assert_eq!(validate(&nest(|item| vec![item].into(), value!(0)), None, &lists, &Path::Root).len(), 1);
    let negations = from_openapi_part(&nest(|inner| map! {"not": inner}, value!({})));
    assert_eq!(validate(&value!(0), None, &negations, &Path::Root).len(), 1);
}

#[test]
fn a_schema_without_a_type_checks_both_members_and_items() {
    let schema = skeg_schema::from_openapi_part(&value!({
        "x-kubernetes-preserve-unknown-fields": true, "properties": {"a": {"type": "string"}}, "items": {"type": "string"},
    }));
    let errors = |value| skeg_schema::validate(&value, None, &schema, &skeg_core::field::Path::Root).len();
    assert_eq!([value!({"a": ""}), value!([""]), value!({"a": 1}), value!([1])].map(errors), [0, 0, 1, 1]);
}
