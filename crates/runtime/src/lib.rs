//! Informers, controllers and their manager.
//!
//! ```no_run
//! # use k8s_openapi::api::core::v1::Pod;
//! # async fn example(client: skeg_client::Client) -> skeg_client::Result<()> {
//! let informers = skeg_runtime::Informers::new(client);
//! let pods = informers.informer::<Pod>();
//! informers.synced().await?;
//! println!("{} pods", pods.lister().len());
//! # Ok(()) }
//! ```

pub mod conditions;
pub mod owners;

mod cache;
mod controller;
mod election;
mod informer;
mod instance;
mod manager;
mod recorder;
mod response;
mod webhook;

pub use cache::{Cached, Event, Index, Key, Lister, Objects, Origin};
pub use controller::{Action, Context, Controller, ControllerBuilder, Reconciled, changed};
pub use election::{LeaderElection, Leadership};
pub use informer::{
    ApiSource, Changes, Events, Informer, Informers, Namespaces, Query, Selection, Source, Subscription,
};
pub use manager::{Manager, ManagerError, Pending, Running};
pub use recorder::Recorder;
pub use webhook::{Admission, Operation, ServingCertificate, WebhookServer, Webhooks};
pub use {prometheus_client, skeg_queue as queue};
