//! Webhooks over HTTPS.

use std::io;
use std::net::SocketAddr;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use http::{Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use skeg_core::Value;
use skeg_transport::{Body, Listener, ServerTls, ServingCertificate};

use super::{Purpose, Webhooks};
use crate::response::{TEXT, response};

/// A review has two objects, and a request for one has at most 3 MiB.
const MAX_ADMISSION: usize = 16 << 20;
/// A list is converted in one review.
const MAX_CONVERSION: usize = 256 << 20;

/// Webhooks with a port of their own. Give it to a [`Manager`](crate::Manager), or [`run`](Self::run) it.
#[must_use]
pub struct WebhookServer {
    listener: Listener,
    webhooks: Webhooks,
}

impl Webhooks {
    /// Listens on `address`; port 0 picks a free one. Must be called within a tokio runtime.
    pub fn bind(self, address: SocketAddr, certificate: ServingCertificate) -> io::Result<WebhookServer> {
        let tls = ServerTls::serving(certificate, None).map_err(io::Error::other)?;
        Ok(WebhookServer { listener: Listener::bind(address, tls)?, webhooks: self })
    }

    async fn review(&self, request: Request<Incoming>) -> Result<Value, (StatusCode, String)> {
        let hook = self.hooks.iter().find(|hook| hook.path == request.uri().path());
        let hook = hook.ok_or_else(|| (StatusCode::NOT_FOUND, "no webhook has this path".into()))?;
        if request.method() != Method::POST {
            return Err((StatusCode::METHOD_NOT_ALLOWED, "a review must be posted".into()));
        }
        let limit = if matches!(hook.purpose, Purpose::Conversion(_)) { MAX_CONVERSION } else { MAX_ADMISSION };
        let body = Limited::new(request.into_body(), limit).collect().await.map_err(|error| {
            let is_large = error.is::<LengthLimitError>();
            (if is_large { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST }, error.to_string())
        })?;
        match AssertUnwindSafe((hook.reviewer)(body.to_bytes())).catch_unwind().await {
            Ok(answer) => answer.map_err(|problem| (StatusCode::BAD_REQUEST, problem)),
            Err(_) => Err((StatusCode::INTERNAL_SERVER_ERROR, "the webhook panicked".into())),
        }
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Response<Body> {
        match self.review(request).await {
            Ok(review) => response(StatusCode::OK, "application/json", review.to_string()),
            Err((status, problem)) => response(status, TEXT, problem),
        }
    }
}

impl WebhookServer {
    /// The address that was bound.
    pub fn local_addr(&self) -> SocketAddr {
        self.listener.local_addr()
    }

    /// Serves until `shutdown` completes.
    pub async fn run(self, shutdown: impl Future) {
        let webhooks = Arc::new(self.webhooks);
        self.listener.serve(move |request, _| webhooks.clone().answer(request), shutdown).await;
    }
}
