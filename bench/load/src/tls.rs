//! The cryptography of the client and the webhook server.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};

/// Keys are agreed by X25519, which Go prefers among the groups that both servers have.
#[expect(deprecated, reason = "ring has no post-quantum key exchange, which loopback does not need")]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(CryptoProvider { kx_groups: vec![ring::kx_group::X25519], ..ring::default_provider() })
}
