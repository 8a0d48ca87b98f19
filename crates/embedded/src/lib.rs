//! An API server for your own kinds, inside your own program. `docs/embedding.md` is the guide.
//!
//! ```
//! use skeg_embedded::Server;
//! use skeg_scheme::Scheme;
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> anyhow::Result<()> {
//! let server = Server::builder(Scheme::default()).start().await?;
//! server.client().core_v1().namespaces().get("default").await?;
//! # Ok(()) }
//! ```

mod admission;
mod builder;
mod error;
mod kind;
mod server;
mod service;
mod subresource;

pub use builder::Builder;
pub use error::Error;
pub use server::Server;
pub use skeg_core::field::{FieldError, Problem};
pub use skeg_core::{Status, User};
pub use skeg_server::{
    AdmissionPlugins, Audit, AuditPolicy, Authorization, Config, Controllers, Kubeconfig, ServiceAccounts, Tokens,
};
#[doc(inline)]
pub use skeg_store as store;
pub use subresource::Call;
