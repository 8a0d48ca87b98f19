//! `#[skeg(..)]` on fields and types.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::cluster::with_kind;
use crate::{parts, sample};

#[tokio::test]
async fn the_server_enforces_each_constraint() {
    const LONGEST: usize = 3;
    const HIGHEST: u16 = 10;
    parts! {
        #[skeg(pattern = "^[a-z]*$")]
        struct Name(String);
        struct Port { name: String, #[serde(default)] number: u16 }
        #[skeg(rule = "!has(self.a) || self.a > 0", message = "a is low")]
        struct First { a: Option<u8> }
        #[skeg(rule = "!has(self.b) || self.b > 0", field_path = ".b", reason = "FieldValueForbidden")]
        struct Second { b: Option<u8> }
    }
    sample! {
        #[skeg(object(rule = "self.metadata.name != 'forbidden'"))]
        struct Spec {
            #[skeg(minimum = -5, maximum = HIGHEST, multiple_of = 5)]
            count: Option<i32>,
            #[skeg(maximum = 5_000_000_000)]
            wide: Option<u32>,
            #[skeg(exclusive_minimum = 0, exclusive_maximum = 1.5)]
            ratio: Option<f64>,
            #[skeg(min_length = 1, max_length = LONGEST, pattern = "^[^x]*$")]
            name: Option<Name>,
            #[skeg(format = "uuid")]
            id: Option<String>,
            #[skeg(min_items = 1, max_items = 2, list_type = "set", items(max_length = 20, rule = "isIP(self)"))]
            hosts: Option<Vec<String>>,
            #[skeg(min_properties = 1, max_properties = 1, map_type = "atomic", values(maximum = 1))]
            weights: Option<BTreeMap<String, u8>>,
            #[skeg(list_map_keys("name", "number"))]
            ports: Option<Vec<Port>>,
            #[skeg(rule = "self % 2 == 0", message_expression = "'odd'", rule = "self > 0", message = "zero")]
            even: Option<u8>,
            #[skeg(embedded_resource)]
            object: Option<Value>,
            #[skeg(preserve_unknown_fields)]
            open: Option<First>,
            #[serde(flatten)]
            first: First,
            #[serde(flatten)]
            second: Second,
        }
    }
    with_kind::<Sample>(async |kind| {
        let valid = json!({
            "count": -5, "wide": u32::MAX, "ratio": 0.5, "name": "abc", "id": "123e4567-e89b-12d3-a456-426614174000",
            "hosts": ["::1"], "weights": {"a": 1}, "ports": [{"name": "a", "number": 1}, {"name": "a", "number": 2}],
            "even": 2, "object": {"apiVersion": "v1", "kind": "A", "x": 1}, "open": {"x": 1}, "a": 1, "b": 1,
        });
        assert_eq!(kind.admit(&valid).await, Ok(valid));
        for (spec, message) in [
            (json!({"count": -10}), "greater than or equal to -5"),
            (json!({"count": 15}), "less than or equal to 10"),
            (json!({"count": 1}), "multiple of 5"),
            (json!({"wide": 4_294_967_296_i64}), "less than or equal to 4294967295"),
            (json!({"ratio": 0}), "greater than 0"),
            (json!({"ratio": 1.5}), "less than 1.5"),
            (json!({"name": ""}), "at least 1 chars"),
            (json!({"name": "abcd"}), "Too long"),
            (json!({"name": "A"}), "^[a-z]*$"),
            (json!({"name": "x"}), "^[^x]*$"),
            (json!({"id": "1"}), "uuid"),
            (json!({"hosts": []}), "at least 1 items"),
            (json!({"hosts": ["::1", "::2", "::3"]}), "Too many"),
            (json!({"hosts": ["::1", "::1"]}), "Duplicate"),
            (json!({"hosts": ["a"]}), "isIP(self)"),
            (json!({"weights": {}}), "at least 1 properties"),
            (json!({"weights": {"a": 1, "b": 1}}), "Too many"),
            (json!({"weights": {"a": 2}}), "less than or equal to 1"),
            (json!({"ports": [{"name": "a"}, {"name": "a", "number": 0}]}), "Duplicate"),
            (json!({"even": 1}), "odd"),
            (json!({"even": 0}), "zero"),
            (json!({"object": {"x": 1}}), "spec.object.kind"),
            (json!({"a": 0}), "a is low"),
            (json!({"b": 0}), "spec.b: Forbidden"),
        ] {
            let verdict = kind.admit(&spec).await;
            assert!(verdict.as_ref().is_err_and(|error| error.contains(message)), "{spec}: {verdict:?}");
        }
        assert!(kind.api.create(&kind.object("forbidden", &json!({}))).await.unwrap_err().is_invalid());
    })
    .await;
}

#[tokio::test]
async fn an_immutable_field_cannot_change_come_or_go() {
    parts! { struct Disk { size: u8, class: Option<String> } }
    sample! {
        struct Spec {
            #[skeg(immutable)]
            namespace: Option<String>,
            #[skeg(immutable)]
            #[serde(rename = "boot-disk")]
            disk: Option<Disk>,
            #[skeg(rule = "self >= oldSelf.orValue(5)", optional_old_self)]
            level: Option<u8>,
        }
    }
    with_kind::<Sample>(async |kind| {
        let (a, disk) = (json!({"namespace": "a"}), json!({"boot-disk": {"size": 1}}));
        for (old, new, objection) in [
            (&a, json!({"namespace": "a", "level": 5}), None),
            (&a, json!({"namespace": "a", "level": 4}), Some("spec.level")),
            (&a, json!({"namespace": "b"}), Some("spec.namespace")),
            (&a, json!({}), Some("spec.namespace")),
            (&disk, json!({"namespace": null, "boot-disk": {"size": 1, "class": null}}), None),
            (&disk, json!({"boot-disk": {"size": 2}}), Some("spec.boot-disk")),
            (&json!({}), disk.clone(), Some("spec.boot-disk")),
        ] {
            let error = kind.admit_change(old, &new).await.err();
            assert_eq!(error.is_some(), objection.is_some(), "{old} to {new}: {error:?}");
            assert!(error.as_ref().zip(objection).is_none_or(|(error, field)| error.contains(field)), "{error:?}");
        }
    })
    .await;
}
