//! What every request passes before it is routed.

mod authenticate;
mod authorize;
mod body;
mod freshness;
mod impersonate;
mod limit;
mod tokens;

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;

use futures_util::FutureExt;
use http::{Response, Version, header};
use percent_encoding::percent_decode_str;
use skeg_core::{Status, Str, User};
use skeg_transport::Peer;
use tokio::time::{Instant, timeout_at};

pub(crate) use authenticate::bearer;
pub use body::RequestBody;
pub use tokens::{Tokens, TokensError};

use crate::Result;
use crate::audit::Trail;
use crate::cluster::Cluster;
use crate::metrics::Measurement;
use crate::reply::{Body, Reply, timed_out};
use crate::request::{Request, Route};

/// One request on its way through.
struct Passage<'a, B> {
    cluster: &'a Arc<Cluster>,
    peer: &'a Peer,
    request: Request,
    body: B,
    began: Instant,
    measurement: Option<Measurement>,
}

pub(crate) async fn handle(
    cluster: Arc<Cluster>,
    request: http::Request<impl RequestBody>,
    peer: Arc<Peer>,
) -> Response<Body> {
    let (head, body) = request.into_parts();
    let (request, began) = (Request::new(head), Instant::now());
    let mut passage = Passage { cluster: &cluster, peer: &peer, request, body, began, measurement: None };
    // No lock here is poisoned by a panic, and whatever a request holds is given back when it is dropped.
    let reply = AssertUnwindSafe(pin!(passage.audited())).catch_unwind().await;
    passage.finish(reply.map_err(|_| Status::internal("this request made the server panic; its log says where")))
}

impl<B: RequestBody> Passage<'_, B> {
    async fn audited(&mut self) -> Reply {
        let mut trail = None;
        let answer = self.answer(&mut trail).await;
        match trail {
            Some(trail) => Box::pin(trail.conclude(answer, &self.request)).await,
            None => answer.unwrap_or_else(|status| Reply::failure(&status, &self.request)),
        }
    }

    async fn answer(&mut self, trail: &mut Option<Trail>) -> Result<Reply> {
        let Self { cluster, peer, request, body, began, measurement } = self;
        let uri = request.head.uri.clone();
        let path = percent_decode_str(uri.path()).decode_utf8_lossy();
        let route = Route::of(request, &path);
        let deadline = *began + limit::timeout(cluster, request)?;
        let answer = pin!(async {
            let fresh = freshness::catch_up(cluster, request, &route).await;
            let user = fresh.and(admit(cluster, request, peer, &route, &path, trail));
            *measurement = Some(Measurement::begin(cluster, request, &route, user.is_ok(), *began));
            limit::answer(cluster, request, body, &*user?, route, trail, deadline).await
        });
        timeout_at(deadline, answer).await.unwrap_or_else(|_| Err(timed_out()))
    }

    fn finish(self, reply: Result<Reply>) -> Response<Body> {
        let Self { cluster, peer, request, body, began, measurement } = self;
        let reply = reply.unwrap_or_else(|status| Reply::failure(&status, &request));
        if request.head.version < Version::HTTP_2 && reply.code() >= 400 && !body.is_end_stream() {
            body::discard(body, cluster.config.capacity.request_timeout);
        }
        tracing::debug!(
            method = request.head.method.as_str(),
            uri = request.head.uri.path_and_query().map(|target| target.as_str()),
            code = reply.code(),
            seconds = began.elapsed().as_secs_f64(),
            client = %peer.address,
            agent = request.header(header::USER_AGENT),
            "answered"
        );
        let measurement = measurement.map(|measurement| measurement.answered(reply.code(), reply.is_watch()));
        reply.holding(measurement).into_response(&request)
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
