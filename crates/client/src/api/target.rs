//! What an [`Api`](super::Api) addresses, and in what form it wants it.

use std::borrow::Cow;
use std::sync::Arc;

use http::Method;
use kube_core::ObjectMeta;
use skeg_codec::protobuf;
use skeg_core::Str;
use skeg_schema::builtin::{self, Releases, TypeId};

use crate::rest::Path;
use crate::{Client, Request, ResourceType};

/// `Accept` for a view of metadata: in JSON, and with protobuf preferred. A server without it sends whole objects.
macro_rules! metadata_as {
    ($kind:literal) => {
        [
            concat!("application/json;as=", $kind, ";g=meta.k8s.io;v=v1,application/json"),
            concat!(
                "application/vnd.kubernetes.protobuf;as=",
                $kind,
                ";g=meta.k8s.io;v=v1,",
                "application/json;as=",
                $kind,
                ";g=meta.k8s.io;v=v1,application/json"
            ),
        ]
    };
}

const WHOLE: [&str; 2] = ["application/json", "application/vnd.kubernetes.protobuf,application/json"];
const METADATA: [&str; 2] = metadata_as!("PartialObjectMetadata");
const METADATA_LIST: [&str; 2] = metadata_as!("PartialObjectMetadataList");

#[derive(Clone)]
pub(super) struct Target {
    pub(super) client: Client,
    pub(super) resource: Arc<ResourceType>,
    pub(super) namespace: Option<Str>,
    pub(super) is_metadata: bool,
    /// Whether protobuf carries every field that the Rust type has.
    pub(super) protobuf: bool,
}

impl Target {
    pub(super) fn new(client: &Client, resource: ResourceType, namespace: Option<&str>) -> Self {
        let namespace = namespace.filter(|_| resource.namespaced).map(Str::from);
        Self { client: client.clone(), resource: Arc::new(resource), namespace, is_metadata: false, protobuf: false }
    }

    pub(super) fn within(&self, namespace: Option<&str>) -> Self {
        Self { namespace: namespace.filter(|_| self.resource.namespaced).map(Str::from), ..self.clone() }
    }

    pub(super) fn metadata_only(&self) -> Self {
        let protobuf = builtin::named("meta.v1.ObjectMeta").is_some_and(protobuf::fits::<ObjectMeta>);
        Self { is_metadata: true, protobuf, ..self.clone() }
    }

    /// The same objects for a Rust type, given the test of whether that fits a built-in one.
    pub(super) fn read_by(self, fits: fn(TypeId) -> bool) -> Self {
        let id = match self.is_metadata {
            true => Releases::Any.kind("meta.k8s.io/v1", "PartialObjectMetadata"),
            false => self.type_in(Releases::Any),
        };
        Self { protobuf: id.is_some_and(fits), ..self }
    }

    /// The built-in type to write objects as, with the fields that every server knows.
    pub(super) fn written_as(&self) -> Option<TypeId> {
        if self.protobuf && !self.is_metadata { self.type_in(Releases::Every) } else { None }
    }

    fn type_in(&self, releases: Releases) -> Option<TypeId> {
        releases.kind(&self.resource.gvk.api_version(), &self.resource.gvk.kind)
    }

    /// Where an object is written: here, or in its own namespace if this spans them.
    pub(super) fn home_of(&self, object: &ObjectMeta) -> Cow<'_, Self> {
        match self.namespace {
            Some(_) => Cow::Borrowed(self),
            None => Cow::Owned(self.within(object.namespace.as_deref())),
        }
    }

    /// A request that may span namespaces.
    pub(super) fn watch(&self) -> Request {
        self.request(Method::GET, METADATA)
    }

    /// A request that may span namespaces.
    pub(super) fn list(&self) -> Request {
        self.request(Method::GET, METADATA_LIST)
    }

    /// A request that needs a namespace, if the resource has them.
    pub(super) fn collection(&self, method: Method) -> Request {
        let request = self.request(method, METADATA);
        if self.resource.namespaced && self.namespace.is_none() {
            return request.failing(format!("{} are namespaced, and no namespace is given", self.resource));
        }
        request
    }

    pub(super) fn object(&self, method: Method, name: &str) -> Request {
        self.collection(method).name(name)
    }

    /// A request for the object that `metadata` names.
    pub(super) fn named(&self, method: Method, metadata: &ObjectMeta) -> Request {
        self.home_of(metadata).object(method, metadata.name.as_deref().unwrap_or_default())
    }

    /// A request for a subresource that is not of the object's type.
    pub(super) fn below(&self, method: Method, name: &str, subresource: &str) -> Request {
        let mut request = self.object(method, name).subresource(subresource);
        request.accept = WHOLE[0];
        request
    }

    fn request(&self, method: Method, metadata: [&'static str; 2]) -> Request {
        let ResourceType { gvk, plural, .. } = &*self.resource;
        let writes = matches!(method, Method::POST | Method::PUT | Method::PATCH);
        let mut request = Request::new(&self.client, method, Path::new(&gvk.group, &gvk.version)).resource(plural);
        request.path.namespace = self.namespace.clone();
        request.accept = if self.is_metadata { metadata } else { WHOLE }[usize::from(self.protobuf)];
        match &self.client.0.field_manager {
            Some(manager) if writes => request.param("fieldManager", manager),
            _ => request,
        }
    }
}
