//! TLS and HTTP for skeg's server and clients: a [`Listener`], a pooled [`Client`], and the certificates of both.

mod client;
mod connection;
mod cork;
mod listener;
mod tls;

pub use client::{Client, RequestError};
pub use connection::Peer;
pub use listener::Listener;
pub use tls::{Authority, ClientTls, Identity, ServerTls, TlsError};
