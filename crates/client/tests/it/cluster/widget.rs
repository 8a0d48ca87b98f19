//! A custom kind whose Rust type knows less than its schema.

use std::borrow::Cow;

use kube_core::ApiResource;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skeg_client::{Api, DynamicObject, ObjectMeta, Resource};

use super::{Sandbox, object};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Widget {
    pub(super) metadata: ObjectMeta,
    pub(super) spec: WidgetSpec,
    pub(super) status: Option<Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct WidgetSpec {
    pub(super) colour: String,
    pub(super) size: Option<u8>,
    #[serde(default)]
    pub(super) note: String,
    #[serde(default)]
    pub(super) parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub(super) name: String,
    pub(super) count: u8,
}

impl Resource for Widget {
    type DynamicType = ApiResource;
    type Scope = k8s_openapi::NamespaceResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::kind(resource)
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::group(resource)
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::version(resource)
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::plural(resource)
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

impl Sandbox {
    pub(super) fn widget_definition(&self, required: &[&str]) -> Value {
        let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let mut spec = open.clone();
        spec["required"] = json!(required);
        spec["properties"] =
            json!({"colour": {"type": "string"}, "note": {"type": "string"}, "size": {"type": "integer"}});
        let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "status": open}}});
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("widgets.{}", self.group())},
            "spec": {
                "group": self.group(),
                "scope": "Namespaced",
                "names": {"plural": "widgets", "kind": "Widget"},
                "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema, "subresources": {"status": {}}}],
            },
        })
    }

    pub(super) fn widget(&self, name: &str, spec: &Value) -> Value {
        let metadata = json!({"name": name, "namespace": self.namespace});
        json!({"apiVersion": format!("{}/v1", self.group()), "kind": "Widget", "metadata": metadata, "spec": spec})
    }

    /// Defines widgets, and makes one called `first`.
    pub(super) async fn widgets(&self, required: &[&str], spec: &Value) -> Api<Widget> {
        let manifest = format!("{}\n{}", self.widget_definition(required), self.widget("first", spec));
        self.client.apply_manifest(manifest, "setup").await.unwrap();
        let resource = self.client.discovery().resolve(&format!("widgets.{}", self.group())).await.unwrap();
        Api::new(&self.client, resource, Some(&self.namespace))
    }
}

pub(super) fn widget(name: &str, spec: WidgetSpec) -> Widget {
    Widget { metadata: object(json!({"name": name})), spec, status: None }
}

/// The spec as the server has it.
pub(super) async fn stored_spec(widgets: &Api<Widget>, name: &str) -> Value {
    widgets.cast::<Value>().get(name).await.unwrap()["spec"].take()
}
