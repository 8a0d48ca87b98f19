//! Requests that are small as bytes, and would be huge as a tree or as an answer.

use http::{Request, header};
use skeg_codec::Format;
use skeg_core::{MAX_VALUES, Value, map, value};

use crate::harness::{Api, named};

const PODS: &str = "/api/v1/namespaces/default/pods";
const WIDGETS: &str = "/apis/example.com/v1/widgets";

async fn with_widgets(spec: Value) -> Api {
    let api = Api::start().await;
    let schema = value!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let crd = value!({
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Widget", "plural": "widgets"},
            "scope": "Cluster",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    api.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", &crd).await.expect(201);
    api
}

fn widget(spec: Value) -> Value {
    map! {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map! {"name": "a"}, "spec": spec}
}

fn many(item: Value, count: usize) -> Value {
    Value::List(vec![item; count])
}

#[tokio::test]
async fn too_many_values_are_refused_in_every_format() {
    let (api, mut pod) = (Api::start().await, named("a"));
    pod.set("spec.containers", many(map! {"name": ""}, MAX_VALUES / 2));
    let mut protobuf = Vec::new();
    skeg_codec::encode(&pod, Format::Protobuf, &skeg_schema::builtin::kind("v1", "Pod").unwrap(), &mut protobuf);
    let aliased = format!("#{}\n[&a [{}], {}]", " ".repeat(20_000), "0,".repeat(1000), "*a,".repeat(MAX_VALUES / 1000));
    for (format, body) in
        [(Format::Json, pod.to_string().into()), (Format::Protobuf, protobuf), (Format::Yaml, aliased.into())]
    {
        let status =
            api.send(Request::post(PODS).header(header::CONTENT_TYPE, format.media_type()), body).await.expect(400);
        assert!(status["message"].text().contains("at most 200000 values"), "{status}");
    }
}

#[tokio::test]
async fn an_object_cannot_grow_past_what_an_update_may_hold() {
    let api = with_widgets(value!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})).await;
    let half = || many(0.into(), MAX_VALUES / 2);
    api.post(WIDGETS, &widget(map! {"a": half()})).await.expect(201);
    api.patch(&format!("{WIDGETS}/a"), &map! {"spec": map! {"b": half()}}).await.expect(413);
}

#[tokio::test]
async fn defaults_that_a_list_multiplies_make_an_object_too_large_even_in_a_dry_run() {
    let item = value!({"type": "object", "properties": {"a": {"type": "string", "default": "x".repeat(500_000)}}});
    let api = with_widgets(value!({"type": "array", "items": item})).await;
    let status = api.post(&format!("{WIDGETS}?dryRun=All"), &widget(many(map! {}, 100))).await.expect(413);
    assert!(status["message"].text().contains("store: 600"), "{status}");
}

#[tokio::test]
async fn only_the_first_errors_are_reported() {
    let list = |keywords: Value| {
        let mut list = value!({"type": "array", "maxItems": 1000, "items": {"type": "integer"}});
        list.make_map().extend(keywords.members().clone());
        value!({"type": "object", "maxProperties": 1, "additionalProperties": list})
    };
    let twice = || Value::from_iter((0..1000).map(|number: i64| number / 2));
    let ruled = value!({"items": {"type": "integer", "x-kubernetes-validations": [{"rule": "self < 0"}]}});
    for (keywords, key, causes) in [
        (value!({"items": {"type": "integer", "maximum": -1}}), "a".into(), 200),
        (value!({"items": {"type": "integer", "maximum": -1}}), "a".repeat(600_000), 1),
        (value!({"x-kubernetes-list-type": "set"}), "a".into(), 200),
        (ruled, "a".into(), 200),
    ] {
        let spec = Value::Map([(key, twice())].into_iter().collect());
        let status = with_widgets(list(keywords.clone())).await.post(WIDGETS, &widget(spec)).await.expect(422);
        assert_eq!(status.at("details.causes").items().len(), causes, "{keywords}");
    }
    let mut pod = named("a");
    pod.set("spec.containers", many(map! {}, 1000));
    assert_eq!(Api::start().await.post(PODS, &pod).await.expect(422).at("details.causes").items().len(), 200);
}
