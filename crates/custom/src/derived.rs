//! What derived code calls.

pub use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
pub use serde_json::json;
pub use skeg_derive::discard;
pub use {kube_core, serde};

pub use crate::definition::definition;
pub use crate::structural::{Source, immutable};

use serde::{Serialize, Serializer};
use serde_json::Value;

#[diagnostic::on_unimplemented(message = "`{Self}` has constraints in `#[skeg(..)]`, so it must derive `Schema`")]
pub trait HasConstraints {}

pub const fn has_constraints<T: HasConstraints>() {}

/// A transform that adds constraints. They go under `allOf`, the one keyword that schemars keeps whole when it flattens.
pub fn also(constraints: Value) -> impl FnMut(&mut schemars::Schema) {
    move |schema| {
        if let Value::Array(parts) = schema.ensure_object().entry("allOf").or_insert(json!([])) {
            parts.push(constraints.clone());
        }
    }
}

/// A transform that lets a field be absent.
pub fn optional(field: &str) -> impl FnMut(&mut schemars::Schema) {
    move |schema| {
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| name != field);
        }
    }
}

pub fn named(name: &str) -> ObjectMeta {
    ObjectMeta { name: Some(name.into()), ..ObjectMeta::default() }
}

pub fn serialize<K: kube_core::Resource<DynamicType = ()>, S: Serializer>(
    object: &K,
    spec: &impl Serialize,
    status: Option<&impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Object<'a, Spec, Status> {
        api_version: &'a str,
        kind: &'a str,
        metadata: &'a ObjectMeta,
        spec: Spec,
        #[serde(skip_serializing_if = "Option::is_none")]
        status: Option<Status>,
    }
    let (api_version, kind) = (&K::api_version(&()), &K::kind(&()));
    Object { api_version, kind, metadata: object.meta(), spec, status }.serialize(serializer)
}
