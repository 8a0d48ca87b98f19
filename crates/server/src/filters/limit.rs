//! What a request must get a share of before it runs, and how long it may take.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::Method;
use serde::Deserialize;
use skeg_core::{Status, Str, User};
use tokio::time::Instant;

use super::body::{self, RequestBody};
use crate::audit::Trail;
use crate::cluster::Cluster;
use crate::load::Scarce;
use crate::reply::Reply;
use crate::request::{Request, Route, Target, Verb};
use crate::{Result, routes};

/// About the memory of a request or a watch, apart from its headers and body.
const OVERHEAD: usize = 8 << 10;
/// The counts of requests in flight are enough to bound the memory of smaller objects.
const LARGE_OBJECT: usize = 16 << 10;
/// From here on, it is the limit on values that bounds an object's tree.
const HUGE_OBJECT: usize = 512 << 10;

/// The server's timeout, or a shorter one that the request asks for.
pub(super) fn timeout(cluster: &Cluster, request: &Request) -> Result<Duration> {
    #[derive(Default, Deserialize)]
    struct Asking {
        timeout: Option<Str>,
    }
    let longest = cluster.config.capacity.request_timeout;
    let is_asked = request.head.uri.query().is_some_and(|query| query.contains("timeout="));
    let asked = if is_asked { request.query::<Asking>()?.timeout } else { None };
    let Some(asked) = asked.filter(|asked| !asked.is_empty()) else { return Ok(longest) };
    let asked = skeg_core::time::parse_duration(&asked).ok_or_else(|| {
        Status::bad_request(format!("invalid timeout specified in the request URL - time: invalid duration {asked:?}"))
    })?;
    Ok(if asked.is_positive() { asked.unsigned_abs().min(longest) } else { longest })
}

pub(super) async fn answer(
    cluster: &Arc<Cluster>,
    request: &mut Request,
    body: &mut impl RequestBody,
    user: &User,
    route: Route<'_>,
    trail: &mut Option<Trail>,
    deadline: Instant,
) -> Result<Reply> {
    let (seat, target) = match route {
        Route::Other(path) if routes::is_probe(path) => {
            return Box::pin(routes::answer(cluster, request, user, route)).await;
        }
        Route::Other(_) => (Scarce::Reads, None),
        Route::Resource(target) => (seat(request, &target), Some(target)),
    };
    let flow = cluster.load.flow(&user.name, seat == Scarce::Leases);
    let weight = OVERHEAD + head_size(request);
    // The body is read before any wait. Unread, it would use up the window of an HTTP/2 connection, and so hold back
    // the bodies of the requests that it waits for.
    let mut received = flow.take_now(Scarce::Received, weight)?;
    request.body = body::read(body, &mut received).await?;

    let verb = target.map(|target| target.verb);
    let lasting = match verb {
        Some(Verb::List) => Some(flow.take(Scarce::Lists, 1).await?),
        Some(Verb::Watch) => {
            request.flow = Some(flow.clone());
            Some(flow.take_now(Scarce::Watches, weight / OVERHEAD)?)
        }
        _ => None,
    };
    let size = request.body.len() + target.and_then(|target| changed_size(cluster, &target)).unwrap_or(0);
    let _decoded =
        if size > LARGE_OBJECT { Some(flow.take(Scarce::Decoded, size.min(HUGE_OBJECT)).await?) } else { None };
    let _seat = flow.take(seat, 1).await?;
    let work = pin!(async {
        trail.iter_mut().for_each(|trail| trail.note_body(request));
        routes::answer(cluster, request, user, route).await
    });
    let reply = flow.pace(work).await?.holding(lasting);
    Ok(if verb == Some(Verb::List) { reply.until(deadline) } else { reply })
}

fn seat(request: &Request, target: &Target<'_>) -> Scarce {
    match (target.group, target.resource, target.verb) {
        ("coordination.k8s.io", "leases", Verb::Get | Verb::Create | Verb::Update | Verb::Patch) => Scarce::Leases,
        _ if matches!(request.head.method, Method::GET | Method::HEAD) => Scarce::Reads,
        _ => Scarce::Writes,
    }
}

fn head_size(request: &Request) -> usize {
    let http::request::Parts { uri, headers, .. } = &request.head;
    let fields = headers.iter().map(|(name, value)| name.as_str().len() + value.len());
    uri.path_and_query().map_or(0, |target| target.as_str().len()) + fields.sum::<usize>()
}

/// The size of the stored object that a request would change, however small the request is.
fn changed_size(cluster: &Cluster, target: &Target<'_>) -> Option<usize> {
    if target.name.is_empty() || matches!(target.verb, Verb::Get | Verb::Watch) {
        return None;
    }
    let catalog = cluster.registry.catalog();
    let served = catalog.group_version(target.group, target.version)?.resource(target.resource)?;
    Some(cluster.store.get(&served.collection.key(target.namespace, target.name))?.bytes().len())
}
