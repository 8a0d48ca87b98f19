//! The two kinds, and their sample objects.

use std::collections::BTreeMap;
use std::fmt::Debug;

use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::Pod;
use kube::api::ObjectMeta;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::job::Kind;

/// The value of a field near the end of each sample, which shows that a client decoded that far.
pub const MARKER: &str = "registry.example.com/shop/web:1.42.0";

pub trait Object: skeg_client::Kind<Scope = NamespaceResourceScope> + Clone + Debug {
    fn marker(&self) -> &str;

    fn name(&self) -> &str {
        self.meta().name.as_deref().unwrap_or_default()
    }
}

impl Object for Pod {
    fn marker(&self) -> &str {
        self.spec.as_ref().and_then(|spec| spec.containers.last()?.image.as_deref()).unwrap_or_default()
    }
}

impl Object for Widget {
    fn marker(&self) -> &str {
        self.spec.parts.last().map_or("", |part| &part.image)
    }
}

/// The custom resource. `go/widget` has the same fields.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Widget {
    api_version: String,
    kind: String,
    metadata: ObjectMeta,
    spec: WidgetSpec,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct WidgetSpec {
    replicas: i32,
    parts: Vec<Part>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Part {
    name: String,
    image: String,
    enabled: bool,
    ports: Vec<i32>,
    settings: BTreeMap<String, String>,
}

impl k8s_openapi::Resource for Widget {
    const API_VERSION: &str = "bench.example.com/v1";
    const GROUP: &str = "bench.example.com";
    const KIND: &str = "Widget";
    const VERSION: &str = "v1";
    const URL_PATH_SEGMENT: &str = "widgets";
    type Scope = NamespaceResourceScope;
}

impl k8s_openapi::Metadata for Widget {
    type Ty = ObjectMeta;

    fn metadata(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn metadata_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Size {
    Small,
    Medium,
    Large,
}

/// An object without a name.
pub fn sample(kind: Kind, size: Size) -> Value {
    let metadata = json!({"labels": {"app": "web", "tier": "front", "pod-template-hash": "7d4b9c8f6d"}});
    let pod = |containers, variables| {
        let containers: Value = (0..containers).map(|number| container(number, variables)).collect();
        let volumes = json!([{"name": "settings", "configMap": {"name": "web"}}]);
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata,
            "spec": {"containers": containers, "volumes": volumes}})
    };
    let widget = |parts| {
        json!({"apiVersion": "bench.example.com/v1", "kind": "Widget", "metadata": metadata,
            "spec": {"replicas": 3, "parts": (0..parts).map(part).collect::<Value>()}})
    };
    match (kind, size) {
        (Kind::Pod, Size::Small) => pod(1, 2),
        (Kind::Pod, Size::Medium) => pod(2, 10),
        (Kind::Pod, Size::Large) => pod(8, 20),
        (Kind::Widget, Size::Small) => widget(2),
        (Kind::Widget, Size::Medium) => widget(10),
        (Kind::Widget, Size::Large) => widget(100),
    }
}

fn container(number: usize, variables: usize) -> Value {
    let variable = |number| json!({"name": format!("SETTING_{number}"), "value": format!("value-of-setting-{number}")});
    json!({
        "name": format!("web-{number}"),
        "image": MARKER,
        "args": ["--log-level=info", "--config=/etc/web/settings.yaml"],
        "env": (0..variables).map(variable).collect::<Value>(),
        "ports": [{"name": format!("http-{number}"), "containerPort": 8080 + number}],
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
        "readinessProbe": {"httpGet": {"path": "/healthz", "port": 8080 + number}},
        "volumeMounts": [{"name": "settings", "mountPath": "/etc/web"}],
    })
}

fn part(number: usize) -> Value {
    json!({"name": format!("part-{number}"), "image": MARKER, "enabled": true, "ports": [8080, 8443],
        "settings": {"logLevel": "info", "region": "europe-west1", "timeout": "30s"}})
}
