//! TLS and HTTP for skeg's server and clients: a [`Listener`], a pooled [`Client`], and the certificates of both.

pub mod private_file;

mod backlog;
mod body;
mod client;
mod connection;
mod connections;
mod cork;
mod listener;
mod lobby;
mod pool;
mod tls;

pub use body::Body;
pub use client::{Client, RequestError, causes};
pub use connection::Peer;
pub use listener::{Listener, MAX_CONNECTIONS, Plain};
pub use pool::{Pool, Proxy, ProxyError, Route, SendError};
#[cfg(feature = "authority")]
pub use tls::{Authority, PublicKey, SigningKey};
pub use tls::{ClientTls, Identity, ServerTls, ServingCertificate, TlsError};
