use skeg_core::{Value, value};
use skeg_scheme::Scheme;

use crate::network::{builder, parts, spec};

const KEPT: &str = "v2.example.com/kept";

fn network(version: &str, spec: Value) -> Value {
    value!({"apiVersion": format!("example.com/{version}"), "kind": "Network", "metadata": {"name": "a"}, "spec": spec})
}

fn convert(object: &Value, version: &str) -> Value {
    builder().build().unwrap().convert_value(object, &format!("example.com/{version}")).unwrap()
}

fn rich() -> Value {
    let routes = value!([{"to": "x", "metric": 1}, {"to": "y", "metric": 2}]);
    network("v2", value!({"ranges": ["a", "b"], "router": "r", "mtu": 9000, "routes": routes, "modes": null}))
}

#[test]
fn fields_and_variants_go_by_name_rename_and_function() {
    let mut old = network("v1", value!({"cidr": "a", "gateway": "g", "modes": {"m": {"vxlan": 7}}}));
    old.set("status.free", 3);
    let spec = value!({"ranges": ["a"], "router": "g", "mtu": 1500, "routes": [], "modes": {"m": {"overlay": 7}}});
    let mut expected = network("v3alpha1", spec);
    expected.set("status.freeAddresses", 3);
    assert_eq!(convert(&old, "v3alpha1"), expected);
}

#[test]
fn what_a_version_lacks_travels_in_an_annotation() {
    let old = convert(&rich(), "v1");
    let kept = r#"{"spec.cidr":["a","b"],"spec.mtu":9000,"spec.routes[\"x\"].metric":1,"spec.routes[\"y\"].metric":2}"#;
    assert_eq!(old.annotation(KEPT), Some(kept));
    assert_eq!(convert(&old, "v2"), rich());

    let hub = convert(&network("v1", value!({"cidr": "a", "legacyDns": true})), "v2");
    assert_eq!(hub.annotation("v1.example.com/kept"), Some(r#"{"spec.legacyDns":true}"#));
}

#[test]
fn edits_in_an_old_version_win_and_kept_fields_follow_their_items() {
    let mut old = convert(&rich(), "v1");
    old.set("spec.cidr", "c");
    old.set("spec.routes", value!([{"to": "new"}, {"to": "y"}]));
    let hub = convert(&old, "v2");
    assert_eq!(hub.at("spec.ranges"), &value!(["c"]));
    assert_eq!(hub.at("spec.routes"), &value!([{"to": "new", "metric": null}, {"to": "y", "metric": 2}]));
    assert_eq!(hub.at("spec.mtu").int(), 9000);
}

#[test]
fn a_spoilt_annotation_does_not_make_an_object_unreadable() {
    for text in ["", "[", "[1]", r#"{"spec.mtu": "big"}"#] {
        let mut old = network("v1", value!({"cidr": "a"}));
        old.set("metadata.annotations", value!({KEPT: text}));
        let hub = convert(&old, "v2");
        assert_eq!((hub.at("spec.mtu").int(), hub.annotation(KEPT)), (1500, None), "{text}");
    }
}

#[test]
fn lossless_conversions_pass_the_round_trip_check() {
    assert_eq!(builder().build().unwrap().check_round_trips(), Ok(()));
}

mod hub {
    use super::{parts, spec};

    spec! {
        "v2";
        pub struct NetworkSpec {
            pub size: u8,
            pub hosts: Vec<Host>,
        }
    }

    parts! {
        pub struct Host {
            pub note: Option<String>,
        }
    }
}

mod lossy {
    use super::{hub, spec};

    spec! {
        "v1";
        #[derive(skeg_scheme::Convert)]
        #[convert(hub = hub::NetworkSpec, keep(hosts))]
        pub struct NetworkSpec {
            #[convert(into_hub = |text: String| text.parse::<u8>(), from_hub = |size: u8| size.to_string())]
            #[schemars(pattern("^0?[1-9]$"))]
            pub size: String,
        }
    }
}

mod keyless {
    use super::{hub, parts, spec};

    spec! {
        "v1";
        #[derive(skeg_scheme::Convert)]
        #[convert(hub = hub::NetworkSpec)]
        pub struct NetworkSpec {
            pub size: u8,
            pub hosts: Vec<Host>,
        }
    }

    parts! {
        #[derive(skeg_scheme::Convert)]
        #[convert(hub = hub::Host, keep(note))]
        pub struct Host {}
    }
}

#[test]
fn the_round_trip_check_names_the_field_that_changed() {
    let scheme = Scheme::builder().hub::<hub::Network>().version::<lossy::Network>().build().unwrap();
    let error = scheme.check_round_trips().unwrap_err().to_string();
    assert!(error.starts_with(r#"Network from v1 to v2 and back: spec.size was "0"#), "{error}");
}

#[test]
fn a_function_that_fails_is_reported_with_its_field() {
    let scheme = Scheme::builder().hub::<hub::Network>().version::<lossy::Network>().build().unwrap();
    let error = scheme.convert_value(&network("v1", value!({"size": "x"})), "example.com/v2").unwrap_err();
    assert_eq!(error.to_string(), "cannot convert Network from v1 to v2: spec.size: invalid digit found in string");
}

#[test]
fn items_without_a_key_cannot_keep_fields() {
    let scheme = Scheme::builder().hub::<hub::Network>().version::<keyless::Network>().build().unwrap();
    let error = scheme.check_round_trips().unwrap_err().to_string();
    assert!(error.contains("spec.hosts: an item of a list can keep fields only if it has a key"), "{error}");
}
