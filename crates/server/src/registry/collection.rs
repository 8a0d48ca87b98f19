//! One set of stored objects, with every version that it can be seen in.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use compact_str::format_compact;
use skeg_core::{Status, Str, Value};
use skeg_kinds::Resource;
use skeg_store::{Key, Scope};
use tokio_util::sync::CancellationToken;

use super::conversion::Webhook;
use super::own;
use crate::cluster::Cluster;
use crate::{OwnKind, Result};

pub(crate) struct Collection {
    /// Its name in the store.
    pub(crate) name: Str,
    /// The version that new objects are stored in comes first.
    pub(super) versions: Vec<Version>,
    pub(crate) definition: Option<Definition>,
    /// Cancelled when this stops being how the objects are served.
    pub(crate) lifetime: CancellationToken,
    /// Each open watch holds a clone, which counts them.
    pub(crate) audience: Arc<()>,
}

pub(super) struct Version {
    /// Unique in the process.
    pub(super) id: u64,
    pub(super) api_version: Str,
    pub(super) resource: Resource,
}

/// The CRD that a collection comes from.
pub(crate) struct Definition {
    pub(crate) name: Str,
    pub(crate) uid: Str,
    /// The storage version and the CRD's generation. An object that carries it needs no pruning or defaults.
    pub(crate) stamp: Str,
    pub(super) webhook: Option<Webhook>,
    own: Option<Arc<dyn OwnKind>>,
}

impl Version {
    fn new(resource: Resource) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT.fetch_add(1, Ordering::Relaxed), api_version: resource.api.gvk.api_version(), resource }
    }
}

impl Collection {
    pub(super) fn builtin(stored: Resource, other_forms: Vec<Resource>, lifetime: CancellationToken) -> Self {
        let name = format_compact!("{}/{}", stored.api.gvk.group, stored.api.plural);
        let versions = [stored].into_iter().chain(other_forms).map(Version::new).collect();
        Self { name, versions, definition: None, lifetime, audience: Arc::default() }
    }

    /// Its name has no slash, so a CRD that is named like a built-in resource cannot reach that one's objects.
    pub(crate) fn custom(cluster: &Cluster, crd: &Value) -> Self {
        let mut versions = Vec::from_iter(crd.at("spec.versions").items());
        versions.sort_by_key(|version| !version["storage"].is_true());
        let names = || versions.iter().map(|version| version["name"].text());
        let definition = Definition {
            name: crd.name().into(),
            uid: crd.uid().into(),
            stamp: format_compact!("{} {:.8}.{}", names().next().unwrap_or_default(), crd.uid(), crd.generation()),
            webhook: Webhook::of(cluster, crd.at("spec.conversion")),
            own: cluster.config.extensions.kind(crd.name()).cloned(),
        };
        let resource = |name| definition.own.iter().fold(skeg_kinds::custom::resource(crd, name), own::extend);
        let versions = names().map(resource).map(Version::new).collect();
        Self {
            name: crd.name().into(),
            versions,
            definition: Some(definition),
            lifetime: cluster.registry.lifetime(),
            audience: Arc::default(),
        }
    }

    pub(crate) fn key(&self, namespace: &str, name: &str) -> Key {
        Key::new(&self.name, namespace, name)
    }

    /// The objects in `namespace`, or in all if it is empty.
    pub(crate) fn scope(&self, namespace: &str) -> Scope {
        Scope {
            collection: self.name.clone(),
            namespace: (!namespace.is_empty()).then(|| namespace.into()),
            name: None,
        }
    }

    pub(crate) fn version(&self, api_version: &str) -> Option<&Resource> {
        self.versions.iter().find(|version| version.api_version == api_version).map(|version| &version.resource)
    }

    /// Converts `objects` to `api_version`, each from its own.
    pub(crate) async fn convert(&self, mut objects: Vec<Value>, api_version: &str) -> Result<Vec<Value>> {
        let mut foreign = Vec::from_iter(objects.iter_mut().filter(|object| object.api_version() != api_version));
        if let Some(webhook) = self.webhook().filter(|_| !foreign.is_empty()) {
            Box::pin(webhook.convert(&mut foreign, api_version)).await?;
        }
        for object in foreign {
            let target = self.finish_conversion(object, api_version)?;
            skeg_schema::conform(object, &target.schema).map_err(Status::internal)?;
        }
        Ok(objects)
    }

    /// Has the webhook convert `object`, for field ownership: an apply passes through other versions, and must not
    /// lose what their schemas lack.
    pub(crate) async fn convert_remotely(&self, mut object: Value, api_version: &str) -> Result<Value> {
        if let Some(webhook) = self.webhook() {
            webhook.convert(&mut [&mut object], api_version).await?;
        }
        Ok(object)
    }

    /// Converts `object` if that takes no webhook. It too prunes nothing.
    pub(crate) fn convert_locally(&self, object: &Value, api_version: &str) -> Option<Result<Value>> {
        if object.api_version() == api_version {
            return Some(Ok(object.clone()));
        }
        self.webhook().is_none().then(|| {
            let mut object = object.clone();
            self.finish_conversion(&mut object, api_version).map(|_| object)
        })
    }

    pub(crate) fn own(&self) -> Option<&dyn OwnKind> {
        self.definition.as_ref()?.own.as_deref()
    }

    fn webhook(&self) -> Option<&Webhook> {
        self.definition.as_ref()?.webhook.as_ref()
    }

    fn finish_conversion(&self, object: &mut Value, api_version: &str) -> Result<&Resource> {
        let target = self.version(api_version).ok_or_else(|| Status::internal(format!("{api_version} is unknown")))?;
        if let Some(own) = self.own() {
            *object = own.convert(object, api_version)?;
        }
        if let Some(form) = self.version(object.api_version()).and_then(|source| source.policy.stored_as) {
            *object = (form.to_stored)(std::mem::take(object));
        }
        if let Some(form) = target.policy.stored_as {
            *object = (form.from_stored)(std::mem::take(object));
        }
        object.set("apiVersion", api_version);
        Ok(target)
    }
}
