//! A client for any Kubernetes cluster.
//!
//! An [`Api`] has the verbs of one resource. Each makes a [`Request`], which a [`Client`] sends through its
//! [`Service`]: middleware, and then the connection that a [`Config`] describes.
//!
//! ```no_run
//! # async fn example() -> skeg_client::Result<()> {
//! let client = skeg_client::Client::infer().await?;
//! for pod in client.core_v1().pods("default").list().labels("app=web").await? {
//!     println!("{:?}", pod.metadata.name);
//! }
//! # Ok(()) }
//! ```

pub mod clientset;

mod api;
mod client;
mod config;
mod connection;
mod discovery;
mod error;
mod resource;
mod rest;
mod wire;

pub use api::{Api, Call, List, Patch, Propagation, RawList, rebase, verb};
pub use client::{Client, Service};
pub use config::{
    Config, ConfigError, Credentials, Exec, Impersonation, Interactive, Kubeconfig, Oidc, Overrides, Pem, Secret, Trust,
};
pub use discovery::{Catalog, Discovery, Served};
pub use error::{Error, Result};
pub use kube_core::{DynamicObject, ObjectMeta, PartialObjectMeta, Resource, ResourceExt};
pub use resource::{Kind, Namespaced, ResourceType, Scope};
pub use rest::{Chunks, ListOptions, Reply, Request, RestClient, VersionMatch};
pub use skeg_codec::ManifestError;
pub use skeg_core::{Cause, GroupVersionKind, Reason, Status};
pub use skeg_transport::{Body, Proxy};
pub use wire::{Encoding, RawObject, Watch, WatchEvent};
