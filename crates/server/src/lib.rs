//! A Kubernetes API server.
//!
//! A request passes the `filters`, is matched to a resource of the `registry` by `routes`, and then is a `read`
//! or a `write`. Built-in kinds and custom ones take the same path.

mod access;
mod accounts;
mod admission;
mod audit;
mod cache;
mod cluster;
mod conditions;
mod config;
mod controllers;
mod discovery;
mod encryption;
mod endpoint;
mod extension;
mod filters;
mod home;
mod load;
mod metrics;
mod pods;
mod read;
mod registry;
mod reply;
mod request;
mod roster;
mod routes;
mod server;
mod services;
mod write;

pub use accounts::ServiceAccounts;
pub use admission::{AdmissionPlugins, AdmissionPluginsError};
pub use audit::{Audit, AuditPolicy, AuditPolicyError};
pub use config::{Authorization, Config, Controllers};
pub use discovery::KUBERNETES_VERSION;
pub use encryption::{EncryptionConfigError, encryption_from_config};
pub use extension::{Extensions, Hook, Invocation, OwnKind, OwnSubresource, Review, Stage, Verdict};
pub use filters::{RequestBody, Tokens, TokensError};
pub use home::{Credentials, Home, HomeError, Kubeconfig, Supplied};
pub use load::Capacity;
pub use read::BookmarkAt;
pub use reply::Body;
pub use request::{Target, Verb};
pub use server::{Handler, Server, StartError};

/// The outcome of anything that is done for a request.
type Result<T, E = skeg_core::Status> = std::result::Result<T, E>;
