use skeg_core::{MAX_DEPTH, Value, map, value};

use crate::custom::settle_status;
use crate::testing::{NOW, assert_creates, assert_updates, created, edited, resource, summary, write, yaml};

pub(crate) fn sample() -> Value {
    yaml(
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: toys.example.com},
          spec: {group: example.com, scope: Namespaced, names: {kind: Toy, plural: toys},
            versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}",
    )
}

pub(crate) fn established(crd: &Value) -> Value {
    let mut crd = created(crd);
    crd.set("status", settle_status(&crd, &[], NOW.parse().unwrap()));
    crd
}

/// The findings for a CRD with this root schema, with paths that start at the schema.
fn check_root(root: Value) -> String {
    let mut crd = sample();
    crd.make_at("spec.versions").items_mut()[0].set("schema.openAPIV3Schema", root);
    summary(&write(crd, None, "").1).replace("spec.validation.openAPIV3Schema", "")
}

#[track_caller]
fn assert_members(cases: &[(&str, &str)]) {
    for (schema, expected) in cases {
        let found = check_root(value!({"type": "object", "properties": {"a": yaml(&format!("{{{schema}}}"))}}));
        assert_eq!(found.replace(".properties[a].", ""), *expected, "{schema}");
    }
}

#[test]
fn a_new_definition_gets_its_names_and_its_first_stored_version() {
    let crd = created(&edited(&sample(), "status.storedVersions: [v0]"));
    assert_eq!(crd.at("spec.names"), &yaml("{kind: Toy, listKind: ToyList, plural: toys, singular: toy}"));
    assert_eq!(crd.at("spec.conversion.strategy"), "None");
    assert_eq!(crd["status"], yaml("{acceptedNames: {kind: '', plural: ''}, conditions: null, storedVersions: [v1]}"));
}

#[test]
fn names_and_versions_are_checked() {
    let second = "spec.versions.1: {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}";
    let cases = [
        ("metadata.name: toy.example.com", "Invalid metadata.name"),
        ("metadata.name: toys.local, spec.group: local", "Invalid spec.group"),
        ("spec.scope: Global", "NotSupported spec.scope"),
        ("spec.names.listKind: Toy", "Invalid spec.names.listKind"),
        ("spec.names.shortNames: [t, T]", "Invalid spec.names.shortNames[1]"),
        ("spec.versions.0.name: V1", "Invalid spec.versions[0].name, Invalid spec.version"),
        ("spec.versions.0.schema: null", "Required spec.versions[0].schema.openAPIV3Schema"),
        ("spec.versions.0.deprecationWarning: old", "Invalid spec.versions[0].deprecationWarning"),
        ("spec.versions: []", "Invalid spec.versions, Invalid status.storedVersions"),
        (second, "Invalid spec.versions, Invalid status.storedVersions"),
        ("spec.preserveUnknownFields: true", "Invalid spec.preserveUnknownFields"),
    ];
    assert_creates(&sample(), &cases);
}

#[test]
fn a_group_of_the_kubernetes_project_needs_approval() {
    let mut crd = edited(&sample(), "metadata.name: toys.a.k8s.io, spec.group: a.k8s.io");
    let cases = [("", "Required"), ("yes", "Invalid"), ("unapproved, a test", ""), ("https://example.com/1", "")];
    for (annotation, problem) in cases {
        crd.set("metadata.annotations", map! {"api-approved.kubernetes.io": annotation});
        let found = summary(&write(crd.clone(), None, "").1);
        assert_eq!(found.trim_end_matches(" metadata.annotations[api-approved.kubernetes.io]"), problem);
    }
}

#[test]
fn what_versions_share_is_reported_below_the_spec() {
    let column = "spec.versions.0.additionalPrinterColumns: [{name: A, type: text, jsonPath: .a}]";
    let second = "spec.versions.1: {name: v2, schema: {openAPIV3Schema: {type: object}}}";
    let scale = "spec.versions.0.subresources.scale: {specReplicasPath: .status.a, statusReplicasPath: .status.a}";
    let cases = [
        (column, "Invalid spec.additionalPrinterColumns[0].type"),
        (&format!("{column}, {second}"), "Invalid spec.versions[0].additionalPrinterColumns[0].type"),
        (scale, "Invalid spec.subresources.scale.specReplicasPath"),
    ];
    assert_creates(&sample(), &cases);
}

#[test]
fn a_selectable_field_is_a_declared_scalar() {
    let properties = "{a: {type: string}, m: {type: object, additionalProperties: {type: integer}}}";
    let crd = edited(&sample(), &format!("spec.versions.0.schema.openAPIV3Schema.properties: {properties}"));
    let cases = [
        (".m.k", ""),
        (".a", "Duplicate"),
        (".m", "Invalid"),
        (".b", "Invalid"),
        ("é", "Invalid"),
        (".m[k]", "Invalid"),
    ];
    for (path, problem) in cases {
        let changes = format!("spec.versions.0.selectableFields: [{{jsonPath: .a}}, {{jsonPath: '{path}'}}]");
        let found = summary(&write(edited(&crd, &changes), None, "").1);
        assert_eq!(found.trim_end_matches(" spec.selectableFields[1].jsonPath"), problem, "{path}");
    }
}

#[test]
fn conversion_settings_fit_the_strategy() {
    let hook =
        "{strategy: Webhook, webhook: {clientConfig: {url: 'https://example.com'}, conversionReviewVersions: [v1]}}";
    let crd = edited(&sample(), &format!("spec.conversion: {hook}"));
    let cases = [
        ("spec.conversion.webhook.clientConfig.caBundle: Cg==", ""),
        ("spec.conversion.webhook.conversionReviewVersions: [v2]", "Invalid spec.conversion.conversionReviewVersions"),
        ("spec.conversion.webhook.clientConfig: null", "Required spec.conversion.webhookClientConfig"),
        (
            "spec.conversion.strategy: None",
            "Forbidden spec.conversion.webhookClientConfig, Forbidden spec.conversion.conversionReviewVersions",
        ),
    ];
    assert_creates(&crd, &cases);
    assert_updates(&established(&crd), "", &[(cases[0].0, "Invalid spec.conversion.webhookClientConfig.caBundle")]);
}

#[test]
fn an_established_definition_keeps_its_scope_kind_and_stored_versions() {
    let changes = "spec.scope: Cluster, spec.names.kind: Game";
    assert_updates(&created(&sample()), "", &[(changes, "")]);
    let cases = [
        (changes, "Invalid spec.scope, Invalid spec.names.kind"),
        ("spec.versions.0.name: v2", "Invalid status.storedVersions[0]"),
    ];
    assert_updates(&established(&sample()), "", &cases);
}

#[test]
fn deletion_waits_for_the_objects() {
    let mut crd = established(&sample());
    crd.set("metadata.deletionTimestamp", NOW);
    resource(&crd).rules.begin_deletion(&mut crd, NOW.parse().unwrap());
    assert_eq!(crd.finalizers(), ["customresourcecleanup.apiextensions.k8s.io"]);
    assert_eq!(crd.at("status.conditions").items()[2]["reason"], "InstanceDeletionPending");
    let settled = settle_status(&crd, &[], NOW.parse().unwrap());
    assert_eq!(settled["conditions"].items()[2]["reason"], "InstanceDeletionInProgress");
}

#[test]
fn the_root_is_a_plain_object() {
    let cases = [
        ("{type: string}", "Invalid .type"),
        ("{type: object, nullable: true}", "Forbidden .nullable"),
        ("{type: object, $schema: draft}", "Invalid "),
        ("{type: object, additionalProperties: true}", "Forbidden .additionalProperties"),
        ("{type: object, anyOf: [{properties: {a: {}}}]}", "Required .properties[a]"),
        ("{type: object, properties: {kind: {type: string, default: Toy}}}", "Forbidden .properties[kind].default"),
        ("{type: object, properties: {metadata: {type: object, properties: {name: {type: string}}}}}", ""),
        (
            "{type: object, properties: {metadata: {type: object, required: [labels]}}}",
            "Forbidden .properties[metadata]",
        ),
    ];
    cases.iter().for_each(|(root, expected)| assert_eq!(check_root(yaml(root)), *expected, "{root}"));
}

#[test]
fn a_schema_is_structural() {
    assert_members(&[
        ("", "Required type"),
        ("type: text", "NotSupported type"),
        ("type: array", "Required items"),
        ("type: array, items: [{type: string}]", "Forbidden items"),
        ("type: string, pattern: '(?=a)'", "Invalid pattern"),
        ("type: string, $ref: a", "Forbidden $ref"),
        ("type: string, not: {description: d}", "Forbidden not.description"),
        ("type: string, oneOf: [{type: string}]", "Forbidden oneOf[0].type"),
        ("x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]", ""),
        ("x-kubernetes-int-or-string: true, allOf: [{anyOf: [{type: integer}, {type: string}]}]", ""),
        ("type: object, x-kubernetes-preserve-unknown-fields: false", "Invalid x-kubernetes-preserve-unknown-fields"),
        ("type: object, x-kubernetes-embedded-resource: true", "Required properties"),
        (
            "type: object, properties: {b: {type: string}}, additionalProperties: false",
            "Forbidden additionalProperties",
        ),
        ("type: string, x-kubernetes-map-type: atomic", "Invalid type"),
        ("type: string, format: colour", r#"Warning unrecognized format "colour""#),
    ]);
}

#[test]
fn the_items_of_typed_lists_can_be_told_apart() {
    let list = |kind: &str, items: &str| {
        format!("type: array, x-kubernetes-list-type: {kind}, items: {{type: object, {items}}}")
    };
    let keyed = |items: &str| list("map, x-kubernetes-list-map-keys: [k]", items);
    assert_members(&[
        (&list("bag", ""), "NotSupported x-kubernetes-list-type"),
        (&list("set", ""), "Invalid items.x-kubernetes-map-type"),
        (&list("map", ""), "Required x-kubernetes-list-map-keys"),
        (&keyed(""), "Invalid x-kubernetes-list-map-keys"),
        (&keyed("properties: {k: {type: string}}"), "Required items.properties[k].default"),
        (&keyed("properties: {k: {type: string, default: d}}"), ""),
        (&keyed("required: [k], properties: {k: {type: object}}"), "Invalid items.properties[k].type"),
    ]);
}

#[test]
fn a_default_fits_its_schema() {
    let embedded = |name: &str| {
        let metadata = format!("{{type: object, properties: {{name: {{type: string, default: {name}}}}}}}");
        format!("type: object, x-kubernetes-embedded-resource: true, properties: {{metadata: {metadata}}}")
    };
    assert_members(&[
        ("type: integer, maximum: 3, default: 4", "Invalid default"),
        ("type: integer, default: '4'", "TypeInvalid default"),
        ("type: object, default: {b: 1}", "Invalid default"),
        ("type: object, required: [b], default: {}", "Required default.b"),
        (&embedded("a"), ""),
        (&embedded("a/b"), "Invalid properties[metadata].properties[name].default"),
    ]);
}

#[test]
fn rules_compile_and_hold_for_defaults() {
    assert_members(&[
        ("type: integer, x-kubernetes-validations: [{rule: self > 0}]", ""),
        ("type: integer, x-kubernetes-validations: [{rule: self.b}]", "Invalid x-kubernetes-validations[0].rule"),
        ("type: integer, x-kubernetes-validations: [{rule: self > 0}], default: 0", "Invalid default"),
    ]);
}

#[test]
fn the_deepest_schema_fits_the_stack() {
    let nested = (8..MAX_DEPTH).fold(value!({"type": "string"}), |items, _| map! {"type": "array", "items": items});
    assert_eq!(check_root(map! {"type": "object", "properties": map! {"a": nested}}), "");
}
