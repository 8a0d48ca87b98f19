use std::sync::Arc;

use super::grpc::CallError;
use crate::{DecryptError, SnapshotError};

/// Why a store in etcd cannot be used. Its data is left as it was.
#[derive(Clone, Debug, thiserror::Error)]
pub enum EtcdError {
    /// The settings make no sense.
    #[error("{0}")]
    Setting(String),
    /// No member gave an answer, or only a refusal.
    #[error("cannot use etcd: {0}")]
    Unreachable(String),
    /// The prefix is in use by something else.
    #[error(
        "the etcd prefix {prefix:?} holds keys that are not skeg's, such as {key:?}; use another prefix \
         (skeg cannot read kube-apiserver's data)"
    )]
    Foreign {
        /// The prefix.
        prefix: String,
        /// The first key under it.
        key: String,
    },
    /// A later release wrote the data.
    #[error(
        "the etcd prefix {prefix:?} has data format {found}, which is newer than this skeg's {supported}; \
         upgrade skeg, or use another prefix"
    )]
    NewerFormat {
        /// The prefix.
        prefix: String,
        /// Its format version.
        found: u32,
        /// The version that this release reads.
        supported: u32,
    },
    /// An object does not decrypt.
    #[error("cannot read what is in etcd: {0}")]
    Encrypted(#[from] DecryptError),
    /// A restore would mix its objects with others.
    #[error("the etcd prefix {0:?} is not empty, and a restore never replaces a store; use another prefix")]
    Occupied(String),
    /// The prefix holds a part of a snapshot.
    #[error(
        "the restore into the etcd prefix {prefix:?} has not finished: {cause}; \
         to start over, delete the keys under it with etcdctl, or use another prefix"
    )]
    Unfinished {
        /// The prefix.
        prefix: String,
        /// What stopped it.
        cause: String,
    },
    /// The snapshot to restore cannot be used.
    #[error(transparent)]
    Snapshot(Arc<SnapshotError>),
    /// What the store has in memory is no longer a part of etcd's history.
    #[error("the etcd prefix {0:?} was deleted, replaced or rolled back while in use; restart this server")]
    Replaced(String),
}

impl From<SnapshotError> for EtcdError {
    fn from(error: SnapshotError) -> Self {
        Self::Snapshot(error.into())
    }
}

impl From<CallError> for EtcdError {
    fn from(error: CallError) -> Self {
        Self::Unreachable(error.to_string())
    }
}
