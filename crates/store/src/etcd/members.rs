//! Which member of the cluster is talked to. One gets every call until it fails, and then the next does.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::Uri;
use skeg_transport::{ClientTls, Pool, Route};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use super::EtcdError;
use super::grpc::{self, CallError, OUT_OF_RANGE};
use super::messages::Call;

/// How long a member has for a small read. An election takes etcd one to two seconds.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(2);
/// By default etcd itself gives a proposal up after seven seconds.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a call goes from member to member.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);
pub(super) const PAUSE: Duration = Duration::from_millis(50);

pub(super) struct Members {
    routes: Vec<Route>,
    current: watch::Sender<Arc<Member>>,
}

/// One stay with one member. The next has new connections, even if it is with the same.
pub(super) struct Member {
    index: usize,
    pub pool: Pool,
    has_answered: AtomicBool,
}

impl Member {
    fn new(routes: &[Route], index: usize) -> Arc<Self> {
        Arc::new(Self { index, pool: Pool::new(routes[index].clone()), has_answered: AtomicBool::new(false) })
    }
}

impl Members {
    pub(super) fn new(servers: &[String], tls: Option<&ClientTls>) -> Result<Self, EtcdError> {
        let routes: Vec<_> = servers.iter().map(|server| route(server, tls)).collect::<Result<_, _>>()?;
        if routes.is_empty() {
            return Err(EtcdError::Setting("no etcd server is named".into()));
        }
        Ok(Self { current: watch::Sender::new(Member::new(&routes, 0)), routes })
    }

    pub(super) fn current(&self) -> Arc<Member> {
        self.current.borrow().clone()
    }

    /// Goes on to the next member, unless another caller already has.
    pub(super) fn leave(&self, member: &Arc<Member>, why: &CallError) {
        self.current.send_if_modified(|current| {
            let is_current = Arc::ptr_eq(current, member);
            if is_current {
                *current = Member::new(&self.routes, (member.index + 1) % self.routes.len());
            }
            if is_current && member.has_answered.load(Ordering::Relaxed) {
                tracing::warn!(member = %self.routes[member.index].server, error = ?why.to_string(), "leaving an etcd member");
            }
            is_current
        });
    }

    /// Waits until `member` has been left.
    pub(super) async fn left(&self, member: &Arc<Member>) {
        self.current.subscribe().wait_for(|current| !Arc::ptr_eq(current, member)).await.ok();
    }

    /// Makes a call that does no harm if it is repeated, giving each member `limit` to answer.
    pub(super) async fn read<C: Call>(&self, call: &C, limit: Duration) -> Result<C::Reply, CallError> {
        self.call(call, limit, |error| !matches!(error, CallError::Status { code: OUT_OF_RANGE, .. })).await
    }

    /// Makes a call that etcd acts on once at most.
    pub(super) async fn write<C: Call>(&self, call: &C) -> Result<C::Reply, CallError> {
        self.call(call, WRITE_TIMEOUT, |error| matches!(error, CallError::Unsent(_))).await
    }

    async fn call<C: Call>(
        &self,
        call: &C,
        limit: Duration,
        may_repeat: fn(&CallError) -> bool,
    ) -> Result<C::Reply, CallError> {
        let deadline = Instant::now() + PATIENCE;
        let mut untried = self.routes.len();
        loop {
            let member = self.current();
            let silent = |_| Err(CallError::Broken(format!("no answer in {limit:?}")));
            let error = match timeout(limit, grpc::unary(&member.pool, call)).await.unwrap_or_else(silent) {
                Ok(reply) => {
                    member.has_answered.store(true, Ordering::Relaxed);
                    return Ok(reply);
                }
                Err(error) => error,
            };
            if may_repeat(&error) || matches!(error, CallError::Broken(_)) {
                self.leave(&member, &error);
            }
            untried = untried.saturating_sub(1);
            if !may_repeat(&error) || (untried == 0 && Instant::now() >= deadline) {
                return Err(error);
            } else if untried == 0 {
                sleep(PAUSE).await;
            }
        }
    }
}

fn route(server: &str, tls: Option<&ClientTls>) -> Result<Route, EtcdError> {
    let refuse = |why: &str| Err(EtcdError::Setting(format!("the etcd server {server:?} {why}")));
    if server.contains('@') {
        return Err(EtcdError::Setting(
            "an etcd server's URL may not hold a password; use a client certificate".into(),
        ));
    }
    let url = server.parse::<Uri>().unwrap_or_default();
    let tls = match (url.scheme_str(), tls) {
        _ if url.path_and_query().is_some_and(|path| path != "/") => return refuse("must have no path"),
        (Some("http"), Some(_)) => return refuse("would not use the TLS settings; begin it with https://"),
        (Some("https"), Some(tls)) => Ok(tls.clone()),
        (Some("https"), None) => ClientTls::new(None, None),
        // Never used, and unlike the system's authorities it takes no time to load.
        (Some("http"), None) => ClientTls::insecure(None),
        _ => return refuse("must be a URL that begins with https:// or http://"),
    };
    let tls = tls.map_err(|error| EtcdError::Setting(error.to_string()))?;
    Ok(Route { cleartext_http2: true, ..Route::new(url, tls) })
}
