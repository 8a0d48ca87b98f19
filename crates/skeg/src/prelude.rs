//! What most programs need, for `use skeg::prelude::*`.

pub use futures_util::{StreamExt as _, TryStreamExt as _};
pub use skeg_client::{
    Api, Client, Config, DynamicObject, Kind, List, ListOptions, ObjectMeta, PartialObjectMeta, Patch, Propagation,
    Resource, ResourceExt, ResourceType, WatchEvent,
};
pub use skeg_custom::{CustomResource, Schema};
pub use skeg_runtime::conditions::{self, Condition};
pub use skeg_runtime::{
    Action, Admission, Context, Controller, Event, Index, Informer, Informers, Key, Lister, Manager, Namespaces,
    Selection, ServingCertificate, Webhooks,
};
pub use skeg_scheme::{Convert, Scheme};
#[cfg(feature = "testing")]
pub use skeg_testing::TestCluster;
