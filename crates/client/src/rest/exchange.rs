//! Sending a request until it succeeds or may not be repeated.

use std::time::Duration;

use bytes::Bytes;
use http::header::ACCEPT;
use http::{HeaderValue, Uri};
use tokio::time::{Instant, sleep, timeout_at};
use tower::ServiceExt;
use tracing::Instrument;

use super::chunks::Patience;
use super::retry;
use super::warning::warnings;
use crate::{Chunks, Error, Request, Result};

/// How long after a watch's timeout the server must have ended it.
const WATCH_GRACE: Duration = Duration::from_secs(5);

/// What kind of body is expected.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Finite,
    Endless,
    Watch,
}

pub(super) struct Exchange {
    request: Request,
    uri: Uri,
    reading: Reading,
    /// The caller's limit on the whole exchange.
    total: Option<Patience>,
}

impl Exchange {
    pub(super) fn new(mut request: Request, reading: Reading) -> Result<Self> {
        if let Some(problem) = request.problem {
            return Err(Error::Request(problem));
        }
        let mut limit = request.timeout;
        if let Some(timeout) = limit {
            let seconds = u32::try_from(timeout.as_millis().div_ceil(1000)).unwrap_or(u32::MAX).max(1);
            if reading == Reading::Watch {
                request = request.set("timeoutSeconds", &seconds.to_string());
                limit = Some(Duration::from_secs(seconds.into()) + WATCH_GRACE);
            } else {
                request = request.set("timeout", &format!("{seconds}s"));
            }
        }
        let mut target = request.path.render().map_err(Error::Request)?;
        if !request.query.is_empty() {
            target.push('?');
            let start = target.len();
            target = form_urlencoded::Serializer::for_suffix(target, start).extend_pairs(&request.query).finish();
        }
        let uri = Uri::from_maybe_shared(Bytes::from(target)).map_err(|error| Error::Request(error.to_string()))?;
        Ok(Self { request, uri, reading, total: limit.map(|limit| Patience::Total(limit, Instant::now())) })
    }

    /// Makes attempts, of which `read` is the last step.
    pub(super) async fn run<T, F: Future<Output = Result<T>>>(self, read: impl Fn(Chunks) -> F) -> Result<T> {
        let span = tracing::debug_span!("request", method = %self.request.method, path = self.uri.path());
        let attempts = async {
            let mut failures = 0;
            loop {
                let error = match async { read(self.attempt().await?).await }.await {
                    Ok(outcome) => return Ok(outcome),
                    Err(error) => error,
                };
                failures += 1;
                let Some(pause) = self.pause(&error, failures) else { return Err(error) };
                tracing::debug!(error = error.to_string(), ?pause, "retrying");
                sleep(pause).await;
            }
        };
        attempts.instrument(span).await
    }

    fn pause(&self, error: &Error, failures: u32) -> Option<Duration> {
        let deadline = self.total.and_then(Patience::deadline);
        let in_time = |pause: &Duration| deadline.is_none_or(|(deadline, _)| Instant::now() + *pause < deadline);
        retry::pause(&self.request.method, error, failures)
            .filter(|pause| failures <= self.request.retries && in_time(pause))
    }

    async fn attempt(&self) -> Result<Chunks> {
        let settings = &self.request.client.0;
        if let Some(limit) = settings.rate_limit.as_ref().filter(|_| self.reading != Reading::Watch) {
            let wait = limit.lock().reserve();
            if !wait.is_zero() {
                within(self.total.unwrap_or(Patience::Endless), sleep(wait)).await?;
            }
        }
        let patience = self.total.unwrap_or(Patience::Silence(settings.read_timeout));
        let response = within(patience, settings.service.clone().oneshot(self.http())).await??;
        tracing::debug!(status = response.status().as_u16(), "answered");
        warnings(response.headers()).iter().for_each(|warning| (settings.on_warning)(warning));
        if !response.status().is_success() {
            return Err(Chunks::new(response, patience).whole().await?.failure().into());
        }
        let is_endless = self.total.is_none() && self.reading != Reading::Finite;
        Ok(Chunks::new(response, if is_endless { Patience::Endless } else { patience }))
    }

    fn http(&self) -> http::Request<crate::Body> {
        let Request { client, method, headers, accept, body, .. } = &self.request;
        let mut request = http::Request::new(body.clone().into());
        *request.method_mut() = method.clone();
        *request.uri_mut() = self.uri.clone();
        *request.headers_mut() = client.0.headers.clone();
        request.headers_mut().insert(ACCEPT, HeaderValue::from_static(accept));
        request.headers_mut().extend(headers.clone());
        request
    }
}

async fn within<T>(patience: Patience, step: impl Future<Output = T>) -> Result<T> {
    match patience.deadline() {
        Some((deadline, limit)) => timeout_at(deadline, step).await.map_err(|_| Error::Timeout(limit)),
        None => Ok(step.await),
    }
}
