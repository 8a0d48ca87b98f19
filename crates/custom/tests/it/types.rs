//! Rust's types, and other crates'.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;
use std::num::{NonZeroI32, NonZeroU8};

use k8s_openapi::api::core::v1::{PodTemplateSpec, ResourceRequirements};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::{Value, json};

use crate::cluster::{assert_agree, spec_schema, with_kind};
use crate::{parts, sample};

#[tokio::test]
async fn the_server_refuses_the_numbers_that_rust_cannot_read() {
    sample! {
        struct Spec {
            a: Option<u8>, b: Option<i8>, c: Option<u16>, d: Option<i16>, e: Option<u32>, f: Option<i32>,
            g: Option<u64>, h: Option<i64>, i: Option<usize>, j: Option<NonZeroU8>, k: Option<NonZeroI32>,
            l: Option<f64>, m: Option<IntOrString>,
        }
    }
    let valid = json!([
        {"a": 255, "b": -128, "c": 65535, "d": 32767, "e": u32::MAX, "f": i32::MIN, "g": i64::MAX},
        {"h": i64::MIN, "i": 0, "j": 1, "k": -1, "l": 1.5, "m": i32::MAX},
        {"a": null, "m": "50%"},
    ]);
    let invalid = json!([
        {"a": 256}, {"a": -1}, {"b": 128}, {"c": 65536}, {"d": -32769}, {"e": 4_294_967_296_i64},
        {"f": 2_147_483_648_i64}, {"g": -1}, {"g": 1e20}, {"h": u64::MAX}, {"j": 0}, {"k": 0}, {"m": 2_147_483_648_i64},
    ]);
    assert_agree::<Sample>(valid, invalid).await;
}

#[tokio::test]
async fn containers_hold_what_they_hold_in_rust() {
    parts! {
        #[derive(Eq, PartialOrd, Ord)]
        enum Colour { Red, Green }
        #[derive(Eq, PartialOrd, Ord)]
        struct Pair<T> { left: T }
        struct Name(String);
    }
    sample! {
        struct Spec {
            holes: Option<Vec<Option<Colour>>>,
            map: Option<HashMap<String, Option<Name>>>,
            by_colour: Option<BTreeMap<Colour, u8>>,
            by_number: Option<BTreeMap<u32, bool>>,
            set: Option<BTreeSet<Pair<u8>>>,
            tuple: Option<(u8, u8)>,
            array: Option<[char; 1]>,
            address: Option<IpAddr>,
            open: Option<BTreeMap<String, Value>>,
        }
    }
    let valid = json!([
        {"holes": ["Red", null], "map": {"a": "b", "c": null}, "by_colour": {"Green": 1}, "by_number": {"10": true}},
        {"set": [{"left": 1}, {"left": 2}], "tuple": [1, 2], "array": ["é"], "address": "10.0.0.1"},
        {"address": "::1", "open": {"a": {"b": [null]}}},
    ]);
    let invalid = json!([{"tuple": [1]}, {"tuple": [1, 2, 3]}, {"by_number": {"a": true}}, {"address": "010.0.0.1"}]);
    assert_agree::<Sample>(valid, invalid).await;
    assert_eq!(spec_schema::<Sample>()["properties"]["set"]["x-kubernetes-list-type"], "set");
}

#[tokio::test]
async fn fields_are_named_and_flattened_as_serde_has_them() {
    parts! {
        #[serde(rename_all = "kebab-case")]
        struct Inner { retry_count: u8 }
        struct Open { known: bool, #[serde(flatten)] rest: BTreeMap<String, Value> }
    }
    sample! {
        #[serde(rename_all = "camelCase")]
        struct Spec {
            host_name: String,
            #[serde(rename = "a.b")]
            r#type: Open,
            #[serde(flatten)]
            inner: Inner,
            anything: Value,
            #[serde(skip)]
            cache: Vec<Spec>,
        }
    }
    let spec =
        |anything| json!({"hostName": "a", "a.b": {"known": true, "x": 1}, "retry-count": 1, "anything": anything});
    assert_agree::<Sample>(json!([spec(json!(null)), spec(json!([1]))]), json!([{"host_name": "a"}])).await;
}

#[tokio::test]
async fn a_default_holds_in_rust_and_on_the_server() {
    parts! {
        #[serde(default)]
        struct Limits { burst: u32, note: Option<String> }
    }
    impl Default for Limits {
        fn default() -> Self {
            Self { burst: 10, note: None }
        }
    }
    fn port() -> Option<u16> {
        Some(80)
    }
    sample! {
        struct Spec {
            #[serde(default = "port")]
            port: Option<u16>,
            #[serde(default)]
            limits: Limits,
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            hosts: Vec<String>,
        }
    }
    assert_agree::<Sample>(json!([{}, {"port": null, "limits": {"note": "a"}, "hosts": ["a"]}]), json!([])).await;
    with_kind::<Sample>(async |kind| {
        assert_eq!(kind.admit(&json!({})).await, Ok(json!({"port": 80, "limits": {"burst": 10}})));
    })
    .await;
}

#[tokio::test]
async fn builtin_types_fit() {
    sample! {
        struct Spec {
            template: Option<PodTemplateSpec>,
            resources: Option<ResourceRequirements>,
            at: Option<Time>,
            raw: Option<RawExtension>,
            json: Option<JSON>,
        }
    }
    with_kind::<Sample>(async |kind| {
        let container = json!({"name": "a", "livenessProbe": {"tcpSocket": {"port": "http"}}});
        let spec = json!({
            "template": {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [container]}},
            "resources": {"limits": {"cpu": "1.5e3", "memory": 5_000_000_000_i64, "disk": "1Gi"}},
            "at": "2020-01-01T00:00:00Z",
            "raw": {"a": {"b": 1}},
            "json": [1, "a"],
        });
        assert_eq!(kind.admit(&spec).await.as_ref(), Ok(&spec));
        assert_eq!(serde_json::from_value::<Spec>(spec).unwrap().json, Some(JSON(json!([1, "a"]))));
        let replicas = json!({"template": {"spec": {"containers": [], "priority": 5_000_000_000_i64}}});
        for spec in [json!({"resources": {"limits": {"cpu": "lots"}}}), json!({"at": "noon"}), replicas] {
            assert!(kind.admit(&spec).await.is_err(), "{spec}");
        }
    })
    .await;
}
