//! The `scale` subresource: a small view of an object, through which only its replicas change.

use skeg_core::field::FieldError;
use skeg_core::selector::LabelSelector;
use skeg_core::time::Timestamp;
use skeg_core::{Status, Value, map};
use skeg_kinds::ScalePaths;
use skeg_merge::Versions;
use skeg_schema::{ANY, Schema};
use skeg_store::Transaction;

use super::identity::check_replaceable;
use super::{Change, Form, Write};
use crate::registry::Served;
use crate::{Result, admission};

const API_VERSION: &str = "autoscaling/v1";

pub(crate) fn scale_schema() -> Schema {
    skeg_schema::builtin::kind(API_VERSION, "Scale").unwrap_or_else(|| ANY.clone())
}

fn paths<'a>(served: &'a Served, object: &Value) -> Result<&'a ScalePaths> {
    served.policy.scale.as_ref().ok_or_else(|| served.not_found(object.name()))
}

/// The Scale of `object`.
pub(crate) fn scale_of(served: &Served, object: &Value) -> Result<Value> {
    let paths = paths(served, object)?;
    if object.at(&paths.spec_replicas).is_null() {
        return Err(Status::internal(format!("the spec replicas field \".{}\" does not exist", paths.spec_replicas)));
    }
    view(paths, object)
}

fn view(paths: &ScalePaths, object: &Value) -> Result<Value> {
    let selector = match paths.selector.as_ref().map(|path| object.at(path)).unwrap_or_default() {
        labels @ Value::Map(members) => {
            let is_plain = members.values().all(|value| value.as_str().is_some());
            let selector = LabelSelector::from_value(&if is_plain {
                map! {"matchLabels": labels}
            } else {
                labels.clone()
            });
            selector.map_err(|error| Status::bad_request(error.to_string()))?.to_string().into()
        }
        text => text.clone(),
    };
    let mut metadata = object.metadata().members().clone();
    metadata.retain(|key, _| {
        matches!(key.as_str(), "creationTimestamp" | "name" | "namespace" | "resourceVersion" | "uid")
    });
    let mut scale = map! {
        "apiVersion": API_VERSION,
        "kind": "Scale",
        "metadata": metadata,
        "spec": map! {"replicas": object.at(&paths.spec_replicas)},
        "status": map! {"replicas": object.at(&paths.status_replicas), "selector": selector},
    };
    skeg_schema::conform(&mut scale, &scale_schema()).map_err(Status::internal)?;
    Ok(scale)
}

/// Makes `change` to the Scale of `parent`, and returns the parent with the result.
pub(super) async fn propose(write: &Write<'_>, change: &Change<'_>, parent: &Value, now: Timestamp) -> Result<Value> {
    let (paths, schema) = (paths(write.served, parent)?, scale_schema());
    let mut old = view(paths, parent)?;
    old.set("metadata.managedFields", skeg_merge::scale_owners(parent, &paths.spec_replicas));
    let form = Form::transient(API_VERSION, "Scale", &schema);
    let scale = write.mutate(change.propose(write, &form, Some(&old), now, &OneVersion)?, Some(&old)).await?;
    check_replaceable(write, &scale, Some(&old))?;
    let replicas = scale.at("spec.replicas").int();
    if replicas < 0 && !write.served.is_custom() {
        let error = FieldError::invalid("spec.replicas", replicas, "must be greater than or equal to 0");
        return Err(Status::invalid("autoscaling", "Scale", write.name, &[error]));
    }
    let mut parent = parent.clone();
    parent.set(&paths.spec_replicas, replicas);
    if !scale.resource_version().is_empty() {
        parent.set("metadata.resourceVersion", scale.resource_version());
    }
    skeg_merge::restore_scale_owners(&mut parent, &scale, &paths.spec_replicas);
    Ok(parent)
}

/// Admission judges the Scale, never the object behind it.
pub(super) async fn admit(write: &Write<'_>, parent: &Value, old: &Value, transaction: &mut Transaction) -> Result<()> {
    let paths = paths(write.served, parent)?;
    let (scale, old) = (view(paths, parent)?, view(paths, old)?);
    admission::validate(&write.attributes(&scale, Some(&old)), &scale, transaction).await
}

struct OneVersion;

impl Versions for OneVersion {
    fn schema(&self, _: &str) -> Option<&Schema> {
        None
    }

    fn convert(&self, object: &Value, _: &str) -> Result<Value> {
        Ok(object.clone())
    }
}
