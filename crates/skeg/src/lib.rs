//! A Kubernetes SDK. This is the one crate to depend on, with `k8s-openapi` for the built-in kinds.
//!
//! ```no_run
//! use skeg::prelude::*;
//!
//! # async fn example() -> anyhow::Result<()> {
//! let client = Client::infer().await?;
//! for pod in client.core_v1().pods("default").list().labels("app=web").await? {
//!     println!("{}", pod.name_any());
//! }
//! # Ok(()) }
//! ```

pub mod prelude;

#[doc(inline)]
pub use skeg_client as client;
pub use skeg_client::{Api, Client, Config, Error, Result};
#[doc(inline)]
pub use skeg_custom as custom;
pub use skeg_custom::{CustomResource, Schema};
#[cfg(feature = "server")]
#[doc(inline)]
pub use skeg_embedded as server;
#[doc(inline)]
pub use skeg_runtime as runtime;
pub use skeg_runtime::{Action, Context, Controller, Informer, Informers, Manager, queue};
#[doc(inline)]
pub use skeg_scheme as scheme;
pub use skeg_scheme::Scheme;
#[cfg(feature = "testing")]
#[doc(inline)]
pub use skeg_testing as testing;
