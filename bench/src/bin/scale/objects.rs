//! A tenant's objects, and their names.

use serde_json::{Value, json};

use crate::cluster::NODES_PER_TENANT;

pub fn namespace(tenant: usize) -> String {
    format!("tenant-{tenant}")
}

pub fn name(number: usize) -> String {
    format!("web-{number}")
}

fn node(tenant: usize, number: usize) -> String {
    format!("node-{}", tenant * NODES_PER_TENANT + number % NODES_PER_TENANT)
}

pub fn on_node(tenant: usize, number: usize) -> String {
    format!("spec.nodeName={}", node(tenant, number))
}

/// Five CRDs share a group.
pub fn group(tenant: usize) -> String {
    format!("group{}.example.com", tenant / 5)
}

pub fn plural(tenant: usize) -> String {
    format!("widgets{tenant}")
}

pub fn definition_name(tenant: usize) -> String {
    format!("{}.{}", plural(tenant), group(tenant))
}

pub fn named(name: &str) -> Value {
    json!({"metadata": {"name": name}})
}

pub fn replica_set(tenant: usize) -> Value {
    let labels = json!({"tenant": tenant.to_string()});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": containers()}});
    json!({"metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": labels}, "template": template}})
}

fn containers() -> Value {
    let variable = |it| json!({"name": format!("SETTING_{it}"), "value": format!("the-value-of-setting-{it}")});
    Value::from_iter((0..2).map(|number| {
        json!({
            "name": name(number),
            "image": "registry.example.com/shop/web:1.42.0",
            "args": ["--log-level=info", "--config=/etc/web/settings.yaml"],
            "env": Value::from_iter((0..10).map(variable)),
            "ports": [{"name": format!("http-{number}"), "containerPort": 8080 + number}],
            "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
            "readinessProbe": {"httpGet": {"path": "/healthz", "port": 8080 + number}},
        })
    }))
}

/// About 2 KB as sent.
pub fn pod(tenant: usize, number: usize, owner: &str) -> Value {
    let labels = json!({"app": "web", "tenant": tenant.to_string(), "tier": "front", "version": "1.42.0"});
    let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": owner, "controller": true});
    json!({
        "metadata": {"name": name(number), "labels": labels, "ownerReferences": [owner]},
        "spec": {"nodeName": node(tenant, number), "containers": containers()},
    })
}

pub fn definition(tenant: usize) -> Value {
    let names = json!({"kind": format!("Widget{tenant}"), "plural": plural(tenant)});
    json!({
        "metadata": {"name": definition_name(tenant)},
        "spec": {"group": group(tenant), "scope": "Namespaced", "names": names, "versions": versions("")},
    })
}

/// A schema of about 20 KB, with a hundred fields and a rule.
pub fn versions(description: &str) -> Value {
    let field = json!({"type": "string", "maxLength": 63, "description": "What it is for. ".repeat(8)});
    let rules = json!([{"rule": "self.field0 != self.field1"}]);
    let spec =
        json!({"type": "object", "properties": fields(100, |_| field.clone()), "x-kubernetes-validations": rules});
    let schema = json!({"type": "object", "description": description, "properties": {"spec": spec}});
    json!([{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}])
}

pub fn widget(tenant: usize, number: usize) -> Value {
    json!({
        "apiVersion": format!("{}/v1", group(tenant)),
        "kind": format!("Widget{tenant}"),
        "metadata": {"name": name(number)},
        "spec": fields(10, |number| format!("value-{number}").into()),
    })
}

fn fields(count: usize, value: impl Fn(usize) -> Value) -> Value {
    (0..count).map(|number| (format!("field{number}"), value(number))).collect()
}
