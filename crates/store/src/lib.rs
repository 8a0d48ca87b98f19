//! A revisioned, watchable store of objects, in memory, on disk or in etcd.
//!
//! Every live object is held in memory in key order, beside a log of recent changes from which watches and lists
//! of past revisions are served. A backend only makes commits durable. Nothing is acknowledged, read or watched
//! before it is.
//!
//! ```
//! use skeg_store::{Guard, Key, Limits, Store, Transaction};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let store = Store::memory(Limits::default());
//! let key = Key::new("configmaps", "default", "settings");
//! let create = Transaction { guards: vec![Guard::Absent(key.clone())], writes: vec![(key.clone(), Some(vec![1]))] };
//! let revision = store.commit(create).await?;
//! assert_eq!(store.get(&key).map(|record| record.revision()), Some(revision));
//! # Ok(())
//! # }
//! ```

// What lets memory follow another writer is used only by the etcd backend.
#![cfg_attr(not(feature = "etcd"), expect(dead_code))]

mod backend;
mod collection;
mod disk;
mod encryption;
mod error;
#[cfg(feature = "etcd")]
mod etcd;
mod index;
mod key;
mod list;
mod options;
mod queue;
mod record;
mod revision;
mod sieve;
mod snapshot;
mod state;
mod store;
mod subscribers;
mod transaction;
mod watch;

pub use encryption::{Algorithm, DecryptError, Encryption, Provider, SecretError};
pub use error::{CommitError, OpenError, ReadError, StorageError};
#[cfg(feature = "etcd")]
pub use etcd::{Etcd, EtcdError};
pub use key::{Key, Scope};
pub use list::{Listing, Page};
pub use options::Options;
pub use record::{Event, Record};
pub use revision::Revision;
pub use sieve::{Sieve, Tagger};
pub use snapshot::{Snapshot, SnapshotError, SnapshotProblem};
pub use state::Limits;
pub use store::Store;
pub use transaction::{Guard, Transaction};
pub use watch::Watcher;
