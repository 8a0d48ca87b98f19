//! A CRD's conversion webhook.

use std::time::Duration;

use skeg_core::{GroupVersionKind, Status, Str, Value, map, names};

use crate::Result;
use crate::cluster::Cluster;
use crate::endpoint::{Endpoint, review_version};

const TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Webhook {
    endpoint: Endpoint,
    review_version: Str,
}

impl Webhook {
    /// From a CRD's `spec.conversion`.
    pub(super) fn of(cluster: &Cluster, conversion: &Value) -> Option<Self> {
        (conversion["strategy"] == "Webhook").then(|| Self {
            endpoint: Endpoint::new(cluster, conversion.at("webhook.clientConfig")),
            review_version: review_version(conversion.at("webhook.conversionReviewVersions")),
        })
    }

    /// Replaces each of `objects`, of which there is at least one, with its form in `api_version`.
    pub(super) async fn convert(&self, objects: &mut [&mut Value], api_version: &str) -> Result<()> {
        let GroupVersionKind { group, version, kind } =
            GroupVersionKind::new(objects[0].api_version(), objects[0].kind());
        let failure =
            |what: String| Status::unexplained(format!("conversion webhook for {group}/{version}, Kind={kind} {what}"));
        let converted = self.review(objects, api_version).await.map_err(|why| failure(format!("failed: {why}")))?;
        if converted.len() != objects.len() {
            return Err(failure(format!("returned {} objects, expected {}", converted.len(), objects.len())));
        }
        for (original, mut converted) in objects.iter_mut().zip(converted) {
            restore_metadata(original, &mut converted, api_version)
                .map_err(|why| failure(format!("returned invalid object: {why}")))?;
            **original = converted;
        }
        Ok(())
    }

    async fn review(&self, objects: &[&mut Value], api_version: &str) -> Result<Vec<Value>, String> {
        let uid = uuid::Uuid::new_v4().to_string();
        let objects = Value::from_iter(objects.iter().map(|object| &**object));
        let review = map! {
            "apiVersion": format!("apiextensions.k8s.io/{}", self.review_version),
            "kind": "ConversionReview",
            "request": map! {"desiredAPIVersion": api_version, "objects": objects, "uid": &uid},
        };
        let mut answer = self.endpoint.call(&review, TIMEOUT).await?;
        let result = answer.at("response.result");
        if self.review_version == "v1" && answer.at("response.uid") != uid.as_str() {
            return Err(format!("expected response.uid={uid:?}, got {}", answer.at("response.uid")));
        }
        if result["status"] != "Success" {
            let fallback = || format!("response.result.status was {}, not \"Success\"", result["status"]);
            return Err(result["message"].as_str().map_or_else(fallback, String::from));
        }
        Ok(std::mem::take(answer.make_at("response.convertedObjects").make_list()))
    }
}

/// A webhook may change labels and annotations, and no other metadata.
fn restore_metadata(original: &Value, converted: &mut Value, api_version: &str) -> Result<(), String> {
    if converted.api_version() != api_version {
        return Err(format!("invalid groupVersion (expected {api_version}, received {})", converted.api_version()));
    }
    for (what, path) in
        [("kind", "kind"), ("name", "metadata.name"), ("namespace", "metadata.namespace"), ("UID", "metadata.uid")]
    {
        let (before, after) = (original.at(path).text(), converted.at(path).text());
        if before != after {
            return Err(format!("must have the same {what}: {before} != {after}"));
        }
    }
    let mut metadata = original.metadata().clone();
    for field in ["labels", "annotations"] {
        let entries = &converted.metadata()[field];
        let is_valid = |(key, value): &(Str, Value)| match (field, value.as_str()) {
            ("labels", Some(value)) => names::qualified_name(key).is_empty() && names::label_value(value).is_empty(),
            (_, value) => value.is_some() && names::qualified_name(&key.to_lowercase()).is_empty(),
        };
        if let Some((key, _)) = entries.members().iter().find(|entry| !is_valid(entry)) {
            return Err(format!("metadata.{field}[{key}] is not valid"));
        }
        metadata.set(field, entries);
    }
    converted.set("metadata", metadata);
    Ok(())
}
