//! The objects that are sent. Each is a pure function of the seed and an index.

pub mod gadget;
pub mod pod;
pub mod widget;

use serde_json::{Value, json};

use crate::random::Rng;

pub const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
/// The label `shard` takes this many values.
const SHARDS: u64 = 100;

pub fn metadata(rng: &mut Rng, index: usize) -> Value {
    let app = rng.word(8);
    json!({
        "name": format!("{app}-{}-{index}", rng.word(5)),
        "labels": {
            "app.kubernetes.io/name": app,
            "app.kubernetes.io/version": format!("1.{}.{}", rng.below(40), rng.below(10)),
            "tier": rng.pick(&["web", "api", "worker", "cache"]),
            "shard": format!("s{}", rng.below(SHARDS)),
        },
        "annotations": {"checksum/config": rng.word(64), "prometheus.io/scrape": "true"},
    })
}

/// An object that is only a name.
pub fn named(kind: &str, name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}})
}

/// A ConfigMap with `keys` values of `length` bytes.
pub fn config_map(seed: u64, index: usize, keys: usize, length: usize) -> Value {
    let rng = &mut Rng::new(seed, "config map", index);
    let data: Value = (0..keys).map(|key| (format!("{}-{key}.conf", rng.word(8)), rng.word(length))).collect();
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata(rng, index), "data": data})
}

/// A CRD with the one version v1.
pub fn definition(group: &str, kind: &str, spec: Value) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"plural": plural, "kind": kind},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

/// An object with the members `field0`, `field1` and so on.
pub fn fields(count: usize, mut value: impl FnMut() -> Value) -> Value {
    (0..count).map(|number| (format!("field{number}"), value())).collect()
}
