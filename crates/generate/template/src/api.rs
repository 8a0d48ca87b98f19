//! The kind. Its doc comments are what `kubectl explain` shows.

use serde::{Deserialize, Serialize};
use skeg::prelude::*;

/// A message that is published in a ConfigMap.
#[derive(CustomResource, Schema, Clone, Debug, Serialize, Deserialize)]
#[skeg(group = "group.example", version = "v1alpha1")]
#[skeg(kind = "Widget", status = WidgetStatus)]
#[skeg(column(name = "Ready", path = ".status.conditions[?(@.type=='Ready')].status"))]
#[skeg(column(name = "Age", path = ".metadata.creationTimestamp"))]
#[serde(rename_all = "camelCase")]
pub struct WidgetSpec {
    /// The text to publish.
    #[skeg(min_length = 1, max_length = 1024)]
    pub message: String,
}

/// What the operator has done.
#[derive(Schema, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WidgetStatus {
    /// Ready is true once the ConfigMap has the message.
    #[serde(default)]
    #[skeg(list_map_keys("type"))]
    pub conditions: Vec<Condition>,
}
