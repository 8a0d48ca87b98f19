use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::ConfigMap;
use kube_core::CustomResourceExt;
use serde::{Deserialize, Serialize};
use serde_json::json;
use skeg_client::{Error, ResourceExt};

use super::widget::{WidgetSpec, stored_spec, widget};
use super::{deployment, in_sandbox, object};

#[tokio::test]
async fn an_applier_owns_only_what_it_set() {
    in_sandbox(async |sandbox| {
        let deployments = sandbox.client.with_managed_fields().api::<Deployment>(&sandbox.namespace);
        let replicas = |count| object::<Deployment>(json!({"metadata": {"name": "a"}, "spec": {"replicas": count}}));
        deployments.apply(&deployment("a"), "author").await.unwrap();

        let scaled = deployments.apply(&replicas(0), "scaler").await.unwrap();
        let owned = scaled.managed_fields().iter().find(|entry| entry.manager.as_deref() == Some("scaler")).unwrap();
        assert_eq!(owned.fields_v1.as_ref().unwrap().0, json!({"f:spec": {"f:replicas": {}}}));

        let error = deployments.apply(&replicas(2), "rival").await.unwrap_err();
        assert!(error.is_conflict() && error.causes()[0].field == ".spec.replicas", "{error}");
        deployments.apply(&replicas(2), "rival").force().await.unwrap();
    })
    .await;
}

#[tokio::test]
async fn an_empty_field_is_never_taken_from_another_manager() {
    in_sandbox(async |sandbox| {
        let widgets = sandbox.widgets(&["colour"], &json!({"colour": "red", "note": "theirs"})).await;
        let sized = |size| widget("first", WidgetSpec { size: Some(size), ..Default::default() });

        widgets.apply(&sized(1), "sizer").await.unwrap();
        assert!(widgets.apply(&sized(2), "rival").await.unwrap_err().is_conflict());
        widgets.apply(&sized(2), "rival").force().await.unwrap();
        assert_eq!(stored_spec(&widgets, "first").await, json!({"colour": "red", "note": "theirs", "size": 2}));
    })
    .await;
}

#[tokio::test]
async fn an_empty_field_is_sent_if_the_type_or_the_schema_cannot_do_without_it() {
    in_sandbox(async |sandbox| {
        let widgets = sandbox.widgets(&["note"], &json!({"note": ""})).await;
        let empty = widget("empty", WidgetSpec::default());
        let first = widgets.apply(&empty, "test").await.unwrap();
        assert_eq!(stored_spec(&widgets, "empty").await, json!({"colour": "", "note": ""}));
        assert_eq!(widgets.apply(&empty, "test").force().await.unwrap().resource_version(), first.resource_version());
    })
    .await;
}

#[tokio::test]
async fn a_manifest_may_use_a_namespace_and_a_kind_before_it_defines_them() {
    in_sandbox(async |sandbox| {
        let other = format!("{}-other", sandbox.namespace);
        let documents = [
            sandbox.widget("w", &json!({})).to_string(),
            format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: there, namespace: {other}}}"),
            "# Nothing.".into(),
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: here}".into(),
            sandbox.widget_definition(&[]).to_string(),
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": other}}).to_string(),
        ];
        let client = sandbox.client.with_default_namespace(&sandbox.namespace);
        let applied = client.apply_manifest(documents.join("\n---\n"), "test").await.unwrap();
        let (own, none) = (Some(sandbox.namespace.clone()), None::<String>);
        let namespaces = Vec::from_iter(applied.iter().map(ResourceExt::namespace));
        assert_eq!(namespaces, [own.clone(), Some(other), own, none.clone(), none]);
    })
    .await;
}

#[tokio::test]
async fn a_faulty_manifest_says_where_and_writes_nothing_if_that_can_be_known() {
    in_sandbox(async |sandbox| {
        let client = sandbox.client.with_default_namespace(&sandbox.namespace);
        let first = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: first}\n---\napiVersion: v1\n";
        for (rest, line, problem, written) in [
            ("kind: Gadget\nmetadata: {name: a}", 5, "doesn't have a resource type \"Gadget of v1\"", false),
            ("kind: ConfigMap\nmetadata: {}", 7, "only a named object", false),
            ("kind: ConfigMap\nkind: Secret", 7, "duplicate field", false),
            ("kind: ConfigMap\nmetadata:\n  name: Not_Valid", 8, "is invalid: metadata.name", true),
        ] {
            let error = client.apply_manifest([first, rest].concat(), "test").await.unwrap_err();
            assert!(
                matches!(&error, Error::Manifest { place, .. } if (place.document, place.line) == (2, line)),
                "{error}"
            );
            assert!(error.to_string().contains(problem) && error.is_invalid() == written, "{error}");
            assert_eq!(sandbox.api::<ConfigMap>().get_opt("first").await.unwrap().is_some(), written);
        }
    })
    .await;
}

#[derive(kube_derive::CustomResource, schemars::JsonSchema, Clone, Debug, Serialize, Deserialize)]
#[kube(
    group = "client-test.skeg.example.com",
    version = "v1",
    kind = "Gadget",
    namespaced,
    crates(kube_core = "::kube_core")
)]
struct GadgetSpec {
    weight: u32,
}

#[tokio::test]
async fn a_type_from_kube_derive_works_unchanged() {
    in_sandbox(async |sandbox| {
        let definition = Gadget::crd();
        // Creating it fails rather than adopt someone else's.
        sandbox.client.api_all().create(&definition).await.unwrap();
        let gadgets = sandbox.api::<Gadget>();
        while sandbox.client.discovery().resolve_kind(&gadgets.resource().gvk).await.is_err() {}

        gadgets.create(&Gadget::new("a", GadgetSpec { weight: 1 })).await.unwrap();
        gadgets.apply(&Gadget::new("b", GadgetSpec { weight: 0 }), "test").await.unwrap();
        gadgets.modify("a", |gadget| gadget.spec.weight += 1).await.unwrap();
        assert_eq!(Vec::from_iter(gadgets.list().await.unwrap().iter().map(|gadget| gadget.spec.weight)), [2, 0]);
    })
    .await;
}
