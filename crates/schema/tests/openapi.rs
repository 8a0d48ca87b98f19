//! The published documents are whole, and say what kubectl looks for.

use std::collections::HashSet;

use skeg_core::{GroupVersionKind, MAX_DEPTH, Value, map, value};
use skeg_schema::openapi::{self, Published};
use skeg_schema::{ApiResource, builtin};

const DEPLOYMENT: &str = "/apis/apps/v1/namespaces/{namespace}/deployments/{name}";

fn parse(json: &[u8]) -> Value {
    serde_json::from_slice(json).expect("JSON")
}

fn built_in(wanted: impl Fn(&GroupVersionKind) -> bool) -> Vec<Published<'static>> {
    builtin::resources().iter().filter(|api| wanted(&api.gvk)).map(|api| Published { api, custom: None }).collect()
}

fn widgets() -> ApiResource {
    let deployments = built_in(|gvk| gvk.kind == "Deployment")[0].api.clone();
    let gvk = GroupVersionKind::new("toys.example.com/v1", "Widget");
    let subresources = deployments.subresources.into_iter().filter(|found| found.name == "scale").collect();
    ApiResource { gvk, list_kind: "Widgets".into(), plural: "widgets".into(), subresources, ..deployments }
}

fn visit(value: &Value, each: &mut impl FnMut(&Value)) {
    each(value);
    value.members().values().chain(value.items()).for_each(|inner| visit(inner, each));
}

fn assert_whole(document: &Value) {
    let mut ids = HashSet::new();
    visit(document, &mut |node| {
        if let Some(pointer) = node["$ref"].as_str() {
            assert!(!pointer.split('/').skip(1).fold(document, |node, key| &node[key]).is_null(), "{pointer}");
        }
        if let Some(id) = node["operationId"].as_str() {
            assert!(ids.insert(id.to_owned()), "{id}");
        }
    });
    assert!(!ids.is_empty());
}

#[test]
fn every_reference_resolves_and_every_operation_has_its_own_id() {
    let (api, schema) = (widgets(), value!({"type": "object"}));
    let mut all = built_in(|_| true);
    all.push(Published { api: &api, custom: Some(&schema) });
    assert_whole(&parse(&openapi::v2(&all)));
    for version in all.chunk_by(|a, b| a.api.gvk.api_version() == b.api.gvk.api_version()) {
        assert_whole(&parse(&openapi::v3(version)));
    }
}

#[test]
fn a_patch_names_its_kind_parameters_and_media_types() {
    let document = parse(&openapi::v3(&built_in(|gvk| gvk.group == "apps")));
    let patch = &document["paths"][DEPLOYMENT]["patch"];
    assert_eq!(patch["operationId"], "patchAppsV1NamespacedDeployment");
    assert_eq!(
        patch["x-kubernetes-group-version-kind"],
        value!({"group": "apps", "version": "v1", "kind": "Deployment"})
    );
    let parameters: Vec<_> = patch["parameters"].items().iter().map(|parameter| parameter["name"].text()).collect();
    assert_eq!(parameters, ["dryRun", "fieldManager", "fieldValidation", "force"]);
    assert!(patch.at("requestBody.content").get("application/strategic-merge-patch+json").is_some());
}

#[test]
fn built_in_fields_carry_their_merge_rules_and_choices() {
    let document = parse(&openapi::v3(&built_in(|gvk| ["Pod", "CertificateSigningRequest"].contains(&&*gvk.kind))));
    let schemas = document.at("components.schemas");
    let mut volumes = schemas["io.k8s.api.core.v1.PodSpec"].at("properties.volumes").clone();
    volumes.remove("description");
    let wanted = value!({
        "type": "array",
        "items": {"default": {}, "allOf": [{"$ref": "#/components/schemas/io.k8s.api.core.v1.Volume"}]},
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["name"],
        "x-kubernetes-patch-strategy": "merge,retainKeys",
        "x-kubernetes-patch-merge-key": "name",
    });
    assert_eq!(volumes, wanted);
    let request = &schemas["io.k8s.api.certificates.v1.CertificateSigningRequestSpec"];
    assert_eq!(request["required"], value!(["request", "signerName"]));
    assert!(request.at("properties.usages.items.enum").items().contains(&"client auth".into()));
}

#[test]
fn every_kind_is_described_if_and_only_if_the_feature_is_on() {
    let document = parse(&openapi::v2(&built_in(|_| true)));
    for (name, schema) in document["definitions"].members() {
        if !name.ends_with("List") && !name.ends_with("WatchEvent") && schema.at("properties.kind.type") == "string" {
            assert_eq!(schema.get("description").is_some(), cfg!(feature = "descriptions"), "{name}");
        }
    }
}

#[test]
fn custom_schemas_are_published_as_far_as_each_version_can_express_them() {
    let either = value!([{"type": "integer"}, {"type": "string"}]);
    let open = value!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {"a": {}}});
    let nullable = value!({"required": ["a", "b"], "properties": {"a": {"type": "string", "nullable": true}}});
    for (written, v3, v2) in [
        (
            value!({"type": "integer", "default": 1, "example": 2, "not": {"enum": [3]}}),
            value!({"type": "integer", "default": 1, "not": {"enum": [3]}}),
            value!({"type": "integer"}),
        ),
        (
            value!({"x-kubernetes-int-or-string": true}),
            value!({"x-kubernetes-int-or-string": true, "anyOf": either}),
            value!({"x-kubernetes-int-or-string": true}),
        ),
        (open.clone(), open, value!({"x-kubernetes-preserve-unknown-fields": true})),
        (nullable.clone(), nullable, value!({"required": ["b"], "properties": {"a": {}}})),
    ] {
        let (api, root) = (widgets(), value!({"type": "object", "properties": {"spec": written}}));
        let published = [Published { api: &api, custom: Some(&root) }];
        let spec = |schemas: &Value| schemas["com.example.toys.v1.Widget"].at("properties.spec").clone();
        assert_eq!(spec(parse(&openapi::v3(&published)).at("components.schemas")), v3);
        assert_eq!(spec(&parse(&openapi::v2(&published))["definitions"]), v2);
    }
}

/// The fields numbered `wanted` of a message that has only length-delimited ones.
fn fields(mut message: &[u8], wanted: usize) -> Vec<&[u8]> {
    fn varint(bytes: &mut &[u8]) -> usize {
        let (digits, rest) = bytes.split_at(bytes.iter().take_while(|byte| **byte >= 0x80).count() + 1);
        *bytes = rest;
        digits.iter().rev().fold(0, |number, digit| number << 7 | usize::from(digit & 0x7f))
    }
    let mut found = Vec::new();
    while !message.is_empty() {
        let (tag, length) = (varint(&mut message), varint(&mut message));
        found.extend((tag == wanted << 3 | 2).then(|| &message[..length]));
        message = &message[length..];
    }
    found
}

#[test]
fn the_protobuf_document_has_the_paths_and_definitions_of_the_json_one() {
    let resources = built_in(|gvk| gvk.group == "apps");
    let (json, protobuf) = (parse(&openapi::v2(&resources)), openapi::v2_protobuf(&resources));
    for (section, number, entry) in [("paths", 8, 2), ("definitions", 9, 1)] {
        let entries = fields(fields(&protobuf, number)[0], entry);
        let names: HashSet<_> = entries.iter().map(|entry| fields(entry, 1)[0]).collect();
        assert_eq!(names, json[section].members().keys().map(|name| name.as_bytes()).collect());
    }
}

#[test]
fn the_deepest_schema_is_published_whole() {
    let root = (1..MAX_DEPTH).fold(map!("title": "leaf"), |inner, _| map!("additionalProperties": inner));
    for publish in [openapi::v3, openapi::v2, openapi::v2_protobuf] {
        let document = publish(&[Published { api: &widgets(), custom: Some(&root) }]);
        assert!(document.windows(4).any(|bytes| bytes == b"leaf"));
    }
}
