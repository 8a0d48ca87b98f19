//! The fields that every object has.

use crate::Value;

/// Each reads as empty where the object lacks the field.
impl Value {
    /// `apiVersion`.
    pub fn api_version(&self) -> &str {
        self["apiVersion"].text()
    }

    /// `kind`.
    pub fn kind(&self) -> &str {
        self["kind"].text()
    }

    /// `metadata`.
    pub fn metadata(&self) -> &Value {
        &self["metadata"]
    }

    /// `metadata.name`.
    pub fn name(&self) -> &str {
        self.metadata()["name"].text()
    }

    /// `metadata.namespace`.
    pub fn namespace(&self) -> &str {
        self.metadata()["namespace"].text()
    }

    /// `metadata.uid`.
    pub fn uid(&self) -> &str {
        self.metadata()["uid"].text()
    }

    /// `metadata.resourceVersion`.
    pub fn resource_version(&self) -> &str {
        self.metadata()["resourceVersion"].text()
    }

    /// `metadata.generation`.
    pub fn generation(&self) -> i64 {
        self.metadata()["generation"].int()
    }

    /// The label named `key`.
    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata()["labels"][key].as_str()
    }

    /// The annotation named `key`.
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata()["annotations"][key].as_str()
    }

    /// `metadata.finalizers`.
    pub fn finalizers(&self) -> &[Value] {
        self.metadata()["finalizers"].items()
    }

    /// Whether the object's deletion has begun.
    pub fn is_terminating(&self) -> bool {
        !self.metadata()["deletionTimestamp"].is_null()
    }
}
