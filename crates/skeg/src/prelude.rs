//! What most programs need, for `use skeg::prelude::*`.

pub use futures_util::{StreamExt as _, TryStreamExt as _};
pub use skeg_client::{
    Api, Client, Config, DynamicObject, Kind, List, ListOptions, ObjectMeta, Patch, Propagation, Resource, ResourceExt,
    ResourceType, WatchEvent,
};
pub use skeg_custom::{CustomResource, Schema};
pub use skeg_runtime::{Event, Index, Informer, Informers, Lister, Namespaces, Selection};
pub use skeg_scheme::{Convert, Scheme};
