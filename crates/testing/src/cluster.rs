use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt};

use parking_lot::Mutex;
use skeg_client::Client;
use skeg_embedded::{Builder, Server};
use skeg_runtime::{Informers, Running};
use skeg_scheme::Scheme;
use tokio::sync::watch;
use tower::layer::layer_fn;

use crate::background::Background;
use crate::controllers::Tally;
use crate::own::Own;
use crate::real::{ForeignCrd, Real};
use crate::tap::{End, Tap};
use crate::{Error, Fault, HeldWatches, Injected, Request, Result, roles};

/// A whole API server for one test, in its process and on its runtime. Dropping it leaves nothing behind.
pub struct TestCluster {
    // The order of dropping matters: a real cluster is cleaned up once the controllers have stopped, and while the
    // webhooks still answer.
    pub(crate) managers: Mutex<Vec<Running>>,
    pub(crate) backend: Backend,
    pub(crate) webhooks: Mutex<Vec<Background>>,
    pub(crate) tally: watch::Sender<Tally>,
    client: Client,
    plain: Client,
    pub(crate) installer: Client,
    pub(crate) informers: Informers,
    pub(crate) tap: Arc<Tap>,
}

pub(crate) enum Backend {
    Own(Box<Own>),
    Real(Real),
}

impl TestCluster {
    /// Starts a server, or if `SKEG_TEST_KUBECONFIG` names a kubeconfig, [connects](Self::connect) to its cluster.
    pub async fn start() -> Result<Self> {
        match env::var_os("SKEG_TEST_KUBECONFIG").filter(|path| !path.is_empty()) {
            Some(path) => Self::connect(path).await,
            None => Self::in_process().await,
        }
    }

    /// Starts a server, whatever the environment says.
    pub async fn in_process() -> Result<Self> {
        let store = roles::store();
        let cluster = Self::serving(Server::builder(Scheme::default()).workloads().store(store.clone())).await?;
        roles::keep(&store).await;
        Ok(cluster)
    }

    /// Starts a server with kinds, functions or settings of your own.
    pub async fn serving(server: Builder) -> Result<Self> {
        Ok(Self::of(server.start().await?))
    }

    /// Starts another server with a copy of this one's objects, so that a costly set-up is done once.
    ///
    /// It has none of this one's controllers, faults or requests. It runs on the current runtime, and this one's may
    /// have ended.
    pub async fn fork(&self) -> Result<Self> {
        match &self.backend {
            Backend::Own(own) => Ok(Self::of(own.server.fork().await?)),
            Backend::Real(_) => Err(Error::ForkOfRealCluster),
        }
    }

    /// Uses the real cluster of a kubeconfig's current context.
    ///
    /// The test may delete only what it created, and may not alter a CRD that was already there. What it created is
    /// deleted when this is dropped.
    pub async fn connect(kubeconfig: impl AsRef<Path>) -> Result<Self> {
        let client = Client::from_kubeconfig(&kubeconfig).await?;
        let real = Real { kubeconfig: kubeconfig.as_ref().into(), ledger: Arc::default() };
        let guarded = |foreign| client.with_layer(layer_fn(|server| real.ledger.around(server, foreign)));
        Ok(Self::new(guarded(ForeignCrd::Refuse), guarded(ForeignCrd::Keep), Backend::Real(real)))
    }

    fn of(server: Server) -> Self {
        Self::new(server.client(), server.client(), Backend::Own(Own::new(server).into()))
    }

    fn new(plain: Client, installer: Client, backend: Backend) -> Self {
        let tap = Arc::<Tap>::default();
        let client = plain.with_layer(layer_fn(|server| tap.around(server)));
        let informers = Informers::new(match &backend {
            Backend::Own(own) => own.prompted(&client),
            Backend::Real(_) => client.clone(),
        });
        let (managers, webhooks, tally) = Default::default();
        Self { managers, webhooks, tally, client, plain, installer, informers, tap, backend }
    }

    /// Whether this is a real cluster, rather than a server of the test's own.
    pub fn is_real(&self) -> bool {
        matches!(self.backend, Backend::Real(_))
    }

    /// The admin's client. Its requests are [listed](Self::requests), and meet the [faults](Self::inject).
    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// A client whose requests are not listed and meet no faults, for a test to arrange and inspect with.
    pub fn plain_client(&self) -> Client {
        self.plain.clone()
    }

    /// A kubeconfig file for kubectl and other programs. The first call opens a TLS port on the loopback address.
    ///
    /// Their requests are listed, and meet the faults. A real cluster's kubeconfig is returned as it is.
    pub fn kubeconfig(&self) -> Result<PathBuf> {
        match &self.backend {
            Backend::Own(own) => own.kubeconfig(self.tap.around(own.server.service())),
            Backend::Real(real) => Ok(real.kubeconfig.clone()),
        }
    }

    /// The informers that the controllers share, and that [`settled`](Self::settled) waits for.
    pub fn informers(&self) -> Informers {
        self.informers.clone()
    }

    /// Every attempt at a request about objects so far, in the order in which they began.
    pub fn requests(&self) -> Vec<Request> {
        self.tap.requests()
    }

    /// Like [`requests`](Self::requests), and then begins a new list.
    pub fn take_requests(&self) -> Vec<Request> {
        self.tap.take_requests()
    }

    /// Makes requests go wrong. A request meets the faults in the order of their injection, until one fails it.
    pub fn inject(&self, fault: Fault) -> Injected {
        self.tap.inject(fault)
    }

    /// Breaks the connection of every open watch.
    pub fn drop_watches(&self) {
        self.tap.watches.end(End::Broken);
    }

    /// Ends every open watch with a 410, so that its client must list again.
    pub fn expire_watches(&self) {
        self.tap.watches.end(End::Expired);
    }

    /// Silences the watches that are open now, so that caches fall behind, until the result is dropped.
    ///
    /// If a held watch is dropped or expired, its client never gets the events that were held back.
    pub fn hold_watches(&self) -> HeldWatches {
        self.tap.watches.hold()
    }
}

impl fmt::Debug for TestCluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TestCluster").field("is_real", &self.is_real()).finish_non_exhaustive()
    }
}
