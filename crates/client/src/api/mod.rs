//! The verbs of one resource.
//!
//! What is generic here only encodes and decodes, so that little is compiled again for each kind.

pub mod verb;

mod apply;
mod blanks;
mod call;
mod delete;
mod list;
mod logs;
mod manifest;
mod modify;
mod patch;
mod rebase;
mod subresources;
mod target;
mod watch;

use std::fmt;
use std::marker::PhantomData;

use http::Method;
use kube_core::{PartialObjectMeta, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_codec::{Format, protobuf};

pub use self::call::Call;
pub use self::delete::Propagation;
pub use self::list::{List, RawList};
pub use self::patch::Patch;
pub use self::rebase::rebase;
use self::target::Target;
use crate::{Client, RawObject, ResourceType, Result};

/// The objects of one resource, in one namespace or in all, as values of type `K`.
///
/// Each verb returns a [`Call`], which takes options and runs when it is awaited.
///
/// ```
/// # use k8s_openapi::api::core::v1::Pod;
/// # async fn example(client: skeg_client::Client) -> skeg_client::Result<()> {
/// let pods = client.api::<Pod>("default");
/// let web = pods.get("web").await?;
/// let running = pods.list().fields("status.phase=Running").await?;
/// # Ok(()) }
/// ```
pub struct Api<K> {
    target: Target,
    objects: PhantomData<fn() -> K>,
}

impl<K: DeserializeOwned + 'static> Api<K> {
    /// The objects of any resource as any type. A cluster-scoped resource ignores `namespace`.
    pub fn new(client: &Client, resource: ResourceType, namespace: Option<&str>) -> Self {
        Self::of(Target::new(client, resource, namespace))
    }

    fn of(target: Target) -> Self {
        Self { target: target.read_by(protobuf::fits::<K>), objects: PhantomData }
    }
}

impl<K> Api<K> {
    /// The client that this uses.
    pub fn client(&self) -> &Client {
        &self.target.client
    }

    /// The resource that this is for.
    pub fn resource(&self) -> &ResourceType {
        &self.target.resource
    }

    /// The namespace that this is confined to.
    pub fn namespace(&self) -> Option<&str> {
        self.target.namespace.as_deref()
    }

    /// The same resource in `namespace`, for code that is generic over scopes: a cluster-scoped one ignores it.
    #[must_use]
    pub fn within(&self, namespace: &str) -> Self {
        Self { target: self.target.within(Some(namespace)), objects: PhantomData }
    }

    /// The same objects, but never as protobuf.
    #[must_use]
    pub fn json(&self) -> Self {
        Self { target: Target { protobuf: false, ..self.target.clone() }, objects: PhantomData }
    }

    /// The same objects as another type, such as a struct of only the fields that are of interest.
    pub fn cast<T: DeserializeOwned + 'static>(&self) -> Api<T> {
        Api::of(self.target.clone())
    }

    /// The same objects in the same format, but with no type to decode them into.
    pub fn raw(&self) -> Api<RawObject> {
        Api { target: self.target.clone(), objects: PhantomData }
    }

    /// Whether objects are read as JSON, as they are unless protobuf carries every field of `K`.
    pub fn is_json(&self) -> bool {
        !self.target.protobuf
    }

    /// Whether the server is asked for only the objects' metadata.
    pub fn is_metadata(&self) -> bool {
        self.target.is_metadata
    }

    /// The same objects, of which the server sends only the metadata.
    pub fn metadata(&self) -> Api<PartialObjectMeta<K>> {
        self.metadata_as()
    }

    pub(crate) fn metadata_as<T>(&self) -> Api<T> {
        Api { target: self.target.metadata_only(), objects: PhantomData }
    }

    /// Reads an object.
    pub fn get(&self, name: &str) -> Call<K, verb::Get> {
        Call::new(self.target.object(Method::GET, name), verb::Get)
    }

    /// Reads an object that may not exist.
    pub async fn get_opt(&self, name: &str) -> Result<Option<K>>
    where
        K: DeserializeOwned + 'static,
    {
        match self.get(name).await {
            Err(error) if error.is_not_found() => Ok(None),
            result => result.map(Some),
        }
    }
}

impl<K: Resource + Serialize> Api<K> {
    /// Creates an object. An `Api` that spans namespaces puts it in its own.
    pub fn create(&self, object: &K) -> Call<K, verb::Write> {
        let request = self.target.home_of(object.meta()).collection(Method::POST);
        // An older server would drop a newer field from protobuf in silence, so an object with one is refused here.
        let request = match self.target.written_as().and_then(|id| protobuf::to_vec(object, id).ok()) {
            Some(message) => request.encoded(Format::Protobuf.media_type(), Ok(message.into())),
            None => request.body(object),
        };
        Call::new(request, verb::Write)
    }
}

impl<K> Clone for Api<K> {
    fn clone(&self) -> Self {
        Self { target: self.target.clone(), objects: PhantomData }
    }
}

impl<K> fmt::Debug for Api<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Api").field("resource", self.resource()).field("namespace", &self.namespace()).finish()
    }
}
