//! What every request passes before it is routed.

mod authenticate;
mod authorize;
mod freshness;
mod impersonate;
mod tokens;

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::Response;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use percent_encoding::percent_decode_str;
use skeg_core::{Reason, Status, Str, User};
use skeg_transport::Peer;

pub(crate) use authenticate::bearer;
pub use tokens::{Tokens, TokensError};

use crate::audit::Trail;
use crate::cluster::Cluster;
use crate::reply::{Body, Reply};
use crate::request::{Request, Route};
use crate::{Result, routes};

const MAX_BODY: usize = 3 << 20;
/// Until the answer begins; a watch then has its own.
const TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) async fn handle<B>(cluster: Arc<Cluster>, request: http::Request<B>, peer: Arc<Peer>) -> Response<Body>
where
    B: hyper::body::Body<Data = Bytes, Error: Into<Box<dyn Error + Send + Sync>>> + Unpin,
{
    let (head, body) = request.into_parts();
    let (mut request, mut trail) = (Request::new(head), None);
    let body = Limited::new(body, MAX_BODY);
    let answer = tokio::time::timeout(TIMEOUT, answer(&cluster, &mut request, body, &peer, &mut trail)).await;
    let timed_out =
        |_| Err(Status::new(Reason::Timeout, "Timeout: request did not complete within the allotted timeout"));
    let answer = answer.unwrap_or_else(timed_out);
    let reply = match trail {
        Some(trail) => Box::pin(trail.conclude(answer, &request)).await,
        None => answer.unwrap_or_else(|status| Reply::failure(&status, &request)),
    };
    reply.into_response(&request)
}

async fn answer<B>(
    cluster: &Arc<Cluster>,
    request: &mut Request,
    mut body: B,
    peer: &Peer,
    trail: &mut Option<Trail>,
) -> Result<Reply>
where
    B: hyper::body::Body<Data = Bytes, Error = Box<dyn Error + Send + Sync>> + Unpin,
{
    let uri = request.head.uri.clone();
    let path = percent_decode_str(uri.path()).decode_utf8_lossy();
    let route = Route::of(request, &path);
    match freshness::catch_up(cluster, request, &route).await.and(admit(cluster, request, peer, &route, &path, trail)) {
        Ok(user) => {
            request.body = body.collect().await.map_err(|error| unreadable(&*error))?.to_bytes();
            trail.iter_mut().for_each(|trail| trail.note_body(request));
            routes::answer(cluster, request, &user, route).await
        }
        Err(refusal) => {
            // An HTTP/1.1 client that is still sending would see a reset in place of the refusal.
            while let Some(Ok(_)) = body.frame().await {}
            Err(refusal)
        }
    }
}

/// Finds out as whom the request goes on, if at all, and begins its audit `trail`.
fn admit(
    cluster: &Cluster,
    request: &mut Request,
    peer: &Peer,
    route: &Route<'_>,
    path: &str,
    trail: &mut Option<Trail>,
) -> Result<Arc<User>> {
    let mut spare = Str::default();
    let action = authorize::action(request, route, path, &mut spare);
    let caller = authenticate::authenticate(cluster, request, peer);
    if let Some(audit) = &cluster.config.audit {
        *trail = Trail::begin(audit, request, peer, route, &action, caller.as_deref().ok());
    }
    let mut user = caller?;
    if let Some(other) = impersonate::impersonate(cluster, &user, request)? {
        trail.iter_mut().for_each(|trail| trail.note_impersonation(&other));
        user = Arc::new(other);
    }
    authorize::authorize(cluster, &user, &action, request)?;
    Ok(user)
}

fn unreadable(error: &(dyn Error + 'static)) -> Status {
    if error.is::<LengthLimitError>() {
        Status::new(Reason::RequestEntityTooLarge, format!("Request entity too large: limit is {MAX_BODY}"))
    } else {
        Status::bad_request(format!("cannot read the request's body: {error}"))
    }
}
