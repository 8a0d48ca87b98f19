//! The endpoints for probes and for Prometheus.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use http::{Response, StatusCode};
use prometheus_client::encoding::text;
use prometheus_client::registry::Registry;
use skeg_transport::{Body, Listener, Plain};

use super::Status;
use crate::response::{TEXT, response};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) fn serve<S: Future>(
    address: SocketAddr,
    status: Arc<Status>,
    registry: Registry,
    shutdown: S,
) -> io::Result<impl Future<Output = ()> + use<S>> {
    let (listener, registry) = (Listener::bind(address, Plain)?, Arc::new(registry));
    let address = status.health.get_or_init(|| listener.local_addr());
    tracing::info!(%address, "serving health and metrics");
    Ok(listener.serve(move |request| answer(request.uri().path(), &status, &registry), shutdown))
}

fn answer(path: &str, status: &Status, registry: &Registry) -> Response<Body> {
    match path {
        // A replica that stands by is ready, or a rolling update would wait for it for ever.
        "/readyz" if status.unsynced().is_some_and(|count| count > 0) => {
            response(StatusCode::SERVICE_UNAVAILABLE, TEXT, "the caches have not been filled yet")
        }
        "/healthz" | "/readyz" => response(StatusCode::OK, TEXT, "ok"),
        "/metrics" => {
            for controller in status.controllers() {
                controller.metrics.depth.set(controller.queue().depth().try_into().unwrap_or(i64::MAX));
            }
            let mut page = String::new();
            match text::encode(&mut page, registry) {
                Ok(()) => response(StatusCode::OK, OPEN_METRICS, page),
                Err(_) => response(StatusCode::INTERNAL_SERVER_ERROR, TEXT, "a metric cannot be encoded"),
            }
        }
        _ => response(StatusCode::NOT_FOUND, TEXT, "the paths are /healthz, /readyz and /metrics"),
    }
}
