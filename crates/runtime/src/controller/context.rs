//! What a reconcile can do.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;

use http::Method;
use kube_core::object::HasStatus;
use serde::{Deserialize, Serialize};
use serde_json::json;
use skeg_client::{Api, Client, Error, Kind, ObjectMeta, ResourceExt, Result, Scope};

use super::Started;
use super::input::Owners;
use crate::{Cached, Key, Objects, Recorder, owners};

const BY_CONTROLLER: &str = "skeg/controller";

/// A reconcile's view of the cluster, which knows the object in hand. `S` is the controller's own state.
///
/// Its reads come from the caches, and are never older than a write that the controller has made through any context.
pub struct Context<K, S = ()> {
    pub(super) controller: Arc<Started>,
    pub(super) object: Arc<K>,
    pub(super) state: Arc<S>,
}

impl<K: Kind, S> Context<K, S> {
    /// What was given to [`ControllerBuilder::state`](crate::ControllerBuilder::state).
    pub fn state(&self) -> &S {
        &self.state
    }

    /// The controller's client. It reads live, and writes with the controller as the field manager.
    pub fn client(&self) -> &Client {
        &self.controller.client
    }

    /// The [`client`](Self::client) for a kind, in the namespace of the object in hand.
    pub fn api<T: Kind>(&self) -> Api<T> {
        let api = self.client().api_all();
        match self.namespace::<T>() {
            Some(namespace) => api.within(namespace),
            None => api,
        }
    }

    /// A cached object, in the namespace of the object in hand. One that exists but does not decode is an error.
    pub async fn get<T: Kind>(&self, name: &str) -> Result<Option<T>> {
        self.by_key(&Key::new(self.namespace::<T>(), name)).await
    }

    /// Like [`get`](Self::get), in any namespace.
    pub async fn by_key<T: Kind>(&self, key: &Key) -> Result<Option<T>> {
        if key.name().is_empty() || key.namespace().is_some() != T::Scope::NAMESPACED {
            return Err(Error::Request(format!("no {} can have the key {key:?}", T::kind(&()))));
        }
        self.controller.caches.of::<T>()?.1.get(key).await?.map(|object| object.decode()).transpose()
    }

    /// The cached objects in the namespace of the object in hand, or all if it has none.
    pub async fn list<T: Kind>(&self) -> Result<Objects<T>> {
        let Some(namespace) = self.namespace::<T>() else { return self.list_all().await };
        let (informer, ledger) = self.controller.caches.of::<T>()?;
        ledger.list(Some(namespace), || informer.lister().within(namespace)).await
    }

    /// The cached objects of all namespaces.
    pub async fn list_all<T: Kind>(&self) -> Result<Objects<T>> {
        let (informer, ledger) = self.controller.caches.of::<T>()?;
        ledger.list(None, || informer.lister().list()).await
    }

    /// The cached objects of all namespaces that have `value` in an [index](crate::ControllerBuilder::index).
    pub async fn indexed<T: Kind>(&self, index: &str, value: &str) -> Result<Objects<T>> {
        let (informer, ledger) = self.controller.caches.of::<T>()?;
        let missing = || Error::Request(format!("the cache of {} has no index {index:?}", T::kind(&())));
        let index = informer.index_named(index).ok_or_else(missing)?;
        ledger.list(None, || index.get(value)).await
    }

    /// The cached objects that the object in hand controls.
    pub async fn owned<T: Kind>(&self) -> Result<Objects<T>> {
        #[derive(Deserialize)]
        struct Owned {
            metadata: Owners,
        }
        let (informer, ledger) = self.controller.caches.of::<T>()?;
        let index = informer.named_index(BY_CONTROLLER, |it: &Owned| Some(it.metadata.controller()?.uid.to_string()));
        let (namespace, uid) = (self.namespace::<T>(), self.object.meta().uid.as_deref().unwrap_or_default());
        // Anyone can name an owner, but a reference from another namespace is not valid.
        let is_foreign = |object: &Cached| namespace.is_some() && object.namespace() != namespace;
        ledger.list(namespace, || index.get(uid).without(is_foreign)).await
    }

    /// Applies `object` with the object in hand as its controller, and by default in its namespace.
    ///
    /// Fields of other managers are taken over, and so is an object of that name without a controller. If the kind
    /// is cached, nothing is sent while the object is as the same apply has left it.
    pub async fn apply_owned<T: Kind + Clone>(&self, object: &T) -> Result<T> {
        let mut object = object.clone();
        owners::set_controller(&mut object, &*self.object)?;
        let apply = || self.client().api_all().apply(&object, &self.controller.name).force();
        let Some((_, ledger)) = self.controller.caches.find::<T>() else { return apply().await };

        let (key, digest) = (Key::of(object.meta()), self.controller.digests.hash_one(json(&object)?));
        if let Some(unchanged) = ledger.as_applied(&key, digest) {
            return unchanged.decode();
        }
        let applied = apply().await?;
        if let Some(revision) = applied.meta().resource_version.as_ref().and_then(|version| version.parse().ok()) {
            ledger.note_applied(key, digest, revision);
        }
        Ok(applied)
    }

    /// Deletes `object`, but not another that has taken its name. It is no error if it is gone already.
    pub async fn delete<T: Kind>(&self, object: &T) -> Result<()> {
        let api = object.namespace().map_or_else(|| self.api::<T>(), |it| self.client().api_all().within(&it));
        let mut delete = api.delete(&object.name_any());
        if let Some(uid) = &object.meta().uid {
            delete = delete.if_uid(uid);
        }
        match delete.await {
            Err(error) if error.is_not_found() || error.is_conflict() => Ok(()),
            deleted => deleted.map(drop),
        }
    }

    /// Applies the status of the object in hand, unless it has that status already.
    pub async fn set_status(&self, status: K::Status) -> Result<()>
    where
        K: HasStatus<Status: Serialize>,
    {
        let ObjectMeta { name, uid, resource_version, .. } = self.object.meta();
        let current = self.controller.caches.primary().ledger.at_hand(&Key::of(self.object.meta()));
        let is_current = current.is_some_and(|it| Some(it.resource_version()) == resource_version.as_deref());
        if is_current && json(&self.object.status())? == json(&status)? {
            return Ok(());
        }
        let mut status = serde_json::to_value(status).map_err(unencodable)?;
        drop_nulls(&mut status);
        let api_version = K::api_version(&());
        let metadata = json!({"name": name, "uid": uid});
        let body = json!({"apiVersion": api_version, "kind": K::kind(&()), "metadata": metadata, "status": status});

        // A typed apply would need a whole object, spec and all.
        let mut request = self.client().rest(&api_version)?.verb(Method::PATCH).resource(&K::plural(&()));
        if let Some(namespace) = self.namespace::<K>() {
            request = request.namespace(namespace);
        }
        let request = request.name(name.as_deref().unwrap_or_default()).subresource("status");
        let request = request.param("fieldManager", &self.controller.name).param("force", "true");
        request.raw_body("application/apply-patch+yaml", json(&body)?).send().await.map(drop)
    }

    /// Records a normal event about the object in hand, without waiting. `reason` is one word, such as `Created`.
    pub fn event(&self, reason: &str, note: &str) {
        self.recorder().normal(&*self.object, reason, note);
    }

    /// Like [`event`](Self::event), for something that needs attention.
    pub fn warning(&self, reason: &str, note: &str) {
        self.recorder().warning(&*self.object, reason, note);
    }

    /// The controller's recorder, for events about other objects.
    pub fn recorder(&self) -> &Recorder {
        &self.controller.recorder
    }

    fn namespace<T: Kind>(&self) -> Option<&str> {
        self.object.meta().namespace.as_deref().filter(|_| T::Scope::NAMESPACED)
    }
}

impl<K, S> Clone for Context<K, S> {
    fn clone(&self) -> Self {
        Self { controller: self.controller.clone(), object: self.object.clone(), state: self.state.clone() }
    }
}

impl<K, S> fmt::Debug for Context<K, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("controller", &self.controller.name).finish_non_exhaustive()
    }
}

/// An apply would claim a field that is `None`, where leaving it out gives it up.
fn drop_nulls(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(drop_nulls);
        }
        serde_json::Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(unencodable)
}

fn unencodable(error: serde_json::Error) -> Error {
    Error::Request(format!("cannot encode the object: {error}"))
}
