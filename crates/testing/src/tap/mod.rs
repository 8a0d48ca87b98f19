//! What sits between a test's clients and the server: it lists their requests, and makes some of them go wrong.

mod fault;
mod watches;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::request::Parts;
use http::{HeaderValue, Response, StatusCode};
use parking_lot::Mutex;
use skeg_client::{Body, Error, Result, Service};
use skeg_codec::Format;
use skeg_core::Status;
use tower::ServiceExt;

use self::fault::Effect;
pub use self::fault::{Fault, Injected};
pub(crate) use self::watches::End;
pub use self::watches::HeldWatches;
use self::watches::Watches;
use crate::{Request, Verb};

#[derive(Default)]
pub(crate) struct Tap {
    /// By the order in which they began.
    requests: Mutex<BTreeMap<u64, Request>>,
    begun: AtomicU64,
    writes: AtomicU64,
    faults: Mutex<Vec<Injected>>,
    pub(crate) watches: Watches,
}

/// A request about objects that has been read, and can be sent on.
pub(crate) struct Intercepted {
    pub(crate) request: Request,
    pub(crate) head: Parts,
    pub(crate) body: Bytes,
    pub(crate) server: Service,
}

impl Intercepted {
    pub(crate) async fn forward(&self) -> Result<Response<Body>> {
        self.server.clone().oneshot(http::Request::from_parts(self.head.clone(), self.body.clone().into())).await
    }
}

/// Gives the requests about objects to `handler`, and all others straight to `server`.
pub(crate) fn intercept<F>(
    server: Service,
    handler: impl Fn(Intercepted) -> F + Clone + Send + Sync + 'static,
) -> Service
where
    F: Future<Output = Result<Response<Body>>> + Send + 'static,
{
    Service::new(tower::service_fn(move |request: http::Request<Body>| {
        let (server, handler) = (server.clone(), handler.clone());
        async move {
            let (head, body) = request.into_parts();
            let body = body.bytes().await.map_err(Error::Disconnected)?;
            match Request::of(&head, &body) {
                Some(request) => handler(Intercepted { request, head, body, server }).await,
                None => server.oneshot(http::Request::from_parts(head, body.into())).await,
            }
        }
    }))
}

impl Tap {
    pub(crate) fn around(self: &Arc<Self>, server: Service) -> Service {
        let tap = self.clone();
        intercept(server, move |call| tap.clone().record(call))
    }

    pub(crate) fn inject(&self, fault: Fault) -> Injected {
        let (injected, mut faults) = (Injected::new(fault), self.faults.lock());
        faults.retain(|fault| !fault.is_spent());
        faults.push(injected.clone());
        injected
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().values().cloned().collect()
    }

    pub(crate) fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut *self.requests.lock()).into_values().collect()
    }

    /// How many writes have been answered.
    pub(crate) fn writes(&self) -> u64 {
        self.writes.load(Ordering::SeqCst)
    }

    async fn record(self: Arc<Self>, call: Intercepted) -> Result<Response<Body>> {
        let number = self.begun.fetch_add(1, Ordering::SeqCst);
        self.requests.lock().insert(number, call.request.clone());
        let response = self.answer(&call).await;
        self.writes.fetch_add(call.request.is_write().into(), Ordering::SeqCst);
        let response = response?;
        if let Some(request) = self.requests.lock().get_mut(&number) {
            request.code = Some(response.status().as_u16());
        }
        let is_watch = call.request.verb == Verb::Watch && response.status().is_success();
        Ok(if is_watch { self.watches.relay(response) } else { response })
    }

    async fn answer(&self, call: &Intercepted) -> Result<Response<Body>> {
        // Without a network, a client that never waits for the server would keep every other task from running.
        tokio::task::yield_now().await;
        // A condition is the test's code, so no lock is held while it runs.
        let faults = self.faults.lock().clone();
        for effect in faults.iter().filter_map(|fault| fault.strike(&call.request)) {
            match effect {
                Effect::Delay(delay) => tokio::time::sleep(delay).await,
                // Kubernetes accepts a watch before it finds the version too old.
                Effect::Fail(status) if status.code == 410 && call.request.verb == Verb::Watch => {
                    return Ok(json(watches::error_event(&status, Format::Json)));
                }
                Effect::Fail(status) => return Ok(failure(&status)),
                Effect::Disconnect => return Err(Error::Disconnected("the test cut the request off".into())),
                Effect::LoseReply => {
                    return call.forward().await.and(Err(Error::Disconnected("the test cut the reply off".into())));
                }
            }
        }
        call.forward().await
    }
}

pub(crate) fn failure(status: &Status) -> Response<Body> {
    let mut response = json(status.to_value().to_string().into());
    *response.status_mut() = StatusCode::from_u16(status.code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let seconds = status.details.as_ref().map(|details| details.retry_after_seconds).filter(|seconds| *seconds > 0);
    response.headers_mut().extend(seconds.map(|seconds| (RETRY_AFTER, seconds.into())));
    response
}

fn json(body: Bytes) -> Response<Body> {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(Format::Json.media_type()));
    response
}
