//! When a request may be repeated.

use std::time::Duration;

use http::Method;

use crate::Error;

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const MAX_PAUSE: Duration = Duration::from_secs(2);
/// A caller would rather hear of a failure than wait longer.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);

/// How long to wait before repeating a request that has failed `failures` times, if that is safe and may help.
pub(super) fn pause(method: &Method, error: &Error, failures: u32) -> Option<Duration> {
    let details = error.status().and_then(|status| status.details.as_ref());
    let asked =
        details.map(|details| Duration::from_secs(details.retry_after_seconds.into())).filter(|it| !it.is_zero());
    let worthwhile = match error {
        // The server turns a request away before it acts on it.
        Error::Api(status) if status.code == 429 => true,
        // Whoever asked for such a version has a better remedy than waiting.
        Error::Api(status) => {
            method.is_safe() && status.code >= 500 && asked.is_some() && !error.is_version_too_large()
        }
        Error::Disconnected(_) => method.is_safe(),
        _ => false,
    };
    worthwhile.then(|| asked.unwrap_or_else(|| backoff(failures))).filter(|pause| *pause <= MAX_RETRY_AFTER)
}

/// A pause that doubles with each failure, and is random so that rivals fall out of step.
pub(crate) fn backoff(failures: u32) -> Duration {
    FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(failures - 1)).min(MAX_PAUSE).mul_f64(0.5 + fastrand::f64())
}
