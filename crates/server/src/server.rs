use std::sync::Arc;

use skeg_core::Status;
use skeg_store::Store;
use skeg_transport::{Listener, Peer};

use crate::cluster::Cluster;
use crate::controllers::Running;
use crate::services::ServiceRanges;
use crate::{Body, Config, RequestBody, filters};

/// An API server that is ready to answer. Dropping it stops its background work and ends its watches.
pub struct Server {
    cluster: Arc<Cluster>,
    controllers: Running,
}

/// Why a [`Server`] could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// [`Config::service_cluster_ip_range`] is unusable.
    #[error("the service cluster IP range {range:?} {problem}")]
    ServiceRange {
        /// The range as given.
        range: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The objects that every cluster has could not be written, or its CRDs not read.
    #[error("cannot set the cluster up")]
    Setup(#[from] Status),
}

impl Server {
    /// Creates the objects that every cluster has, and loads the CRDs in `store`.
    pub async fn start(store: Store, config: Config) -> Result<Self, StartError> {
        let ranges = ServiceRanges::parse(&config.service_cluster_ip_range)
            .map_err(|problem| StartError::ServiceRange { range: config.service_cluster_ip_range.clone(), problem })?;
        let cluster = Arc::new(Cluster::new(store, config, ranges));
        Ok(Self { controllers: Running::start(&cluster).await?, cluster })
    }

    /// The server as a function, for callers in this process.
    pub fn handler(&self) -> Handler {
        Handler(self.cluster.clone())
    }

    /// Waits until the server's own controllers have acted on every change so far.
    pub async fn idle(&self) {
        self.controllers.idle().await;
    }

    /// Answers requests until `shutdown` completes, and then ends the open watches.
    pub async fn serve(self, listener: Listener, shutdown: impl Future<Output = ()> + Send) {
        let handler = self.handler();
        let stop = async {
            shutdown.await;
            drop(self);
        };
        listener.serve(move |request, peer| handler.handle(request, peer), stop).await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.cluster.registry.retire();
    }
}

/// Answers requests for a [`Server`] without a connection.
#[derive(Clone)]
pub struct Handler(pub(crate) Arc<Cluster>);

impl Handler {
    /// Answers one request from `peer`, whose user counts as authenticated.
    pub fn handle<B: RequestBody>(
        &self,
        request: http::Request<B>,
        peer: Arc<Peer>,
    ) -> impl Future<Output = http::Response<Body>> + use<B> {
        filters::handle(self.0.clone(), request, peer)
    }
}
