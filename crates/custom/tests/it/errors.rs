//! What cannot be a valid CRD for reasons that a macro cannot see.

use std::collections::BTreeMap;

use serde_json::Value;
use skeg_custom::CustomResource;

use crate::{parts, sample};

/// For each spec, the start of its error.
macro_rules! refused {
    ($($spec:item => $message:literal,)*) => {$({
        sample! { $spec }
        let error = Sample::crd().expect_err($message).to_string();
        assert!(error.starts_with(concat!("Sample.example.com: ", $message)), "{error}");
    })*};
}

#[test]
fn a_shape_that_no_crd_has_is_an_error_with_its_path() {
    parts! {
        struct Folder { entries: Vec<Entry> }
        struct Entry { folder: Option<Box<Folder>> }
        enum Never {}
    }
    refused! {
        struct Spec { a: Folder } => "spec.a.entries[*].folder: `Folder` contains itself, and a CRD cannot be recursive",
        struct Spec { a: (u8, String) } => "spec.a: the items of a list have one schema, and this tuple's differ",
        struct Spec { a: Never } => "spec.a: this type has no values",
        struct Spec { a: u8, #[serde(flatten)] b: BTreeMap<String, u8> }
            => "spec: a CRD cannot check the values of a map beside named fields",
        #[serde(untagged)] enum Spec { A(BTreeMap<String, u8>), B(BTreeMap<String, bool>) }
            => "spec: variants share this place but disagree on the values of a map",
        #[serde(tag = "t")] enum Spec { A { #[skeg(immutable)] x: u8 }, B { x: u8 } }
            => "spec.x: variants share this place but disagree on its x-kubernetes-validations",
        enum Spec { A, B { #[skeg(immutable)] x: u8 } } => "spec: rules cannot see into a value that may have several types",
    }
}

#[test]
fn a_constraint_that_does_not_fit_is_an_error() {
    parts! { struct Item { optional: Option<u8>, list: Vec<u8> } }
    refused! {
        struct Spec { #[skeg(max_length = 1)] a: Vec<u8> } => "spec.a: maxLength does not apply to a value of type array",
        struct Spec { #[skeg(format = "uuid")] a: u8 } => "spec.a: format does not apply to a value of type integer",
        struct Spec { #[skeg(items(minimum = 1))] a: u8 } => "spec.a: items does not apply to a value of type integer",
        struct Spec { #[skeg(minimum = 300)] a: u8 } => "spec.a: minimum 300 is above maximum 255",
        struct Spec { #[skeg(multiple_of = 0)] a: u8 } => "spec.a: multipleOf must be above zero",
        struct Spec { #[skeg(minimum = 1)] #[serde(default)] a: u8 } => "spec.a: the default is not valid: Invalid value: 0",
        struct Spec { #[skeg(rule = "self > 0")] #[serde(default)] a: u8 } => "spec.a: the default is not valid",
        struct Spec { #[skeg(immutable)] a: Value } => "spec.a: rules cannot see into",
        struct Spec { #[skeg(list_type = "map")] a: Vec<Item> } => "spec.a: `list_type = \"map\"` needs `list_map_keys`",
        struct Spec { #[skeg(list_type = "set")] a: Vec<Option<u8>> } => "spec.a: the items of a set or of a list with keys",
        struct Spec { #[skeg(list_map_keys("id"))] a: Vec<Item> } => "spec.a: the key \"id\" is not a field of the items",
        struct Spec { #[skeg(list_map_keys("list"))] a: Vec<Item> } => "spec.a: the key \"list\" must be a scalar",
        struct Spec { #[skeg(list_map_keys("optional"))] a: Vec<Item> } => "spec.a: the key \"optional\" must be required",
    }
}

#[test]
fn a_rule_that_a_server_would_refuse_is_an_error() {
    refused! {
        #[skeg(rule = "self.b > 0")] struct Spec { a: u8 }
            => "properties[spec].x-kubernetes-validations[0].rule: Invalid value",
        struct Spec { #[skeg(items(immutable, max_length = 1))] a: Vec<String> }
            => "properties[spec].properties[a].items.x-kubernetes-validations[0].rule: Invalid value",
        struct Spec { #[skeg(items(rule = "isIP(self)"))] a: Vec<String> }
            => "properties[spec].properties[a].items.x-kubernetes-validations[0].rule: Forbidden: estimated rule cost",
    }
}

#[test]
fn a_path_to_the_wrong_field_is_an_error() {
    refused! {
        #[skeg(column(name = "A", path = ".spec.b"))] struct Spec { a: u8 }
            => "the column .spec.b names no field: \"b\" is not among [\"a\"]",
        #[skeg(selectable = ".spec.a")] struct Spec { a: Vec<u8> }
            => "the selectable field .spec.a must be of type string or integer or boolean",
        #[skeg(status = Spec, scale(spec_replicas = ".spec.a", status_replicas = ".status.a"))] struct Spec { a: String }
            => "the scale path .spec.a must be of type integer",
    }
}
