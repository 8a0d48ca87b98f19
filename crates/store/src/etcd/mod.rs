//! The etcd backend, which any number of stores may share.
//!
//! A [`commit`] never touches memory. It comes back through the [`follower`]'s watch, as those of other servers do, so
//! every memory goes through the same history, and the [`barrier`] tells when it has reached the end.

mod barrier;
mod commit;
mod compaction;
mod error;
mod follower;
mod grpc;
mod layout;
mod members;
mod messages;
mod prefix;
mod restore;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use skeg_transport::ClientTls;
use tokio::sync::watch;
use tokio::task::JoinSet;

use self::barrier::Barrier;
pub use self::error::EtcdError;
use self::follower::Follower;
use self::prefix::{Contents, Prefix};
pub(crate) use self::restore::restore;
use crate::backend::Pipeline;
use crate::state::State;
use crate::{CommitError, Guard, Options, Record, Revision, StorageError, Transaction};

const RESEALED_AT_ONCE: usize = 32;

/// Where in etcd a store is.
#[derive(Clone)]
pub struct Etcd {
    /// The client URLs of the cluster's members, in the order in which they are tried.
    pub servers: Vec<String>,
    /// What the store's keys begin with. Nothing else may be kept there.
    pub prefix: String,
    /// For `https` members. The default trusts the system's authorities, and has no certificate.
    pub tls: Option<ClientTls>,
    /// How much history etcd is told to keep, for all its users. `None` leaves compaction to someone else.
    pub compaction_interval: Option<Duration>,
}

impl Default for Etcd {
    fn default() -> Self {
        let compaction_interval = Some(Duration::from_secs(5 * 60));
        Self { servers: Vec::new(), prefix: "/skeg".into(), tls: None, compaction_interval }
    }
}

/// A prefix, and its copy in memory.
struct Replica {
    prefix: Prefix,
    pipeline: Arc<Pipeline>,
    barrier: Barrier,
}

impl Replica {
    fn revision(&self) -> Revision {
        self.pipeline.state.read().revision
    }
}

/// A store's tie to etcd. Dropping it stops following.
pub(crate) struct Remote {
    replica: Arc<Replica>,
    /// Each commit that is under way holds a receiver.
    commits: watch::Sender<()>,
    _tasks: JoinSet<()>,
}

impl Remote {
    pub(crate) async fn open(etcd: &Etcd, options: &Options) -> Result<(Self, Arc<Pipeline>), EtcdError> {
        let prefix = Prefix::open(etcd, options.encryption.clone()).await?;
        let Contents { head, objects, stale } = prefix.load(Revision(0)).await?;
        let pipeline = Pipeline::new(State::new(head.revision, options.limits));
        pipeline.reset(head.revision, &objects);
        let replica = Arc::new(Replica { prefix, pipeline: pipeline.clone(), barrier: Barrier::default() });
        replica.barrier.confirm(head);
        let mut tasks = JoinSet::new();
        tasks.spawn(Follower { replica: replica.clone(), commits: head.commits }.run());
        tasks.spawn(barrier::run(replica.clone()));
        etcd.compaction_interval.map(|interval| tasks.spawn(compaction::run(replica.clone(), interval)));
        let remote = Self { replica, commits: watch::Sender::new(()), _tasks: tasks };
        for records in stale.chunks(RESEALED_AT_ONCE) {
            let resealed = try_join_all(records.iter().map(|record| remote.reseal(record))).await;
            resealed.map_err(|error| EtcdError::Unreachable(error.to_string()))?;
        }
        Ok((remote, pipeline))
    }

    /// Writes `record` again, under the first provider. No client can, since a write that changes nothing is skipped.
    async fn reseal(&self, record: &Record) -> Result<(), StorageError> {
        let guards = vec![Guard::At(record.key().clone(), record.revision())];
        let writes = vec![(record.key().clone(), Some(record.bytes().into()))];
        match self.commit(Transaction { guards, writes }).await {
            Ok(_) | Err(CommitError::Guard(_)) => Ok(()),
            Err(CommitError::Storage(error)) => Err(error),
        }
    }

    pub(crate) async fn commit(&self, transaction: Transaction) -> Result<Revision, CommitError> {
        let (replica, under_way) = (self.replica.clone(), self.commits.subscribe());
        if replica.pipeline.queue.lock().closed {
            return Err(StorageError::Closed.into());
        }
        let committing = tokio::spawn(async move {
            let _under_way = under_way;
            commit::commit(replica, transaction).await
        });
        committing.await.map_err(|error| StorageError::Uncertain(error.to_string()))?
    }

    pub(crate) async fn catch_up(&self) -> Result<(), StorageError> {
        self.replica.barrier.pass().await
    }

    pub(crate) fn health(&self) -> Result<(), StorageError> {
        self.replica.barrier.health()
    }

    pub(crate) async fn lost(&self) {
        self.replica.barrier.failed().await;
    }

    /// Waits for the commits that are under way.
    pub(crate) async fn finish(&self) {
        self.commits.closed().await;
    }
}
