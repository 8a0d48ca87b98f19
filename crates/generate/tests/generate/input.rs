//! What is read, and what is refused.

use crate::{SAMPLES, crd, module};

#[test]
fn the_form_and_order_of_the_input_do_not_matter() {
    let (first, second) = SAMPLES.split_once("---\n").unwrap();
    let objects = skeg_codec::Manifest::read(SAMPLES.as_bytes()).unwrap().into_objects();
    let list = skeg_core::value!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    let windows = format!("\u{feff}{}", SAMPLES.replace('\n', "\r\n"));
    let bundle = format!("---\n# Nothing.\n---\n{{apiVersion: v1, kind: Namespace}}\n---\n{SAMPLES}---\n");
    for files in [&[second, first][..], &[SAMPLES, first], &[&list], &[&windows], &[&bundle, ""]] {
        assert_eq!(module(files), module(&[SAMPLES]));
    }
}

#[test]
fn a_bad_crd_is_refused_with_its_line_and_field() {
    let good = crd("a: {type: string}");
    let spec = "line 13: spec.versions[0].schema.openAPIV3Schema.properties.spec.properties";
    let deep = format!("{}{{type: string}}{}", "{type: array, items: ".repeat(200), "}".repeat(200));
    for (file, wanted) in [
        (good.replace("k8s.io/v1", "k8s.io/v1beta1"), "line 1: apiVersion: must be apiextensions.k8s.io/v1".into()),
        (good.replace("example.com", "7"), "line 4: spec.group: Required value".into()),
        (good.replace("Cluster", "cluster"), "line 5: spec.scope: must be Namespaced or Cluster".into()),
        (good.replace("plural", "singular"), "line 6: spec.names.plural: Required value".into()),
        (good.replace("versions", "version"), "spec.versions: Required value".into()),
        (good.replace("openAPIV3", "openApiV3"), "schema.openAPIV3Schema: expected a schema, found null".into()),
        (crd("a: {type: str}"), format!("{spec}.a.type: must be one of array, boolean")),
        (crd("a: {description: b}"), format!("{spec}.a.type: must be one of")),
        (crd("a: string"), format!("{spec}.a: expected a schema, found string")),
        (crd("a: {type: array}"), format!("{spec}.a.items: expected a schema")),
        (crd("a: {$ref: b}"), format!("{spec}.a.$ref: a CRD cannot have references")),
        (crd("a: {type: object, required: true}"), format!("{spec}.a.required: must be a list")),
        (crd("a: {type: object, properties: [b]}"), format!("{spec}.a.properties: must be a map")),
        (crd("a: {type: string}, a: {type: integer}"), format!("{spec}.a: duplicate field")),
        (crd(&format!("a: {deep}")), "may nest at most 127 deep".into()),
        (format!("{good}---\n{}", crd("")), "line 20: spec.names.kind: Net of example.com/v1 has another".into()),
        ("{apiVersion: v1, kind: Namespace}".into(), "the input has no CustomResourceDefinition".into()),
    ] {
        let error = module(&[&file]).unwrap_err();
        assert!(error.contains(&wanted), "{error}");
    }
}
