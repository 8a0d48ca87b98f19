//! Who a request comes from.

use std::sync::Arc;

use http::header;
use skeg_core::{Reason, Status, Str, User};
use skeg_transport::Peer;

use super::{Tokens, authorize};
use crate::Result;
use crate::request::Request;

pub(super) const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";
const ANONYMOUS: &str = "system:anonymous";

/// Adds the group that says whether the user is known.
pub(super) fn authenticated(mut user: User) -> Arc<User> {
    if !user.is_in(AUTHENTICATED) && !user.is_in(UNAUTHENTICATED) {
        user.groups.push(if user.name == ANONYMOUS { UNAUTHENTICATED } else { AUTHENTICATED }.into());
    }
    Arc::new(user)
}

/// A client certificate counts first, then a token. With neither, the user is anonymous.
pub(super) fn authenticate(tokens: &Tokens, request: &Request, peer: &Peer) -> Result<Arc<User>> {
    if let Some(user) = &peer.user {
        return Ok(authenticated(user.clone()));
    }
    match request.header(header::AUTHORIZATION).and_then(|value| value.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
            tokens.user(token.trim()).ok_or_else(|| Status::new(Reason::Unauthorized, "Unauthorized"))
        }
        _ => Ok(authenticated(User { name: ANONYMOUS.into(), ..User::default() })),
    }
}

/// The user that the `Impersonate-` headers name, if there are any and `user` may act as others.
pub(super) fn impersonate(user: Arc<User>, request: &Request) -> Result<Arc<User>> {
    let mut wanted: Option<User> = None;
    for (name, value) in &request.head.headers {
        let Some(part) = name.as_str().strip_prefix("impersonate-") else { continue };
        let (wanted, value) = (wanted.get_or_insert_default(), Str::from_utf8_lossy(value.as_bytes()));
        match (part, part.strip_prefix("extra-")) {
            ("user", _) => wanted.name = value,
            ("uid", _) => wanted.uid = value,
            ("group", _) => wanted.groups.push(value),
            (_, Some(key)) => {
                let key = percent_encoding::percent_decode_str(key).decode_utf8_lossy();
                wanted.extra.entry(key.into()).or_default().push(value);
            }
            _ => {}
        }
    }
    let Some(wanted) = wanted else { return Ok(user) };
    if wanted.name.is_empty() {
        return Err(Status::bad_request("impersonating a group, uid or extra needs Impersonate-User too"));
    }
    authorize::impersonation(&user, &wanted)?;
    Ok(authenticated(wanted))
}
