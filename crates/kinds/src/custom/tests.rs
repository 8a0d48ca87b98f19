use skeg_core::{Value, value};

use super::{resource, settle_status};
use crate::Resource;
use crate::apiextensions::tests::{established, sample};
use crate::testing::{NOW, created, edited, summary, write_to, yaml};

const SCALED: &str =
    "subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}";
const FREE: &str = "{type: object, x-kubernetes-preserve-unknown-fields: true}";

/// A resource with this schema for both `spec` and `status`, and with one more member in its version.
fn toys(schema: &str, extra: &str) -> Resource {
    let properties = format!("spec.versions.0.schema.openAPIV3Schema.properties: {{spec: {schema}, status: {schema}}}");
    let extra = if extra.is_empty() { String::new() } else { format!("spec.versions.0.{extra}") };
    resource(&established(&edited(&sample(), &format!("{properties}, {extra}"))), "v1")
}

fn toy(changes: &str) -> Value {
    edited(&yaml("{apiVersion: example.com/v1, kind: Toy}"), changes)
}

fn errors(toys: &Resource, changes: &str) -> String {
    summary(&write_to(toys, toy(changes), None, "").1)
}

#[test]
fn the_generation_counts_changes_outside_metadata() {
    let toys = toys(FREE, "");
    let (old, _) = write_to(&toys, toy("metadata.generation: 7, spec.a: 1"), None, "");
    let generation = |changes| write_to(&toys, edited(&old, changes), Some(&old), "").0.generation();
    assert_eq!(["metadata.labels.a: b", "spec.a: 1", "spec.a: 2", "status.a: 1"].map(generation), [1, 1, 2, 2]);
}

#[test]
fn the_status_subresource_splits_the_object() {
    let toys = toys(FREE, SCALED);
    let (old, _) = write_to(&toys, toy("spec.a: 1, status.a: 1"), None, "");
    assert_eq!(old.get("status"), None);
    let sent = edited(&old, "metadata.labels.a: b, spec.a: 2, status.a: 2");
    assert_eq!(write_to(&toys, sent.clone(), Some(&old), "status").0, edited(&old, "status.a: 2"));
    let expected = edited(&old, "metadata.labels.a: b, metadata.generation: 2, spec.a: 2");
    assert_eq!(write_to(&toys, sent, Some(&old), "").0, expected);
}

#[test]
fn a_new_object_has_the_default_status_whatever_was_sent() {
    let toys = toys("{type: object, default: {}, properties: {a: {type: integer, default: 1}}}", SCALED);
    assert_eq!(write_to(&toys, toy("status.a: 2"), None, "").0["status"], value!({"a": 1}));
}

#[test]
fn an_object_has_the_right_kind_a_name_and_sound_replicas() {
    let toys = toys(FREE, SCALED);
    let cases = [
        ("kind: Game, metadata.name: A", "Invalid kind"),
        ("metadata.name: A", "Invalid metadata.name"),
        ("metadata.finalizers: [bare]", "Warning metadata.finalizers"),
        ("spec.size: 0", ""),
        ("spec.size: -1", "Invalid .spec.size"),
        ("spec.size: 2147483648", "Invalid .spec.size"),
        ("spec.size: '1'", "Invalid .spec.size"),
    ];
    cases.iter().for_each(|(changes, expected)| assert_eq!(errors(&toys, changes), *expected, "{changes}"));
}

#[test]
fn an_embedded_object_needs_a_type_but_no_name() {
    let toys =
        toys("{type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}", "");
    let cases = [
        ("spec: {apiVersion: v1, kind: Pod, metadata: {labels: {a: b}}}", ""),
        ("spec: {}", "Required spec.apiVersion, Required spec.kind"),
        ("spec: {apiVersion: a/b/c, kind: a_b}", "Invalid spec.apiVersion, Invalid spec.kind"),
        ("spec: {apiVersion: v1, kind: Pod, metadata: {name: a/b}}", "Invalid spec.metadata.name"),
    ];
    cases.iter().for_each(|(changes, expected)| assert_eq!(errors(&toys, changes), *expected, "{changes}"));
}

#[test]
fn repeats_are_spared_only_in_an_object_that_had_some() {
    let toys = toys("{type: array, items: {type: integer}, x-kubernetes-list-type: set}", "");
    for (before, expected) in [("spec: [1]", "Duplicate spec[1]"), ("spec: [1, 1]", "")] {
        let (old, _) = write_to(&toys, toy(before), None, "");
        assert_eq!(summary(&write_to(&toys, edited(&old, "spec: [2, 2]"), Some(&old), "").1), expected);
    }
}

#[test]
fn rules_judge_the_defaulted_object() {
    let rules = "x-kubernetes-validations: [{rule: self.a < self.b}]";
    let toys = toys(
        &format!("{{type: object, properties: {{a: {{type: integer}}, b: {{type: integer, default: 2}}}}, {rules}}}"),
        "",
    );
    assert_eq!(["spec.a: 1", "spec.a: 2"].map(|changes| errors(&toys, changes)), ["", "Invalid spec"]);
}

#[test]
fn a_cell_has_the_type_of_its_column() {
    let columns = ["integer", "number", "string", "boolean", "date"]
        .map(|kind| value!({"name": "A", "type": kind, "jsonPath": ".spec.a"}));
    let toys = toys(FREE, &format!("additionalPrinterColumns: {}", Value::from(columns.to_vec())));
    let cases = [
        ("1.5", value!(["t", 1, 1.5, "1.5", null, null])),
        ("[true]", value!(["t", null, null, "[true]", null, null])),
        ("soon", value!(["t", null, null, "soon", null, "<invalid>"])),
        ("'2019-12-31T23:59:00Z'", value!(["t", null, null, "2019-12-31T23:59:00Z", null, "60s"])),
    ];
    for (a, cells) in cases {
        assert_eq!(
            toys.rules.row(&toy(&format!("metadata.name: t, spec.a: {a}")), NOW.parse().unwrap())["cells"],
            cells
        );
    }
}

#[test]
fn a_deprecated_version_points_to_a_newer_one() {
    let versions =
        "[{name: v1beta1, deprecated: true}, {name: v1, served: true}, {name: v2}, {name: v3, deprecated: true}]";
    let crd = edited(&sample(), &format!("spec.versions: {versions}"));
    let warning = |version| resource(&crd, version).policy.deprecation;
    assert_eq!(warning("v1beta1").unwrap(), "example.com/v1beta1 Toy is deprecated; use example.com/v1 Toy");
    assert_eq!(warning("v3").unwrap(), "example.com/v3 Toy is deprecated");
    assert_eq!(warning("v1"), None);
}

#[test]
fn names_are_accepted_once_they_are_free_and_then_kept() {
    let settle = |crd: &mut Value, others: &[Value]| {
        let others = &Vec::from_iter(others);
        crd.set("status", settle_status(crd, others, NOW.parse().unwrap()));
        assert_eq!(settle_status(crd, others, "2030-01-01T00:00:00Z".parse().unwrap()), crd["status"]);
        Value::from_iter(crd.at("status.conditions").items().iter().map(|condition| &condition["reason"]))
    };
    let rival = [established(&edited(&sample(), "spec.names.shortNames: [t]"))];
    let mut crd = created(&edited(
        &sample(),
        "metadata.name: games.example.com, spec.names: {plural: games, singular: game, kind: Toy}",
    ));
    assert_eq!(settle(&mut crd, &rival), value!(["ListKindConflict", "NotAccepted"]));
    assert_eq!(crd.at("status.acceptedNames"), &yaml("{kind: '', plural: games, singular: game}"));
    assert_eq!(settle(&mut crd, &[]), value!(["NoConflicts", "InitialNamesAccepted"]));
    crd.set("spec.names.shortNames", vec!["t"]);
    assert_eq!(settle(&mut crd, &rival), value!(["ShortNamesConflict", "InitialNamesAccepted"]));
}
