//! The OpenID discovery documents, with which other systems check this server's tokens.

use std::collections::{BTreeMap, BTreeSet};

use http::header;
use skeg_core::{Value, map};
use skeg_transport::PublicKey;

use super::Issuer;
use crate::Result;
use crate::reply::Reply;
use crate::request::Request;

pub(crate) fn openid_configuration(issuer: &Issuer, request: &Request) -> Option<Result<Reply>> {
    let algorithms = BTreeSet::from_iter(issuer.public_keys().map(PublicKey::algorithm));
    let configuration = map! {
        "id_token_signing_alg_values_supported": Value::from_iter(algorithms),
        "issuer": issuer.name(),
        "jwks_uri": format!("https://{}/openid/v1/jwks", request.host()),
        "response_types_supported": vec!["id_token"],
        "subject_types_supported": vec!["public"],
    };
    publish(issuer, "application/json", &configuration)
}

pub(crate) fn key_set(issuer: &Issuer) -> Option<Result<Reply>> {
    let keys = BTreeMap::from_iter(issuer.public_keys().map(|key| (key.id(), key.to_jwk())));
    publish(issuer, "application/jwk-set+json", &map! {"keys": Value::from_iter(keys.into_values())})
}

/// OpenID has no documents for an issuer that is not an HTTPS URL.
fn publish(issuer: &Issuer, media_type: &'static str, document: &Value) -> Option<Result<Reply>> {
    let reply =
        Reply::whole(media_type, document.to_string()).with_header(header::CACHE_CONTROL, "public, max-age=3600");
    issuer.name().starts_with("https://").then_some(Ok(reply))
}
