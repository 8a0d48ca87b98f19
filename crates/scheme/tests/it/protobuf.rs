//! Protobuf with the types of `k8s-openapi`, which the codec's own tests do without.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde::de::DeserializeOwned;
use skeg_codec::protobuf::fits;

use crate::builtin_kinds::{Visit, table_entry, visit_all};

#[derive(Default)]
struct Misfits {
    visited: usize,
    kinds: Vec<&'static str>,
}

impl Visit for Misfits {
    fn kind<K: k8s_openapi::Resource + DeserializeOwned + 'static>(&mut self) {
        self.visited += 1;
        if !table_entry::<K>().is_some_and(fits::<K>) {
            self.kinds.push(std::any::type_name::<K>());
        }
    }
}

#[test]
fn the_table_has_every_field_of_every_kind() {
    let mut misfits = Misfits::default();
    visit_all(&mut misfits);
    assert!(misfits.visited > 90 && misfits.kinds.is_empty(), "of {}: {:#?}", misfits.visited, misfits.kinds);
}

#[test]
fn the_deepest_schema_does_not_overflow_the_stack() {
    let scheme = skeg_scheme::Scheme::builder().builtins().build().unwrap();
    let read = |depth: usize| {
        let schema = r#"{"not":"#.repeat(depth) + "{}" + &"}".repeat(depth);
        let spec = format!(r#"{{"versions": [{{"schema": {{"openAPIV3Schema": {schema}}}}}]}}"#);
        let json = format!(
            r#"{{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {spec}}}"#
        );
        let object = scheme.codecs().decode(json).unwrap();
        let bytes = scheme.codecs().format(skeg_scheme::Format::Protobuf).encode(&object).unwrap();
        let id = table_entry::<CustomResourceDefinition>().unwrap();
        let from_protobuf = skeg_codec::protobuf::from_slice::<CustomResourceDefinition>(&bytes, id);
        [from_protobuf.is_ok(), object.convert::<CustomResourceDefinition>().is_ok()]
    };
    assert_eq!([read(100), read(245)], [[true; 2], [false; 2]]);
}
