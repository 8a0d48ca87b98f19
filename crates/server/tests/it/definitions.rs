use std::sync::atomic::{AtomicUsize, Ordering};

use skeg_core::{Value, value};
use skeg_server::Config;
use skeg_store::{Limits, Store};

use crate::admission::mock::Mock;
use crate::harness::{Api, names};

pub(crate) const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
pub(crate) const WIDGETS: &str = "/apis/example.com/v1/namespaces/default/widgets";
const NAME: &str = "widgets.example.com";

pub(crate) fn definition(spec: Value) -> Value {
    let schema = value!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    value!({
        "metadata": {"name": NAME},
        "spec": {
            "group": "example.com", "scope": "Namespaced", "names": {"plural": "widgets", "kind": "Widget"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

pub(crate) fn widget(name: &str, spec: Value) -> Value {
    skeg_core::map! {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": value!({"name": name}), "spec": spec}
}

fn coloured(default: Option<&str>) -> Value {
    let mut crd =
        definition(value!({"type": "object", "properties": {"colour": {"type": "string", "default": default}}}));
    crd.make_at("spec.versions").items_mut()[0].set("selectableFields", value!([{"jsonPath": ".spec.colour"}]));
    crd
}

#[tokio::test]
async fn a_definition_is_served_when_its_create_returns_and_after_a_restart() {
    let api = Api::start().await;
    api.post(CRDS, &coloured(None)).await.expect(201);
    let created = api.post(WIDGETS, &widget("a", value!({}))).await.expect(201);
    let api = api.restart(Config::default()).await;
    assert_eq!(api.get(&format!("{WIDGETS}/a")).await.expect(200), created);
    assert!(api.get("/openapi/v3/apis/example.com/v1").await.expect(200).to_string().contains("colour"));
}

#[tokio::test]
async fn groups_come_and_go_with_their_definitions_whatever_the_store_remembers() {
    for limits in [Limits::default(), Limits { log_bytes: 0, ..Limits::default() }] {
        let api = Api::on(Store::memory(limits), Config::default()).await;
        let groups = async || {
            let listed = api.get("/apis").await.expect(200);
            let names = listed["groups"].items().iter().map(|group| group["name"].text().to_owned());
            Vec::from_iter(names.filter(|name| name.ends_with(".com")))
        };
        for group in ["c.com", "a.com", "b.com", "apiextensions.k8s.io"] {
            let mut crd = coloured(None);
            crd.set("metadata.name", format!("widgets.{group}"));
            crd.set("metadata.annotations", value!({"api-approved.kubernetes.io": "unapproved"}));
            crd.set("spec.group", group);
            api.post(CRDS, &crd).await.expect(201);
            api.get(&format!("/apis/{group}/v1/widgets")).await.expect(200);
        }
        assert_eq!(groups().await, ["a.com", "b.com", "c.com"]);
        for group in ["b.com", "apiextensions.k8s.io"] {
            api.delete(&format!("{CRDS}/widgets.{group}")).await.expect(200);
            // A watch might expire here.
            while api.get(&format!("/apis/{group}/v1/widgets")).await.code != 404 {
                tokio::task::yield_now().await;
            }
        }
        assert_eq!(groups().await, ["a.com", "c.com"]);
        assert_eq!(names(&api.get(CRDS).await.expect(200)), ["widgets.a.com", "widgets.c.com"]);
    }
}

#[tokio::test]
async fn a_watch_by_field_sees_an_object_that_only_a_new_default_selects() {
    let api = Api::start().await;
    api.post(CRDS, &coloured(None)).await.expect(201);
    api.post(WIDGETS, &widget("old", value!({}))).await.expect(201);
    api.patch(&format!("{CRDS}/{NAME}"), &coloured(Some("red"))).await.expect(200);
    let mut events = api.watch(WIDGETS, "fieldSelector=spec.colour=red").await;
    api.patch(&format!("{WIDGETS}/old"), &value!({"spec": {"colour": "blue"}})).await.expect(200);
    api.post(WIDGETS, &widget("new", value!({}))).await.expect(201);
    assert_eq!(events.take(3).await, ["ADDED old", "DELETED old", "ADDED new"]);
}

#[tokio::test]
async fn a_new_default_is_seen_by_selectors_and_stored_by_an_empty_update() {
    let api = Api::start().await;
    api.post(CRDS, &coloured(None)).await.expect(201);
    let created = api.post(WIDGETS, &widget("a", value!({}))).await.expect(201);
    api.post(WIDGETS, &widget("b", value!({"colour": "blue"}))).await.expect(201);
    api.patch(&format!("{CRDS}/{NAME}"), &coloured(Some("red"))).await.expect(200);

    assert_eq!(names(&api.get(&format!("{WIDGETS}?fieldSelector=spec.colour=red")).await.expect(200)), ["a"]);
    let rewritten = api.patch(&format!("{WIDGETS}/a"), &value!({})).await.expect(200);
    assert_ne!(rewritten.resource_version(), created.resource_version());
    assert_eq!(api.patch(&format!("{WIDGETS}/a"), &value!({})).await.expect(200), rewritten);
}

#[tokio::test]
async fn lists_convert_an_object_again_only_when_it_or_its_definition_changes() {
    static CONVERTED: AtomicUsize = AtomicUsize::new(0);
    let (api, mock) = (Api::start().await, Mock::start(convert));
    fn convert(_: &str, request: &Value) -> Value {
        let mut objects = request["objects"].clone();
        objects.items_mut().iter_mut().for_each(|object| object.set("apiVersion", &request["desiredAPIVersion"]));
        CONVERTED.fetch_add(objects.items().len(), Ordering::Relaxed);
        value!({"result": {"status": "Success"}, "convertedObjects": objects})
    }
    let two_versions = |default| {
        let mut crd = coloured(default);
        let mut v2 = crd.at("spec.versions").items()[0].clone();
        v2.set("name", "v2");
        v2.set("storage", false);
        crd.make_at("spec.versions").make_list().push(v2);
        let config = mock.hook("convert", &value!({}))["clientConfig"].clone();
        let webhook = value!({"clientConfig": config, "conversionReviewVersions": ["v1"]});
        crd.set("spec.conversion", value!({"strategy": "Webhook", "webhook": webhook}));
        crd
    };
    let list = async || {
        let list = api.get(&WIDGETS.replace("v1", "v2")).await.expect(200);
        let colours = list["items"].items().iter().map(|widget| widget.at("spec.colour").text());
        (Vec::from_iter(colours).join(","), CONVERTED.swap(0, Ordering::Relaxed))
    };

    api.post(CRDS, &two_versions(None)).await.expect(201);
    api.post(WIDGETS, &widget("a", value!({}))).await.expect(201);
    api.post(WIDGETS, &widget("b", value!({"colour": "blue"}))).await.expect(201);
    assert_eq!(list().await, (",blue".into(), 2));
    assert_eq!(list().await, (",blue".into(), 0));
    api.patch(&format!("{WIDGETS}/b"), &value!({"spec": {"colour": "green"}})).await.expect(200);
    assert_eq!(list().await, (",green".into(), 1));
    api.patch(&format!("{CRDS}/{NAME}"), &two_versions(Some("red"))).await.expect(200);
    assert_eq!(list().await, ("red,green".into(), 2));
}

#[tokio::test]
async fn the_deletion_of_a_definition_goes_on_after_a_restart() {
    let api = Api::start().await;
    api.post(CRDS, &coloured(None)).await.expect(201);
    let mut held = widget("held", value!({}));
    held.set("metadata.finalizers", vec!["example.com/hold"]);
    api.post(WIDGETS, &held).await.expect(201);
    api.delete(&format!("{CRDS}/{NAME}")).await.expect(200);

    let api = api.restart(Config::default()).await;
    api.post(WIDGETS, &widget("late", value!({}))).await.expect(403);
    api.patch(&format!("{WIDGETS}/held"), &value!({"metadata": {"finalizers": null}})).await.expect(200);
    api.gone(CRDS, NAME).await;
    api.post(CRDS, &coloured(None)).await.expect(201);
    assert!(names(&api.get(WIDGETS).await.expect(200)).is_empty());
}

#[tokio::test]
async fn a_definition_named_like_a_built_in_resource_cannot_reach_its_objects() {
    let (api, leases) = (Api::start().await, "/apis/coordination.k8s.io/v1/namespaces/default/leases");
    api.post(leases, &value!({"metadata": {"name": "a"}})).await.expect(201);
    let mut crd = coloured(None);
    let approval = value!({"api-approved.kubernetes.io": "unapproved, a test"});
    crd.set("metadata", value!({"name": "leases.coordination.k8s.io", "annotations": approval}));
    crd.set("spec.group", "coordination.k8s.io");
    crd.set("spec.names", value!({"plural": "leases", "kind": "Lease"}));
    api.post(CRDS, &crd).await.expect(201);
    api.delete(&format!("{CRDS}/{}", crd.name())).await.expect(200);
    api.gone(CRDS, crd.name()).await;
    assert_eq!(names(&api.get(leases).await.expect(200)), ["a"]);
}

#[tokio::test]
async fn of_racing_definitions_of_one_kind_one_is_served_and_the_next_takes_over() {
    let api = Api::start().await;
    let rival = async |plural: &str| {
        let mut crd = coloured(None);
        crd.set("metadata.name", format!("{plural}.example.com"));
        crd.set("spec.names", value!({"plural": plural, "singular": &plural[..3], "kind": "Widget"}));
        api.post(CRDS, &crd).await.expect(201)
    };
    futures_util::future::join_all(["ones", "twos", "sixes"].map(rival)).await;
    for _ in 0..3 {
        let served = api.get("/apis/example.com/v1").await.expect(200);
        let [only] = served["resources"].items() else { panic!("{served}") };
        let name = format!("{}.example.com", only["name"].text());
        api.delete(&format!("{CRDS}/{name}")).await.expect(200);
        api.gone(CRDS, &name).await;
        // A write to any CRD returns only when all earlier ones have taken effect.
        api.delete(&format!("{CRDS}?labelSelector=none")).await.expect(200);
    }
    assert_eq!(api.get("/apis/example.com/v1").await.code, 404);
}
