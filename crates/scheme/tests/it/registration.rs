use k8s_openapi::api::autoscaling::{v1 as scaling_v1, v2 as scaling_v2};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Status;
use skeg_core::{GroupVersionKind, value};
use skeg_scheme::{Error, Registrable, Scheme};

use crate::network::{builder, v1, v2, v3};

#[test]
fn building_reports_each_mistake() {
    let empty = Scheme::builder;
    for (builder, complaint) in [
        (builder().kind::<v1::Network>(), "are both registered as the kind Network of example.com/v1"),
        (empty().version::<v1::Network>(), "v2::Network, which is not registered as the hub"),
        (empty().kind::<v2::Network>().version::<v1::Network>(), "which is not registered as the hub"),
        (empty().hub::<v2::Network>().hub::<v1::Network>(), "no conversion between"),
        (empty().hub::<v2::Network>().kind::<v1::Network>(), "no conversion between"),
        (empty().kind::<v2::Network>().kind::<v1::Network>(), "no conversion between"),
        (empty().defaults::<v1::Network>(|_| ()), "v1::Network has defaults or field labels, but is not registered"),
        (builder().priority("example.com", ["v9"]), "names the version v9"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn types_and_kinds_are_found_from_each_other() {
    let scheme = builder().builtins().build().unwrap();
    assert_eq!(scheme.kind_of::<v1::Network>(), Some(&GroupVersionKind::new("example.com/v1", "Network")));
    assert_eq!(scheme.kind_of::<Secret>(), Some(&GroupVersionKind::new("v1", "Secret")));
    assert_eq!(scheme.hub("example.com", "Network"), Some(&v2::Network::gvk()));
    assert!(!scheme.recognizes(&GroupVersionKind::new("v1", "PodList")));
    assert_eq!(builder().build().unwrap().kind_of::<Secret>(), None);
}

#[test]
fn versions_go_by_stability_unless_a_priority_is_given() {
    let versions = |scheme: Scheme| Vec::from_iter(scheme.versions("example.com", "Network")).join(" ");
    assert_eq!(versions(builder().build().unwrap()), "v2 v1 v3alpha1");
    assert_eq!(versions(builder().priority("example.com", ["v3alpha1"]).build().unwrap()), "v3alpha1 v2 v1");
}

#[test]
fn a_status_is_known_in_every_group_and_never_converted() {
    let codecs = Scheme::builder().build().unwrap().codecs().version("v2");
    let status = codecs.decode("{apiVersion: apps/v1, kind: Status, code: 404}").unwrap();
    assert_eq!(status.deserialize::<Status>().unwrap().code, Some(404));
}

#[test]
fn a_type_of_ones_own_can_be_unversioned() {
    let scheme = Scheme::builder().unversioned::<v2::Network>().build().unwrap();
    let object = scheme.codecs().decode("{apiVersion: other.io/v7, kind: Network, metadata: {}, spec: {ranges: []}}");
    assert!(object.unwrap().is::<v2::Network>());
}

#[test]
fn objects_of_any_type_are_held_cloned_and_downcast() {
    let scheme = builder().builtins().build().unwrap();
    let map = ConfigMap { immutable: Some(true), ..ConfigMap::default() };
    let held = [scheme.object(&map).unwrap(), scheme.object(&Secret::default()).unwrap()];
    assert_eq!(held[0].downcast_ref(), Some(&map));
    assert_eq!(held.clone().each_ref().map(|object| object.downcast_ref::<ConfigMap>().cloned()), [Some(map), None]);
    assert_eq!(held[1].convert::<v3::Network>(), Ok(None));
}

#[test]
fn defaults_run_in_order_on_decoding_but_not_on_conversion() {
    let scheme = builder()
        .defaults::<v1::Network>(|network| network.spec.gateway.get_or_insert_default().push('a'))
        .defaults::<v1::Network>(|network| network.spec.gateway.get_or_insert_default().push('b'))
        .build()
        .unwrap();
    let network = value!({"apiVersion": "example.com/v1", "kind": "Network", "metadata": {}, "spec": {"cidr": ""}});
    assert!(scheme.convert_value(&network, "example.com/v2").unwrap().at("spec.router").is_null());
    let hub = scheme.decode_value(network).unwrap().convert::<v2::Network>().unwrap().unwrap();
    assert_eq!((hub.spec.router.as_deref(), hub.spec.mtu), (Some("ab"), 1500));
}

#[test]
fn a_built_in_kind_can_have_defaults() {
    let scheme = Scheme::builder().defaults::<ConfigMap>(|map| map.immutable = Some(true)).builtins().build().unwrap();
    assert!(scheme.codecs().decode("{apiVersion: v1, kind: ConfigMap}").unwrap().as_value()["immutable"].is_true());
}

#[test]
fn built_in_versions_are_left_to_the_cluster() {
    let scheme = Scheme::builder().builtins().build().unwrap();
    let object = scheme.object(&scaling_v1::HorizontalPodAutoscaler::default()).unwrap();
    let error = object.to_version(&scaling_v2::HorizontalPodAutoscaler::gvk().api_version()).unwrap_err();
    assert!(error.to_string().starts_with("cannot convert HorizontalPodAutoscaler from v1 to v2: no conversion"));
}

#[test]
fn field_labels_become_those_of_the_hub() {
    let scheme = builder().field_label::<v1::Network>("spec.gateway", "spec.router").build().unwrap();
    let convert = |text: &str| scheme.convert_field_selector(&v1::Network::gvk(), &text.parse().unwrap());
    assert_eq!(convert("spec.gateway!=a,metadata.name=b"), Ok("spec.router!=a,metadata.name=b".parse().unwrap()));
    assert_eq!(convert("spec.cidr=a"), Err(Error::FieldLabel("spec.cidr".into())));
}
