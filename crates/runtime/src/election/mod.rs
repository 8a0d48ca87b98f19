//! Leader election on a Lease, by the same rules as client-go's, so that both can compete for one.

mod candidate;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use skeg_client::{Client, Result};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout_at};

use self::candidate::Candidate;

/// client-go compares renewals in whole seconds, so a third of the lease must cover one.
const SHORTEST_LEASE: u16 = 3;

/// A contest for one Lease. A `&str` converts to one with the defaults.
///
/// ```
/// # async fn example(client: skeg_client::Client, work: impl Future) -> skeg_client::Result<()> {
/// let leadership = skeg_runtime::LeaderElection::new("backups").acquire(&client).await?;
/// tokio::select! {
///     biased;
///     () = leadership.lost() => {}
///     _ = work => {}
/// }
/// leadership.resign().await
/// # }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct LeaderElection {
    name: String,
    namespace: Option<String>,
    identity: String,
    seconds: u16,
}

impl LeaderElection {
    /// A contest for the Lease `name`, in the client's default namespace.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), namespace: None, identity: crate::instance::unique(), seconds: 15 }
    }

    /// Keeps the Lease in this namespace.
    pub fn namespace(self, namespace: &str) -> Self {
        Self { namespace: Some(namespace.into()), ..self }
    }

    /// Names this candidate, rather than by its host and a random suffix. No two may have the same name.
    pub fn identity(self, identity: &str) -> Self {
        Self { identity: identity.into(), ..self }
    }

    /// How long the others wait for a silent leader: 15 seconds by default, and at least 3.
    ///
    /// A leader that cannot renew stops after two thirds of that.
    pub fn lease_seconds(self, seconds: u16) -> Self {
        Self { seconds: seconds.max(SHORTEST_LEASE), ..self }
    }

    /// Waits until this candidate leads. Only a failure that waiting cannot mend, such as an invalid name, ends it.
    pub async fn acquire(self, client: &Client) -> Result<Leadership> {
        let lease = Duration::from_secs(self.seconds.into());
        let (term_length, pause) = (lease * 2 / 3, lease * 2 / 15);
        let mut candidate = Candidate::new(client, self, term_length / 2)?;
        let began = loop {
            let began = Instant::now();
            match candidate.claim().await {
                Ok(true) => break began,
                Err(error) if error.is_invalid() || matches!(error, skeg_client::Error::Request(_)) => {
                    return Err(error);
                }
                Err(error) => candidate.report(&error),
                Ok(false) => {}
            }
            sleep(pause.mul_f64(0.5 + fastrand::f64())).await;
        };
        tracing::info!(lease = candidate.lease_name(), "became the leader");
        let (ends, term) = watch::channel(began + term_length);
        let candidate = Arc::new(tokio::sync::Mutex::new(candidate));
        let mut renewal = JoinSet::new();
        renewal.spawn(renew(candidate.clone(), ends, term_length, pause));
        Ok(Leadership { term: Term(term), candidate, renewal })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }
}

impl From<&str> for LeaderElection {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

/// A term is counted from before the request that renewed it, and rivals count from after, so it ends first.
async fn renew(
    candidate: Arc<tokio::sync::Mutex<Candidate>>,
    ends: watch::Sender<Instant>,
    term_length: Duration,
    pause: Duration,
) {
    let mut candidate = candidate.lock().await;
    loop {
        sleep(pause).await;
        let (began, end) = (Instant::now(), *ends.borrow());
        if began >= end {
            return;
        }
        match timeout_at(end, candidate.claim()).await {
            Ok(Ok(true)) if Instant::now() < end => drop(ends.send_replace(began + term_length)),
            Ok(Err(error)) => candidate.report(&error),
            _ => return,
        }
    }
}

/// The lead in a [`LeaderElection`], which is renewed until it is lost, resigned or dropped.
pub struct Leadership {
    term: Term,
    candidate: Arc<tokio::sync::Mutex<Candidate>>,
    renewal: JoinSet<()>,
}

impl Leadership {
    /// Whether no other candidate can be leading. It reads the clock, so it is right just after a pause too.
    pub fn is_held(&self) -> bool {
        self.term.is_current()
    }

    /// Waits until the lead is lost, which is for good.
    pub async fn lost(&self) {
        let mut ends = self.term.0.clone();
        loop {
            let end = *ends.borrow_and_update();
            if !matches!(timeout_at(end, ends.changed()).await, Ok(Ok(()))) {
                return;
            }
        }
    }

    /// Frees the Lease, so that the next leader need not wait for it to run out. Stop all work first.
    pub async fn resign(mut self) -> Result<()> {
        self.renewal.shutdown().await;
        self.candidate.lock().await.release().await
    }

    pub(crate) fn term(&self) -> Term {
        self.term.clone()
    }
}

impl fmt::Debug for Leadership {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Leadership").field("is_held", &self.is_held()).finish()
    }
}

/// The time up to which a leader may act.
#[derive(Clone)]
pub(crate) struct Term(watch::Receiver<Instant>);

impl Term {
    pub(crate) fn is_current(&self) -> bool {
        self.0.has_changed().is_ok() && Instant::now() < *self.0.borrow()
    }
}
