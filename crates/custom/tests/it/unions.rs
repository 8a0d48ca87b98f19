//! Every form of enum.

use std::collections::BTreeMap;

use serde_json::json;

use crate::cluster::{assert_agree, spec_schema, with_kind};
use crate::{parts, sample};

parts! {
    /// How to pull.
    enum Unit {
        /// Every time.
        Always,
        Never,
    }

    enum External { Bridge { name: String }, Overlay(u16), Maybe(Option<u8>), Span(u8, u8) }

    enum Mixed { Off, Fixed(u8), Range { from: u8, to: Option<u8> } }

    #[serde(tag = "kind")]
    enum Internal { A { x: String }, B { y: String }, C { x: u8 }, D(Inner), E }

    struct Inner { z: bool, #[serde(default)] n: u8 }

    #[serde(tag = "t", content = "c")]
    enum Adjacent { S(String), F(bool), I(i32), L(Vec<u8>), O { a: u8 }, P { a: Unit, b: bool }, N }

    #[serde(untagged)]
    enum Untagged { Count(u8), Words(Vec<String>), Point { x: f64 }, Choice(Unit), Nothing }
}

#[tokio::test]
async fn unit_variants_are_choices() {
    sample! { struct Spec { e: Option<Unit> } }
    assert_agree::<Sample>(json!([{"e": "Always"}, {"e": "Never"}, {"e": null}]), json!([{"e": "always"}])).await;
    let description = "How to pull.\n\n- `Always`: Every time.";
    let schema = json!({"type": "string", "enum": ["Never", "Always"], "description": description});
    assert_eq!(spec_schema::<Sample>()["properties"]["e"], schema);
}

#[tokio::test]
async fn an_externally_tagged_enum_has_exactly_one_variant() {
    sample! { struct Spec { e: Option<External>, m: Option<Mixed> } }
    let valid = json!([
        {"e": {"Bridge": {"name": "a"}}, "m": "Off"},
        {"e": {"Overlay": 1}, "m": {"Fixed": 1}},
        {"e": {"Maybe": null}, "m": {"Range": {"from": 1, "to": null}}},
        {"e": {"Span": [1, 2]}},
    ]);
    let invalid = json!([
        {"e": {"Overlay": 1, "Maybe": 1}}, {"e": {"Other": 1}}, {"e": {"Overlay": null}}, {"e": "Overlay"},
        {"m": "Fixed"}, {"m": {"Fixed": 1, "other": 1}}, {"m": {"Fixed": 1, "Range": {"from": 1}}}, {"m": []},
    ]);
    assert_agree::<Sample>(valid, invalid).await;
}

#[tokio::test]
async fn an_internally_tagged_enum_has_the_fields_of_its_tag() {
    sample! { struct Spec { e: Internal } }
    let valid = json!([
        {"e": {"kind": "A", "x": "a"}}, {"e": {"kind": "B", "y": "b"}}, {"e": {"kind": "C", "x": 1}},
        {"e": {"kind": "D", "z": true}}, {"e": {"kind": "E"}},
    ]);
    let invalid =
        json!([{"e": {"kind": "A", "y": "b"}}, {"e": {"kind": "C", "x": 256}}, {"e": {"kind": "A", "x": null}}]);
    assert_agree::<Sample>(valid, invalid).await;
}

#[tokio::test]
async fn deny_unknown_fields_refuses_those_of_other_variants() {
    sample! {
        #[serde(tag = "kind", deny_unknown_fields)]
        enum Spec { A { x: String }, B { y: Option<String> } }
    }
    let invalid = json!([{"kind": "A", "x": "a", "y": "b"}, {"kind": "B", "x": "a"}]);
    assert_agree::<Sample>(json!([{"kind": "A", "x": "a"}, {"kind": "B", "y": "b"}]), invalid).await;
}

#[tokio::test]
async fn an_adjacently_tagged_enum_has_the_content_of_its_tag() {
    parts! {
        #[serde(tag = "t", content = "c")]
        enum Optional { Some(u8), Maybe(Option<bool>), Any(serde_json::Value) }
    }
    sample! { struct Spec { e: Option<Adjacent>, o: Option<Optional> } }
    let valid = json!([
        {"e": {"t": "S", "c": "a"}}, {"e": {"t": "F", "c": false}}, {"e": {"t": "I", "c": -1}},
        {"e": {"t": "L", "c": [1]}}, {"e": {"t": "O", "c": {"a": 1}}}, {"e": {"t": "P", "c": {"a": "Never", "b": true}}},
        {"e": {"t": "N"}}, {"o": {"t": "Some", "c": 1}}, {"o": {"t": "Maybe", "c": null}},
        {"o": {"t": "Any", "c": null}},
    ]);
    let invalid = json!([
        {"e": {"t": "N", "c": "a"}}, {"e": {"t": "S", "c": ["a"]}}, {"e": {"t": "S", "c": null}},
        {"e": {"t": "O", "c": {"a": "Never"}}}, {"o": {"t": "Some", "c": null}},
    ]);
    assert_agree::<Sample>(valid, invalid).await;
}

#[tokio::test]
async fn an_untagged_enum_is_any_of_its_variants() {
    parts! {
        #[serde(untagged)]
        enum Port { Number(u16), Name(String) }
        #[serde(untagged)]
        enum Labels { One(String), Many(BTreeMap<String, String>) }
    }
    sample! { struct Spec { e: Untagged, port: Option<Port>, labels: Option<Labels> } }
    let valid = json!([
        {"e": 1, "port": 80}, {"e": ["a"], "port": "http"}, {"e": {"x": 1.5}, "labels": "a"},
        {"e": "Never", "labels": {"a": "b"}}, {"e": null},
    ]);
    assert_agree::<Sample>(valid, json!([{"e": 256}, {"e": 1, "port": 65536}])).await;
    assert_eq!(spec_schema::<Sample>()["properties"]["port"]["x-kubernetes-int-or-string"], true);
}

#[tokio::test]
async fn a_value_may_be_one_struct_or_a_list_of_them() {
    parts! {
        struct Item { name: String, pull: Option<Unit> }
        #[serde(untagged)]
        enum OneOrMany<T> { One(T), Many(Vec<T>) }
    }
    sample! { struct Spec { e: OneOrMany<Item> } }
    let valid = json!([{"e": {"name": "a"}}, {"e": [{"name": "a", "pull": "Never"}, {"name": "b"}, {"name": "c"}]}]);
    assert_agree::<Sample>(valid, json!([])).await;
}

#[tokio::test]
async fn several_enums_flatten_into_one_struct() {
    parts! {
        enum Source { Url(String), Path(String) }
        struct Loose { #[serde(flatten)] source: Option<Source> }
    }
    sample! { struct Spec { #[serde(flatten)] a: Internal, #[serde(flatten)] b: Source, loose: Option<Loose> } }
    let valid = json!([{"kind": "A", "x": "a", "Url": "u"}, {"kind": "E", "Path": "p", "loose": {}}]);
    assert_agree::<Sample>(valid, json!([{"kind": "B", "x": "a", "Url": "u"}])).await;
}

#[tokio::test]
async fn unions_fit_in_lists_without_limits() {
    parts! { struct All { a: Internal, b: Vec<Adjacent>, c: External } }
    sample! { struct Spec { all: BTreeMap<String, Vec<Vec<All>>> } }
    let all = json!({"a": {"kind": "B", "y": "b"}, "b": [{"t": "S", "c": "a"}], "c": {"Overlay": 1}});
    assert_agree::<Sample>(json!([{"all": {"key": [[all]]}}]), json!([])).await;
}

#[tokio::test]
async fn the_rules_of_a_variant_apply_only_to_it() {
    parts! {
        #[skeg(rule = "self.low <= self.high")]
        struct Range { low: u8, high: u8 }
    }
    sample! {
        #[serde(tag = "type")]
        enum Spec { Range(Range), Named { #[skeg(immutable)] name: Option<String> } }
    }
    with_kind::<Sample>(async |kind| {
        let range = |low| json!({"type": "Range", "low": low, "high": 2});
        let named = json!({"type": "Named", "name": "a"});
        assert!(kind.admit(&range(3)).await.unwrap_err().contains("failed rule: self.low <= self.high"));
        assert_eq!(kind.admit_change(&range(1), &named).await.as_ref(), Ok(&named));
        assert!(kind.admit_change(&named, &json!({"type": "Named"})).await.unwrap_err().contains("is immutable"));
    })
    .await;
}
