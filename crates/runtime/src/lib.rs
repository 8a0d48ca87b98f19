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

mod cache;
mod informer;

pub use cache::{Cached, Event, Index, Key, Lister, Objects, Origin};
pub use informer::{
    ApiSource, Changes, Events, Informer, Informers, Namespaces, Query, Selection, Source, Subscription,
};
