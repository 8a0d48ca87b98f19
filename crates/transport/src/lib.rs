//! TLS and HTTP for skeg's server and clients.
