use serde_json::{Value as Json, json};
use skeg_core::Value;
use skeg_core::field::{FieldError, Findings, Path};
use skeg_rules::{Validator, check_default, check_rules};
use skeg_schema::{Schema, from_openapi, from_openapi_part};

fn ruled(mut schema: Json, rules: Json) -> Json {
    schema["x-kubernetes-validations"] = rules;
    schema
}

fn integer(rule: &str) -> Json {
    ruled(json!({"type": "integer"}), json!([{"rule": rule}]))
}

fn with_spec(spec: &Json) -> Schema {
    from_openapi(&json!({"type": "object", "properties": {"spec": spec}}).into())
}

fn validate(spec: &Json, new: Json, old: Option<Json>) -> (Vec<String>, Vec<String>) {
    let object = |spec| Value::from(json!({"spec": spec}));
    let mut findings = Findings::default();
    Validator::new(with_spec(spec)).validate(&object(new), old.map(object).as_ref(), &mut findings);
    (findings.errors.iter().map(ToString::to_string).collect(), findings.warnings)
}

#[test]
fn a_refusal_is_in_the_words_of_its_rule() {
    let fields =
        json!({"n": {"type": "integer"}, "tags": {"type": "object", "additionalProperties": {"type": "string"}}});
    let cases = [
        (json!({"rule": "self.n > 0"}), r#"spec: Invalid value: "object": failed rule: self.n > 0"#),
        (
            json!({"rule": "1 / self.n > 0"}),
            r#"spec: Invalid value: "object": division by zero evaluating rule: 1 / self.n > 0"#,
        ),
        (
            json!({"rule": "false", "messageExpression": "'%d!'.format([self.n])", "reason": "FieldValueRequired"}),
            "spec: Required value: 0!",
        ),
        (
            json!({"rule": "false", "messageExpression": "' '", "message": "no", "reason": "FieldValueForbidden"}),
            "spec: Forbidden: no",
        ),
        (
            json!({"rule": "false", "fieldPath": ".tags['a.b']", "reason": "FieldValueDuplicate"}),
            r#"spec.tags[a.b]: Duplicate value: "object""#,
        ),
    ];
    for (rule, message) in cases {
        let spec = ruled(json!({"type": "object", "properties": fields}), json!([rule]));
        assert_eq!(validate(&spec, json!({"n": 0}), None).0, [message]);
    }
}

#[test]
fn a_transition_rule_follows_keyed_items_and_needs_an_old_value() {
    let item = json!({"type": "object", "properties": {"k": {"type": "string"}, "n": integer("self > oldSelf")}});
    let spec =
        json!({"type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["k"]});
    let new = json!([{"k": "new", "n": 0}, {"k": "b", "n": 5}, {"k": "a", "n": 2}]);
    let (errors, _) = validate(&spec, new, Some(json!([{"k": "a", "n": 1}, {"k": "b", "n": 5}])));
    assert_eq!(errors, [r#"spec[1].n: Invalid value: "integer": failed rule: self > oldSelf"#]);
}

#[test]
fn an_optional_old_self_runs_on_create() {
    let spec = ruled(json!({"type": "integer"}), json!([{"rule": "oldSelf.hasValue()", "optionalOldSelf": true}]));
    assert_eq!([None, Some(json!(1))].map(|old| validate(&spec, json!(1), old).0.len()), [1, 0]);
    let errors = check_default(&from_openapi_part(&spec.into()), &1.into(), &Path::Root.field("default"));
    assert_eq!(errors, [FieldError::invalid("default", "integer", "failed rule: oldSelf.hasValue()")]);
}

#[test]
fn an_item_without_identity_ratchets_only_with_its_whole_list() {
    let spec = json!({"type": "array", "items": integer("self > 0")});
    let message = vec![r#"spec[0]: Invalid value: "integer": failed rule: self > 0"#.to_owned()];
    assert_eq!(validate(&spec, json!([0, 1]), Some(json!([0, 1]))), (Vec::new(), message.clone()));
    assert_eq!(validate(&spec, json!([0, 2]), Some(json!([0, 1]))), (message, Vec::new()));
}

#[test]
fn rules_do_not_run_on_an_object_that_lacks_a_required_field() {
    let mut findings = Findings { errors: vec![FieldError::required("name", "")], warnings: Vec::new() };
    Validator::new(with_spec(&integer("false"))).validate(&json!({"spec": 1}).into(), None, &mut findings);
    assert_eq!(findings.errors.iter().map(|error| &error.field).collect::<Vec<_>>(), ["name", "<nil>"]);
}

#[test]
fn reaching_a_limit_on_cost_stops_all_further_rules() {
    let text = ruled(json!({"type": "string"}), json!([{"rule": "self.contains(self)"}]));
    let spec = json!({"type": "array", "items": text});
    for (length, field, why) in
        [(10_010, "spec[0]", "call cost exceeds limit"), (9000, "spec[12]", "out of cost budget")]
    {
        let (errors, _) = validate(&spec, json!(vec!["a".repeat(length); 20]), None);
        assert!(matches!(&*errors, [error] if error.starts_with(field) && error.contains(why)), "{errors:?}");
    }
}

#[test]
fn a_bad_rule_is_refused_at_its_keyword() {
    let one = |rule| ruled(json!({"type": "integer"}), json!([rule]));
    let many = |most, items| json!({"type": "array", "maxItems": most, "items": items});
    let cases = [
        (one(json!({"rule": " "})), "rule: Required value: rule is not specified"),
        (one(json!({"rule": "self"})), "cel expression must evaluate to a bool"),
        (one(json!({"rule": "true\n&& true"})), "message: Required value"),
        (one(json!({"rule": "true", "messageExpression": "1"})), "messageExpression must evaluate to a string"),
        (one(json!({"rule": "true", "reason": "Because"})), "reason: Unsupported value"),
        (one(json!({"rule": "true", "fieldPath": ".a"})), "must be a valid path"),
        (one(json!({"rule": "true", "optionalOldSelf": false})), "may not be set if oldSelf is not used in rule"),
        (many(2, integer("self == oldSelf")), "uncorrelatable portion of the schema within schema.properties[spec]"),
        (many(5_000_001, integer("self > 0")), "exceeds budget by factor of 1.000000x"),
    ];
    for (spec, why) in cases {
        let errors = check_rules(&with_spec(&spec), &Path::Root.field("schema"));
        assert!(matches!(&*errors, [error] if error.to_string().contains(why)), "{errors:?}");
    }
    assert_eq!(check_rules(&with_spec(&many(5_000_000, integer("self > 0"))), &Path::Root), []);
}

#[test]
fn a_schema_that_costs_too_much_names_its_four_dearest_rules() {
    let items = ruled(json!({"type": "integer"}), json!(vec![json!({"rule": "self > 0"}); 11]));
    let spec = json!({"type": "array", "maxItems": 5_000_000, "items": items});
    let errors = check_rules(&with_spec(&spec), &Path::Root.field("schema"));
    let blamed: Vec<_> = errors.iter().map(|error| error.detail.starts_with("contributed")).collect();
    assert_eq!((blamed, errors[4].field.as_str()), (vec![true, true, true, true, false], "schema"));
}
