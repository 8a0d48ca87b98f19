//! Who a request comes from.

use std::sync::{Arc, LazyLock};

use http::header;
use skeg_core::{Reason, Status, User};
use skeg_transport::Peer;

use crate::access::{ANONYMOUS, authenticated};
use crate::accounts::Rejection;
use crate::cluster::Cluster;
use crate::request::Request;
use crate::{Authorization, Result};

static NOBODY: LazyLock<Arc<User>> =
    LazyLock::new(|| Arc::new(authenticated(User { name: ANONYMOUS.into(), ..User::default() })));

/// A client certificate counts first, then a token. Only a caller who shows neither can be anonymous.
pub(super) fn authenticate(cluster: &Cluster, request: &Request, peer: &Peer) -> Result<Arc<User>> {
    if let Some(user) = &peer.user {
        return Ok(Arc::new(authenticated(user.clone())));
    }
    let config = &cluster.config;
    let user = match token(request) {
        Some(token) => config
            .tokens
            .user(token)
            .or_else(|| cluster.issuer.verify(cluster, token, cluster.issuer.audiences()).ok().map(|(user, _)| user)),
        None if peer.has_certificate || !config.anonymous_auth => None,
        None => (config.authorization != Authorization::AlwaysAllow).then(|| NOBODY.clone()),
    };
    user.ok_or_else(|| Status::new(Reason::Unauthorized, "Unauthorized"))
}

fn token(request: &Request) -> Option<&str> {
    let (scheme, token) = request.header(header::AUTHORIZATION)?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// The user of `token`, and those of `audiences` that it is for. A static token is for this server alone.
pub(crate) fn bearer<'a>(
    cluster: &Cluster,
    token: &str,
    audiences: &'a [String],
) -> Result<(Arc<User>, Vec<&'a str>), Rejection> {
    let own = Vec::from_iter(
        audiences.iter().filter(|wanted| cluster.issuer.audiences().contains(wanted)).map(String::as_str),
    );
    match cluster.config.tokens.user(token) {
        Some(user) if !own.is_empty() => Ok((user, own)),
        _ => cluster.issuer.verify(cluster, token, audiences),
    }
}
