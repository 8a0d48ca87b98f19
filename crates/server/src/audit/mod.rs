//! The audit log: an `audit.k8s.io/v1` Event on a line of its own for each stage of a request.

mod policy;
mod trail;

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use parking_lot::Mutex;
use skeg_core::Value;

pub use policy::{AuditPolicy, AuditPolicyError};
pub(crate) use trail::Trail;

/// An audit policy, and the log that its events go to.
#[derive(Clone)]
pub struct Audit {
    policy: Arc<AuditPolicy>,
    log: Arc<Mutex<dyn Write + Send>>,
}

impl Audit {
    /// Each event is written to `log` and flushed before the client hears of its stage, so a slow log slows requests.
    pub fn new(policy: AuditPolicy, log: impl Write + Send + 'static) -> Self {
        Self { policy: Arc::new(policy), log: Arc::new(Mutex::new(log)) }
    }

    fn record(&self, event: &Value) {
        let mut line = Vec::new();
        skeg_codec::json::write(event, &mut line);
        line.push(b'\n');
        let mut log = self.log.lock();
        if let Err(error) = log.write_all(&line).and_then(|()| log.flush()) {
            tracing::error!("an audit event is lost: {error}");
        }
    }
}

impl fmt::Debug for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audit").field("policy", &self.policy).finish_non_exhaustive()
    }
}
