//! Running controllers together: on shared informers, under one leader, with endpoints and a clean end.

mod health;
mod metrics;
mod running;

use std::collections::HashSet;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use prometheus_client::registry::Registry;
use skeg_client::Client;
use skeg_core::names;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

pub(crate) use self::metrics::ControllerMetrics;
use self::metrics::Metrics;
use self::running::Status;
pub use self::running::{Pending, Running};
use crate::controller::{Observer, Setting};
use crate::{Controller, Informers, LeaderElection, Leadership, Reconciled, WebhookServer};

/// Kubernetes kills a Pod 30 seconds after asking it to stop, and the Lease has yet to be freed.
const DEFAULT_GRACE: Duration = Duration::from_secs(20);
/// The most that a field manager's name may have.
const MAX_NAME: usize = 128;

/// Completes when its sender is dropped.
type Shutdown = oneshot::Receiver<()>;

/// Why a manager has ended, other than by being told to.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ManagerError {
    /// The Lease could not be renewed in time, or another replica has it. All reconciles have been cancelled.
    #[error("lost the lead, so another replica may be reconciling")]
    LeadLost,
    /// The Lease cannot exist.
    #[error("cannot elect a leader: {0}")]
    Election(skeg_client::Error),
    /// A controller's name is malformed or taken.
    #[error("the controller name {name:?} {problem}")]
    Name {
        /// The name.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A controller's caches could not be filled for two minutes.
    #[error("cannot start the controller {name:?}: {error}")]
    Start {
        /// The controller.
        name: String,
        /// The last failure.
        error: skeg_client::Error,
    },
    /// The address for health and metrics cannot be used.
    #[error("cannot listen on {address}: {error}")]
    Listen {
        /// The address.
        address: SocketAddr,
        /// The system's refusal.
        error: io::Error,
    },
    /// The signals that stop the manager cannot be received.
    #[error("cannot listen for signals: {0}")]
    Signals(io::Error),
}

/// Runs controllers and webhooks.
///
/// ```no_run
/// # async fn example(client: skeg_client::Client, controller: skeg_runtime::Controller) {
/// let ended = skeg_runtime::Manager::new(client).leader_election("my-operator").add(controller).run().await;
/// # }
/// ```
#[must_use = "a manager does nothing until it is run"]
pub struct Manager {
    informers: Informers,
    controllers: Vec<Controller>,
    election: Option<LeaderElection>,
    health: Option<SocketAddr>,
    webhooks: Vec<WebhookServer>,
    registry: Registry,
    grace: Duration,
    observer: Option<Observer>,
}

impl Manager {
    /// A manager with informers of its own, which watch all namespaces.
    pub fn new(client: Client) -> Self {
        Self::with_informers(Informers::new(client))
    }

    /// A manager that uses these informers, and their client.
    pub fn with_informers(informers: Informers) -> Self {
        Self {
            informers,
            controllers: Vec::new(),
            election: None,
            health: None,
            webhooks: Vec::new(),
            registry: Registry::default(),
            grace: DEFAULT_GRACE,
            observer: None,
        }
    }

    /// Adds a controller. Its name must be its own.
    #[expect(clippy::should_implement_trait, reason = "nothing is summed")]
    pub fn add(mut self, controller: Controller) -> Self {
        self.controllers.push(controller);
        self
    }

    /// Runs the controllers only while this replica holds a Lease. Webhooks and endpoints are served regardless.
    pub fn leader_election(self, election: impl Into<LeaderElection>) -> Self {
        Self { election: Some(election.into()), ..self }
    }

    /// Serves `/healthz`, `/readyz` and `/metrics` on `address`, over plain HTTP and to anyone.
    pub fn health(self, address: SocketAddr) -> Self {
        Self { health: Some(address), ..self }
    }

    /// Serves the program's own metrics beside the controllers'.
    pub fn metrics(self, registry: Registry) -> Self {
        Self { registry, ..self }
    }

    /// Serves webhooks for as long as the manager runs.
    pub fn webhooks(mut self, server: WebhookServer) -> Self {
        self.webhooks.push(server);
        self
    }

    /// Gives the reconciles under way this long to finish at shutdown, rather than 20 seconds.
    pub fn grace_period(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// Calls `observer` at the end of each reconcile. It must not block or panic.
    pub fn on_reconcile(self, observer: impl Fn(Reconciled<'_>) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// Runs until SIGTERM or SIGINT. Then the reconciles under way finish, their events are sent, and the Lease is freed.
    pub async fn run(self) -> Result<(), ManagerError> {
        let mut terminate = signal(SignalKind::terminate()).map_err(ManagerError::Signals)?;
        let mut interrupt = signal(SignalKind::interrupt()).map_err(ManagerError::Signals)?;
        self.run_until(futures_util::future::select(pin!(terminate.recv()), pin!(interrupt.recv()))).await
    }

    /// Like [`run`](Self::run), but until `shutdown` completes, and with no regard for signals.
    pub async fn run_until(self, shutdown: impl Future) -> Result<(), ManagerError> {
        let running = self.start();
        tokio::select! {
            () = running.ended() => {}
            _ = shutdown => {}
        }
        running.stop().await
    }

    async fn serve(mut self, status: Arc<Status>, shutdown: Shutdown) -> Result<(), ManagerError> {
        self.check_names()?;
        let (mut servers, stop) = (JoinSet::new(), CancellationToken::new());
        let mut registry = std::mem::take(&mut self.registry);
        let metrics = Metrics::register(&mut registry, self.election.as_ref().map(LeaderElection::name));
        if let Some(address) = self.health {
            let served = health::serve(address, status.clone(), registry, stop.clone().cancelled_owned());
            servers.spawn(served.map_err(|error| ManagerError::Listen { address, error })?);
        }
        for server in self.webhooks.drain(..) {
            tracing::info!(address = %server.local_addr(), "serving webhooks");
            servers.spawn(server.run(stop.clone().cancelled_owned()));
        }
        let ended = self.lead(&status, &metrics, shutdown).await;
        stop.cancel();
        servers.join_all().await;
        ended
    }

    fn check_names(&self) -> Result<(), ManagerError> {
        let mut taken = HashSet::new();
        self.controllers.iter().map(Controller::name).try_for_each(|name| {
            let mut problems = names::qualified_name(name).into_iter().chain(names::length(name, MAX_NAME));
            let problem = problems.next().or_else(|| (!taken.insert(name)).then(|| "is used twice".into()));
            problem.map_or(Ok(()), |problem| Err(ManagerError::Name { name: name.into(), problem }))
        })
    }

    async fn lead(
        mut self,
        status: &Arc<Status>,
        metrics: &Metrics,
        mut shutdown: Shutdown,
    ) -> Result<(), ManagerError> {
        let Some(election) = self.election.take() else { return self.control(None, status, metrics, shutdown).await };
        let leadership = tokio::select! {
            biased;
            _ = &mut shutdown => return Ok(()),
            won = election.acquire(self.informers.client()) => won.map_err(ManagerError::Election)?,
        };
        metrics.is_leading.set(1);
        let ended = self.control(Some(&leadership), status, metrics, shutdown).await;
        metrics.is_leading.set(0);
        if leadership.is_held()
            && let Err(error) = leadership.resign().await
        {
            tracing::warn!(error = error.to_string(), "cannot free the lease, so it has to run out");
        }
        ended
    }

    /// The informers start only now, so that a new leader's caches have all that the last one wrote.
    async fn control(
        self,
        leadership: Option<&Leadership>,
        status: &Arc<Status>,
        metrics: &Metrics,
        shutdown: Shutdown,
    ) -> Result<(), ManagerError> {
        let (stop, term) = (CancellationToken::new(), leadership.map(Leadership::term));
        let setting = Setting { informers: self.informers, term, stop: stop.clone(), observer: self.observer };
        let mut tasks = JoinSet::new();
        status.expect(self.controllers.len());
        for controller in self.controllers {
            let (name, shared) = (controller.name().to_owned(), status.clone());
            let metrics = metrics.of(&name);
            let failure = move |error| ManagerError::Start { name: name.clone(), error };
            let (started, run) =
                controller.start(setting.clone(), metrics, move || shared.synced()).map_err(&failure)?;
            status.add(started);
            tasks.spawn(async move { run.await.map_err(failure) });
        }
        let lost = || OptionFuture::from(leadership.map(Leadership::lost));
        let ended = tokio::select! {
            biased;
            Some(()) = lost() => Err(ManagerError::LeadLost),
            Some(Ok(Err(error))) = tasks.join_next() => Err(error),
            _ = shutdown => Ok(()),
        };
        stop.cancel();
        tokio::select! {
            biased;
            Some(()) = lost() => {}
            () = async { while tasks.join_next().await.is_some() {} } => {}
            () = tokio::time::sleep(self.grace) => tracing::warn!("cancelling the reconciles that have not finished"),
        }
        tasks.shutdown().await;
        ended
    }
}
