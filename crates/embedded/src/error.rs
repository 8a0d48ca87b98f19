use std::io;
use std::net::SocketAddr;

use skeg_scheme::CrdError;
use skeg_server::{HomeError, StartError};
use skeg_store::OpenError;
use skeg_transport::TlsError;

/// Why a [`Server`](crate::Server) did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A function was given for a type that is no custom kind of the scheme.
    #[error("{0} has a function, but is not in the scheme: register it with `hub` or `version`")]
    NotRegistered(&'static str),
    /// A subresource cannot have this name.
    #[error("{kind} cannot have the subresource {name:?}: {problem}")]
    Subresource {
        /// The Rust type.
        kind: &'static str,
        /// The name as given.
        name: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The Rust types make no valid CRD.
    #[error(transparent)]
    Crd(#[from] CrdError),
    /// The data folder cannot be used.
    #[error(transparent)]
    Home(#[from] HomeError),
    /// The objects in the data folder cannot be read.
    #[error(transparent)]
    Store(#[from] OpenError),
    /// No certificate could be made.
    #[error(transparent)]
    Tls(#[from] TlsError),
    /// The port cannot be opened.
    #[error("cannot listen on {address}: {error}")]
    Listen {
        /// The address as given.
        address: SocketAddr,
        /// Why not.
        error: io::Error,
    },
    /// A setting is unusable, or a CRD was refused.
    #[error(transparent)]
    Start(#[from] StartError),
}
