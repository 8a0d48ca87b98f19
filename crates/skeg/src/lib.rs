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

#[cfg(doctest)]
#[doc = include_str!("../../../docs/client.md")]
struct ClientGuide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/custom-resources.md")]
struct CustomResourceGuide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/scheme.md")]
struct SchemeGuide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/informers.md")]
struct InformerGuide;

#[cfg(all(doctest, feature = "testing"))]
#[doc = include_str!("../../../docs/testing.md")]
struct TestingGuide;

#[cfg(all(doctest, feature = "server"))]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/controllers.md")]
struct ControllerGuide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tutorial.md")]
struct Tutorial;
