//! A small custom resource with defaults and CEL rules.

use serde_json::{Value, json};

use super::{definition, metadata};
use crate::random::Rng;

pub fn widget_definition(group: &str) -> Value {
    let text = json!({"type": "string", "maxLength": 128});
    let spec = json!({
        "type": "object",
        "required": ["image", "replicas", "ports"],
        "x-kubernetes-validations": [
            {"rule": "self.minReplicas <= self.replicas && self.replicas <= self.maxReplicas"},
            {"rule": "self.image.startsWith('registry.') && !self.image.endsWith(':latest')"},
            {"rule": "self.ports.all(p, self.ports.exists_one(q, q.port == p.port))"},
        ],
        "properties": {
            "image": text,
            "replicas": {"type": "integer", "minimum": 0},
            "minReplicas": {"type": "integer", "default": 1},
            "maxReplicas": {"type": "integer", "default": 10},
            "mode": {"type": "string", "enum": ["Fast", "Safe"], "default": "Safe"},
            "settings": {"type": "object", "maxProperties": 32, "additionalProperties": text},
            "ports": {
                "type": "array",
                "maxItems": 16,
                "x-kubernetes-list-type": "map",
                "x-kubernetes-list-map-keys": ["name"],
                "items": {
                    "type": "object",
                    "required": ["name", "port"],
                    "properties": {
                        "name": {"type": "string", "maxLength": 15, "pattern": "^[a-z]+$"},
                        "port": {"type": "integer", "minimum": 1, "maximum": 65535},
                        "protocol": {"type": "string", "default": "TCP"},
                    },
                },
            },
        },
    });
    definition(group, "Widget", spec)
}

pub fn widget(seed: u64, group: &str, index: usize) -> Value {
    let rng = &mut Rng::new(seed, "widget", index);
    let ports: Vec<_> = (1..=3).map(|i| json!({"name": rng.word(8), "port": i * 1000 + rng.below(1000)})).collect();
    let settings: Value = (0..8).map(|_| (rng.word(10), rng.word(24))).collect();
    json!({
        "apiVersion": format!("{group}/v1"),
        "kind": "Widget",
        "metadata": metadata(rng, index),
        "spec": {
            "image": format!("registry.invalid/{}:v{}", rng.word(8), rng.below(100)),
            "replicas": 1 + rng.below(10),
            "ports": ports,
            "settings": settings,
        },
    })
}

pub fn widget_defaults() -> Value {
    let port = json!({"protocol": "TCP"});
    json!({"spec": {"minReplicas": 1, "maxReplicas": 10, "mode": "Safe", "ports": [port, port, port]}})
}
