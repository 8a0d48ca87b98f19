use std::io;
use std::path::PathBuf;

use skeg_scheme::CrdError;
use tower::BoxError;

/// The outcome of something that a test asks of its cluster.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a [`TestCluster`](crate::TestCluster) could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A request failed, or the kubeconfig is unusable.
    #[error(transparent)]
    Client(#[from] skeg_client::Error),
    /// The Rust types make no valid CRD.
    #[error(transparent)]
    Crd(#[from] CrdError),
    /// The server did not start.
    #[error(transparent)]
    Start(#[from] skeg_embedded::Error),
    /// A controller could not start, or its manager has ended.
    #[error(transparent)]
    Manager(#[from] skeg_runtime::ManagerError),
    /// A real cluster does not call the webhooks.
    #[error("the cluster has not put the webhook configuration {0} in force")]
    NotInForce(String),
    /// A real cluster cannot be copied.
    #[error("a real cluster cannot be forked; start this test's cluster with TestCluster::in_process")]
    ForkOfRealCluster,
    /// Something is still going on. The text says what.
    #[error("the cluster does not settle: {0}")]
    Unsettled(String),
    /// A CRD is stored, but its kind is not served.
    #[error("the CRD {name} is not served: {why}")]
    NotServed {
        /// The CRD's name.
        name: String,
        /// What the server says of it.
        why: String,
    },
    /// A file or a folder of manifests cannot be read.
    #[error("cannot read {path:?}: {error}")]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// Why not.
        error: io::Error,
    },
    /// A file of manifests is malformed, or one of its objects was refused.
    #[error("cannot apply {path:?}: {error}")]
    Apply {
        /// The file.
        path: PathBuf,
        /// Why not.
        error: Box<Self>,
    },
    /// No port could be opened, or no certificate made for it.
    #[error("cannot listen on the loopback address: {0}")]
    Listen(BoxError),
}
