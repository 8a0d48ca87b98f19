//! What a client must know of a resource, from a Rust type or at run time.

use std::fmt;

use k8s_openapi::{ClusterResourceScope, NamespaceResourceScope};
use kube_core::{ApiResource, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_core::{GroupVersionKind, Str};

/// A Rust type for the objects of one resource: those of k8s-openapi, and any that implements [`Resource`].
pub trait Kind:
    Resource<DynamicType = (), Scope: Scope> + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

impl<K> Kind for K where
    K: Resource<DynamicType = (), Scope: Scope> + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

/// Where a [`Kind`]'s objects live.
pub trait Scope {
    /// Whether that is in namespaces.
    const NAMESPACED: bool;
}

impl Scope for NamespaceResourceScope {
    const NAMESPACED: bool = true;
}

impl Scope for ClusterResourceScope {
    const NAMESPACED: bool = false;
}

/// The scope of a [`Kind`] whose objects live in namespaces.
#[diagnostic::on_unimplemented(
    message = "this kind is cluster-scoped, so it has no namespace",
    note = "use `client.api_all()`, which takes none"
)]
pub trait Namespaced {}

impl Namespaced for NamespaceResourceScope {}

/// One resource at one version, as typed, dynamic and metadata clients all know it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ResourceType {
    /// The type of its objects.
    pub gvk: GroupVersionKind,
    /// Its name in URLs.
    pub plural: Str,
    /// Whether its objects live in namespaces.
    pub namespaced: bool,
}

impl ResourceType {
    /// The resource of `K`'s objects.
    pub fn of<K: Kind>() -> Self {
        let (group, version, kind) = (K::group(&()).into(), K::version(&()).into(), K::kind(&()).into());
        let gvk = GroupVersionKind { group, version, kind };
        Self { gvk, plural: K::plural(&()).into(), namespaced: <K::Scope as Scope>::NAMESPACED }
    }
}

/// Such as `deployments.apps`.
impl fmt::Display for ResourceType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.gvk.group.as_str() {
            "" => f.write_str(&self.plural),
            group => write!(f, "{}.{group}", self.plural),
        }
    }
}

impl From<&ResourceType> for ApiResource {
    fn from(ResourceType { gvk, plural, .. }: &ResourceType) -> Self {
        Self {
            group: gvk.group.to_string(),
            version: gvk.version.to_string(),
            api_version: gvk.api_version().into(),
            kind: gvk.kind.to_string(),
            plural: plural.to_string(),
        }
    }
}
