//! Service account tokens: how they are issued and checked, and what outsiders need to check them.

mod claims;
mod issuer;
mod openid;
mod request;

use skeg_transport::{PublicKey, SigningKey};

pub(crate) use issuer::{Issuer, Rejection};
pub(crate) use openid::{key_set, openid_configuration};
pub(crate) use request::request_token;

/// The settings for service account tokens.
#[derive(Clone, Debug)]
pub struct ServiceAccounts {
    /// The first is named in new tokens, and the tokens of all are accepted.
    pub issuers: Vec<String>,
    /// A token must be for one of these to be good at this server. If there are none, the issuers stand in.
    pub audiences: Vec<String>,
    /// Signs new tokens. Without it the server generates a key, which ends with the server.
    pub signing_key: Option<SigningKey>,
    /// The keys whose tokens are accepted, beside the signing key.
    pub public_keys: Vec<PublicKey>,
}

impl Default for ServiceAccounts {
    fn default() -> Self {
        let issuers = vec!["https://kubernetes.default.svc.cluster.local".into()];
        Self { issuers, audiences: Vec::new(), signing_key: None, public_keys: Vec::new() }
    }
}
