use skeg_core::{Value, value};
use skeg_scheme::{CrdBuilder, Scheme};

use crate::network::{builder, v1, v2, v3};

fn spec(crd: CrdBuilder) -> Value {
    serde_json::to_value(crd.build().unwrap().spec).unwrap().into()
}

fn storage(spec: &Value) -> Vec<(&str, bool)> {
    spec["versions"].items().iter().map(|version| (version["name"].text(), version["storage"].is_true())).collect()
}

#[test]
fn versions_of_one_shape_need_no_webhook_and_the_hub_is_stored() {
    let scheme = Scheme::builder().version::<v3::Network>().hub::<v2::Network>().build().unwrap();
    let spec = spec(scheme.crd::<v3::Network>());
    assert_eq!(storage(&spec), [("v2", true), ("v3alpha1", false)]);
    assert!(spec["conversion"].is_null());
}

#[test]
fn versions_of_different_shapes_are_refused_without_a_webhook() {
    let error = builder().build().unwrap().crd::<v2::Network>().build().unwrap_err().to_string();
    assert!(
        error.starts_with("Network.example.com: v1 and v2 differ at spec.cidr, and a server would lose"),
        "{error}"
    );
}

#[test]
fn a_named_webhook_converts_and_any_version_can_be_stored() {
    let crd = builder().build().unwrap().crd::<v1::Network>().webhook_service("system", "networks", "/convert");
    let spec = spec(crd.clone().storage("v1"));
    assert_eq!(storage(&spec), [("v2", false), ("v1", true), ("v3alpha1", false)]);
    let service = value!({"namespace": "system", "name": "networks", "path": "/convert"});
    let webhook = value!({"clientConfig": {"service": service}, "conversionReviewVersions": ["v1"]});
    assert_eq!(spec["conversion"], value!({"strategy": "Webhook", "webhook": webhook}));
    assert!(crd.storage("v9").build().unwrap_err().to_string().ends_with("the storage version v9 is not registered"));
}
