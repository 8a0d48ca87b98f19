//! Applying a file of objects of mixed kinds.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::BoxFuture;
use http::Method;
use kube_core::DynamicObject;
use skeg_codec::{Manifest, ManifestError, Origin};
use skeg_core::{GroupVersionKind, Value};
use tokio::time::{Instant, sleep};

use super::Call;
use super::apply::APPLY_PATCH;
use super::target::Target;
use super::verb::ApplyManifest;
use crate::rest::{Path, backoff};
use crate::wire::to_json;
use crate::{Client, Error, Request, ResourceType, Result};

/// How long the server may take to serve a kind after its CRD was applied.
const ESTABLISH_TIMEOUT: Duration = Duration::from_secs(30);
const NAMESPACE: (&str, &str) = ("v1", "Namespace");
const DEFINITION: (&str, &str) = ("apiextensions.k8s.io/v1", "CustomResourceDefinition");

impl Client {
    /// Applies every object of a YAML or JSON manifest as `manager`, and returns them in the file's order.
    ///
    /// Namespaces and CRDs go first. An object that names no namespace goes in the
    /// [default one](Self::default_namespace). Nothing is written if the file is malformed or has an unknown kind;
    /// otherwise the first object that the server refuses ends the call.
    pub fn apply_manifest(&self, manifest: impl AsRef<[u8]>, manager: &str) -> Call<DynamicObject, ApplyManifest> {
        let options = Request::new(self, Method::PATCH, Path::default()).param("fieldManager", manager);
        Call::new(options, ApplyManifest(Manifest::read(manifest.as_ref())))
    }
}

impl Call<DynamicObject, ApplyManifest> {
    /// Takes fields over from their other managers, rather than failing with a conflict.
    pub fn force(self) -> Self {
        self.set("force", "true")
    }
}

impl IntoFuture for Call<DynamicObject, ApplyManifest> {
    type Output = Result<Vec<DynamicObject>>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { apply_all(&self.request, self.verb.0.map_err(unreadable)?).await })
    }
}

async fn apply_all(options: &Request, manifest: Manifest) -> Result<Vec<DynamicObject>> {
    if let Some(repeated) = manifest.repeated_key() {
        return Err(unreadable(repeated.clone()));
    }
    let objects = Vec::from_iter(manifest);
    // A dry run creates no CRD that could be waited for.
    let is_real = options.value_of("dryRun").is_none();
    let defined = HashSet::<_>::from_iter(objects.iter().filter(|_| is_real).flat_map(|(it, _)| kinds_defined_by(it)));
    for (object, origin) in &objects {
        if object.name().is_empty() {
            return Err(unreadable(
                origin.error("metadata.name", "Required value: only a named object can be applied"),
            ));
        }
        if !defined.contains(&kind_of(object)) {
            options.client.discovery().resolve_kind(&kind_of(object)).await.map_err(|error| at(origin, error))?;
        }
    }

    let mut order = Vec::from_iter(0..objects.len());
    order.sort_by_key(|index| ![NAMESPACE, DEFINITION].contains(&type_of(&objects[*index].0)));
    let mut applied = vec![None; objects.len()];
    for index in order {
        let (object, origin) = &objects[index];
        applied[index] = Some(apply(options, object).await.map_err(|error| at(origin, error))?);
    }
    Ok(applied.into_iter().flatten().collect())
}

async fn apply(options: &Request, object: &Value) -> Result<DynamicObject> {
    let client = &options.client;
    let resource = once_served(client, &kind_of(object)).await?;
    let namespace = Some(object.namespace()).filter(|it| !it.is_empty()).unwrap_or(client.default_namespace());
    let mut request = Target::new(client, resource, Some(namespace)).object(Method::PATCH, object.name());
    (request.query, request.timeout) = (options.query.clone(), options.timeout);
    let mut object = object.clone();
    object.remove("metadata.managedFields");
    request.encoded(APPLY_PATCH, to_json(&object)).object().await?.decode()
}

async fn once_served(client: &Client, gvk: &GroupVersionKind) -> Result<ResourceType> {
    let (start, mut misses) = (Instant::now(), 0);
    loop {
        match client.discovery().resolve_kind(gvk).await {
            Err(Error::UnknownResource(_)) if start.elapsed() < ESTABLISH_TIMEOUT => misses += 1,
            result => return result,
        }
        sleep(backoff(misses)).await;
    }
}

fn type_of(object: &Value) -> (&str, &str) {
    (object.api_version(), object.kind())
}

fn kind_of(object: &Value) -> GroupVersionKind {
    GroupVersionKind::new(object.api_version(), object.kind())
}

fn kinds_defined_by(object: &Value) -> impl Iterator<Item = GroupVersionKind> {
    let versions = if type_of(object) == DEFINITION { object.at("spec.versions").items() } else { &[] };
    versions.iter().filter(|version| version["served"].is_true()).map(|version| GroupVersionKind {
        group: object.at("spec.group").text().into(),
        version: version["name"].text().into(),
        kind: object.at("spec.names.kind").text().into(),
    })
}

fn unreadable(place: ManifestError) -> Error {
    Error::Manifest { place: place.into(), status: None }
}

/// Says where in the file the server found fault. Other errors are no fault of the file's.
fn at(origin: &Origin, error: Error) -> Error {
    let field = error.causes().first().map_or("", |cause| cause.field.trim_start_matches('.'));
    let place = ManifestError { field: String::new(), ..origin.error(field, &error) }.into();
    match error {
        Error::Api(status) => Error::Manifest { place, status: Some(status) },
        Error::UnknownResource(_) | Error::Request(_) => Error::Manifest { place, status: None },
        other => other,
    }
}
