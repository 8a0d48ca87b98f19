//! What the compiled samples do.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Affinity;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skeg::prelude::*;
use skeg::scheme::Registrable;

use crate::samples::_3_way_example_com::v1 as hostile;
use crate::samples::example_com::v1::{Worker, WorkerAction, WorkerSelector, WorkerSourceChoice, WorkerSpec};
use crate::samples::example_com::v1beta1;

/// Decodes an object of the kind `K` with these fields, and checks that it encodes as it was.
fn round_trip<K: Registrable>(mut object: Value) -> K {
    object["apiVersion"] = K::api_version(&()).into();
    object["kind"] = K::kind(&()).into();
    object["metadata"] = json!({"name": "a"});
    let typed: K = serde_json::from_str(&object.to_string()).unwrap();
    assert_eq!(json!(typed), object);
    typed
}

fn spec(spec: Value) -> WorkerSpec {
    round_trip::<Worker>(json!({"spec": spec})).spec
}

#[test]
fn a_generated_type_is_a_kind() {
    let resource = ResourceType::of::<Worker>();
    assert_eq!(
        (&*resource.gvk.api_version(), &*resource.plural, resource.namespaced),
        ("example.com/v1", "workers", true)
    );
    assert!(!ResourceType::of::<hostile::Result>().namespaced);

    let codecs = Scheme::builder().kind::<Worker>().build().unwrap().codecs().strict();
    let object = codecs.decode("{apiVersion: example.com/v1, kind: Worker, metadata: {name: a}, spec: {}}").unwrap();
    assert_eq!(object.downcast_ref(), Some(&Worker::new("a", WorkerSpec::default())));
}

#[test]
fn a_core_affinity_goes_in_and_versions_share_their_types() {
    let spec = WorkerSpec { affinity: Some(Affinity::default()), ..WorkerSpec::default() };
    let wanted = json!({"apiVersion": "example.com/v1beta1", "kind": "Worker", "metadata": {"name": "a"}, "spec": {"affinity": {}}});
    assert_eq!(json!(v1beta1::Worker::new("a", spec)), wanted);
}

#[test]
fn an_enum_keeps_each_spelling_and_any_value_that_it_does_not_know() {
    use WorkerAction::{Drop, DropLowercase, Empty, Itself, N12, NotEqual, Other, Unlisted};
    let known =
        [("Drop", Drop), ("drop", DropLowercase), ("", Empty), ("self", Itself), ("1.2", N12), ("!=", NotEqual)];
    for (text, action) in known.into_iter().chain([("Other", Other), ("newer", Unlisted("newer".into()))]) {
        assert_eq!(spec(json!({"action": text})).action, Some(action));
    }
}

#[test]
fn fields_that_exclude_each_other_are_an_enum() {
    let selector = |selector| spec(json!({"selector": selector})).selector.unwrap();
    assert_eq!(selector(json!({"matchLabels": {}})), WorkerSelector::MatchLabels(BTreeMap::new()));
    assert_eq!(selector(json!({"matchExpressions": []})), WorkerSelector::MatchExpressions(Vec::new()));
    for other in [json!({"matchNewer": 1}), json!({"matchLabels": {}, "matchExpressions": []})] {
        assert!(matches!(selector(other), WorkerSelector::Other(_)));
    }

    let sources = spec(json!({"sources": [{"name": "a", "git": "url"}, {"name": "b"}]})).sources.unwrap();
    assert_eq!(sources[0].choice, WorkerSourceChoice::Git("url".into()));
    assert_eq!(sources[1].choice, WorkerSourceChoice::default());
}

#[test]
fn absent_null_and_zero_stay_apart() {
    for (given, paused) in
        [(json!({}), None), (json!({"paused": null}), Some(None)), (json!({"paused": false}), Some(Some(false)))]
    {
        assert_eq!(spec(given).paused, paused);
    }
    assert_eq!(spec(json!({"config": null, "replicas": 0, "load": 0.5, "port": "80"})).replicas, Some(0));
    let status = json!({"since": "2001-02-03T04:05:06.789+01:00"});
    assert!(round_trip::<Worker>(json!({"spec": {}, "status": status})).status.is_some());
}

#[test]
fn preserved_fields_survive() {
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "b"}, "spec": {"a": [null, 1]}});
    let spec = spec(json!({"template": pod, "config": [{"any": i64::MAX}]}));
    assert_eq!(Vec::from_iter(spec.template.unwrap().other.keys()), ["spec"]);

    let result = round_trip::<hostile::Result>(json!({"extra": null, "spec": {"other": "a", "more": {"b": 1}}}));
    assert_eq!(Vec::from_iter(result.other.keys()), ["extra"]);
    assert_eq!(Vec::from_iter(result.spec.unwrap().other2.keys()), ["more"]);
}

#[test]
fn awkward_names_reach_their_own_fields() {
    let mut spec =
        json!({"max-size": 1, "maxSize": 2, "max_size": 3, "boxes": [{"option": {}}], "strings": {"b": "a"}});
    for name in ["", "\"]{}\n\\\u{202e}", "2xx", "größe", "self", "type"] {
        spec[name] = name.into();
    }
    let spec = round_trip::<hostile::Result>(json!({"spec": spec})).spec.unwrap();
    assert_eq!((spec.max_size, spec.type_.as_deref(), spec.other2.len()), (Some(2), Some("type"), 0));
}

#[test]
fn generated_types_fit_in_a_kind_of_ones_own() {
    #[derive(CustomResource, Schema, Serialize, Deserialize)]
    #[skeg(group = "example.com", version = "v1", kind = "Pool")]
    struct PoolSpec {
        worker: WorkerSpec,
    }
    let crd = json!(Pool::crd().unwrap());
    let worker = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/worker/properties";
    assert_eq!(crd.pointer(worker).unwrap()["action"]["enum"].as_array().map(Vec::len), Some(7));
}
