//! A real API server in every test. `docs/testing.md` is the guide.
//!
//! ```
//! use k8s_openapi::api::core::v1::Namespace;
//! use skeg_testing::{Fault, TestCluster};
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> anyhow::Result<()> {
//! let cluster = TestCluster::start().await?;
//! let namespaces = cluster.client().api_all::<Namespace>();
//!
//! cluster.inject(Fault::error(500).on::<Namespace>());
//! assert!(namespaces.get("default").await.is_err());
//! assert!(namespaces.get("default").await.is_ok());
//! assert_eq!(cluster.requests()[1].to_string(), "get namespaces default: 200");
//! # Ok(()) }
//! ```

mod background;
mod cluster;
mod controllers;
mod error;
mod install;
mod own;
mod real;
mod request;
mod roles;
mod settle;
mod tap;
mod webhooks;

pub use cluster::TestCluster;
pub use error::{Error, Result};
pub use request::Request;
pub use skeg_server::Verb;
pub use tap::{Fault, HeldWatches, Injected};
