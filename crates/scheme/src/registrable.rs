//! What a Rust type needs in order to be registered.

use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_core::GroupVersionKind;

/// A Rust type for one version of one kind. The types of `k8s-openapi`, kube-derive and kopium have it already.
pub trait Registrable:
    kube_core::Resource<DynamicType = ()> + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// The type's group, version and kind.
    fn gvk() -> GroupVersionKind {
        GroupVersionKind::new(&Self::api_version(&()), &Self::kind(&()))
    }
}

impl<K> Registrable for K where
    K: kube_core::Resource<DynamicType = ()> + Serialize + DeserializeOwned + Send + Sync + 'static
{
}
