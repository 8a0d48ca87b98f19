use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use crate::{DecryptError, Revision, SnapshotError};

/// Why a revision cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// Changes since then have left the log.
    #[error("the revision is older than the oldest that is kept, {oldest}")]
    Expired {
        /// The oldest revision at which the collection can be listed or watched.
        oldest: Revision,
    },
    /// The store has not come that far.
    #[error("the revision is newer than the current one, {current}")]
    TooNew {
        /// The store's revision.
        current: Revision,
    },
}

/// Why a transaction was not acknowledged.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CommitError {
    /// The guard at this index does not hold. Nothing was written.
    #[error("guard {0} of the transaction does not hold")]
    Guard(usize),
    /// The transaction could not be made durable.
    #[error(transparent)]
    Storage(#[from] StorageError),
}

/// Why the store cannot write, or catch up.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StorageError {
    /// It has been closed.
    #[error("the store is closed")]
    Closed,
    /// Its backend failed.
    #[error("the store could not save a write: {0}")]
    Io(Arc<io::Error>),
    /// It is out of touch with etcd. Nothing was written.
    #[error("{0}")]
    Unavailable(String),
    /// The transaction is beyond a limit of etcd's. Nothing was written.
    #[error("the write is too large for etcd: {0}")]
    TooLarge(String),
    /// etcd was sent the transaction, and did not say what became of it.
    #[error("etcd did not confirm the write, which may still take effect: {0}")]
    Uncertain(String),
}

/// Why a store on disk could not be opened or restored. Its data is left as it was.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// Another store has the folder open.
    #[error("{} is in use by another process; stop that process, or use another folder", .0.display())]
    Locked(PathBuf),
    /// The file lacks acknowledged writes, or is not a store's file.
    #[error("{} is damaged at byte {offset}; restore it from a backup, or move it away to start empty", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// Where the first part that cannot be read begins.
        offset: u64,
    },
    /// A later release wrote the file.
    #[error(
        "{} has data format {found}, which is newer than this skeg's {supported}; upgrade skeg, or use another folder",
        path.display()
    )]
    NewerFormat {
        /// The file.
        path: PathBuf,
        /// Its format version.
        found: u32,
        /// The version that this release reads.
        supported: u32,
    },
    /// An object in the file does not decrypt.
    #[error("cannot read {}: {error}", path.display())]
    Encrypted {
        /// The file.
        path: PathBuf,
        /// Which object, and why.
        error: DecryptError,
    },
    /// A restore would replace this file.
    #[error("{} exists, and a restore never replaces a store; move it away, or use another folder", .0.display())]
    Occupied(PathBuf),
    /// The snapshot to restore cannot be used.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    /// The operating system refused.
    #[error("cannot open the store in {}: {error}", path.display())]
    Io {
        /// The folder.
        path: PathBuf,
        /// The refusal.
        error: io::Error,
    },
}
