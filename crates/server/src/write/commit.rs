//! The last step of a write: the transaction.

use skeg_core::{MAX_VALUES, Reason, Status, Value};
use skeg_store::{CommitError, Guard, Key, Revision, StorageError, Transaction};

use super::identity::Naming;
use super::{Current, Write, delete};
use crate::Result;
use crate::cluster::Cluster;
use crate::registry::{Object, Served};

/// What etcd takes by default, so that any object can move between the stores.
const MAX_OBJECT: usize = 3 << 19;

pub(crate) struct Outcome {
    pub(crate) stored: Object,
    pub(crate) created: bool,
}

/// Nothing comes back if the race was lost.
///
/// The trees are dropped before the wait for the disk, so that the next request reuses memory that is still in cache.
pub(super) async fn commit(
    write: &Write<'_>,
    mut object: Value,
    naming: Naming,
    current: Option<Current>,
    transaction: Transaction,
) -> Result<Option<Outcome>> {
    let Write { cluster, served, .. } = *write;
    let key = served.collection.key(write.namespace, object.name());
    let Some(Current { stored, object: old }) = current else {
        return create(write, key, object, naming, transaction).await;
    };
    if skeg_merge::same_but_for_times(&old, &object) {
        object = old.clone();
    }
    let bytes = served.pack_for_storage(&object).await?;
    check_growth(&object, &old, &bytes)?;
    let is_released = old.is_terminating() && !delete::is_held(served, &object);
    drop((object, old));
    let revision = if write.options.dry_run {
        Some(stored.revision)
    } else if is_released {
        delete::remove(cluster, served, key, &stored, transaction).await?.map(|_| stored.revision)
    } else {
        replace(cluster, key, &stored, &bytes, transaction).await?
    };
    Ok(revision.map(|revision| Outcome { stored: Object::new(bytes, revision), created: false }))
}

async fn create(
    write: &Write<'_>,
    key: Key,
    object: Value,
    naming: Naming,
    mut transaction: Transaction,
) -> Result<Option<Outcome>> {
    let Write { cluster, served, .. } = *write;
    let claimed = Revision(object.resource_version().parse().unwrap_or(0));
    if claimed.0 > 0 && !write.options.dry_run {
        return Err(Status::unexplained("resourceVersion should not be set on objects to be created"));
    }
    match (cluster.store.get(&key), naming) {
        (None, _) => {}
        (Some(_), Naming::Retried) => return Ok(None),
        (Some(existing), Naming::Chosen) => {
            let mut status = Status::already_exists(&served.api.gvk.group, &served.api.plural, object.name());
            if served.is_terminating(existing.bytes()) {
                status.message.insert_str(0, "object is being deleted: ");
            }
            return Err(status);
        }
    }
    let bytes = served.pack_for_storage(&object).await?;
    check_growth(&object, &Value::Null, &bytes)?;
    drop(object);
    transaction.guards.push(Guard::Absent(key.clone()));
    let revision = if write.options.dry_run { Some(claimed) } else { put(cluster, key, &bytes, transaction).await? };
    Ok(revision.map(|revision| Outcome { stored: Object::new(bytes, revision), created: true }))
}

/// Puts `bytes` in the place of `stored`, unless they are the same.
pub(super) async fn replace(
    cluster: &Cluster,
    key: Key,
    stored: &Object,
    bytes: &[u8],
    mut transaction: Transaction,
) -> Result<Option<Revision>> {
    if bytes == stored.bytes() {
        return Ok(Some(stored.revision));
    }
    transaction.guards.push(Guard::At(key.clone(), stored.revision));
    put(cluster, key, bytes, transaction).await
}

async fn put(cluster: &Cluster, key: Key, bytes: &[u8], mut transaction: Transaction) -> Result<Option<Revision>> {
    check_size(bytes.len(), "bytes", MAX_OBJECT)?;
    transaction.writes.push((key, Some(bytes.to_vec())));
    submit(cluster, transaction).await
}

/// Whatever is stored can be sent back in an update. A dry run finds that out too.
fn check_growth(object: &Value, old: &Value, bytes: &[u8]) -> Result<()> {
    check_size(bytes.len(), "bytes", MAX_OBJECT)?;
    // Counting takes time, and no fewer bytes can hold that many values.
    if bytes.len() > MAX_VALUES / 4 {
        check_size(object.count(), "values", MAX_VALUES.max(old.count()))
    } else {
        Ok(())
    }
}

fn check_size(size: usize, unit: &str, limit: usize) -> Result<()> {
    if size > limit {
        let message = format!("the object is too large to store: {size} {unit}, and the limit is {limit}");
        return Err(Status::new(Reason::RequestEntityTooLarge, message));
    }
    Ok(())
}

pub(super) async fn submit(cluster: &Cluster, transaction: Transaction) -> Result<Option<Revision>> {
    match cluster.store.commit(transaction).await {
        Ok(revision) => Ok(Some(revision)),
        Err(CommitError::Guard(_)) => Ok(None),
        Err(CommitError::Storage(error)) => Err(storage_failure(error)),
    }
}

/// None of these has a `Retry-After`, on which clients would repeat a write that may have happened.
fn storage_failure(error: StorageError) -> Status {
    let reason = match error {
        StorageError::Unavailable(_) => Reason::ServiceUnavailable,
        StorageError::TooLarge(_) => Reason::RequestEntityTooLarge,
        StorageError::Uncertain(_) => Reason::Timeout,
        StorageError::Closed | StorageError::Io(_) => return Status::internal(error),
    };
    Status::new(reason, error.to_string())
}

/// Edits a stored object outside the pipeline, where no client's write may go: no rules run, and no field gets an owner.
pub(crate) async fn modify(
    cluster: &Cluster,
    served: &Served,
    key: &Key,
    dry_run: bool,
    edit: impl Fn(&mut Value) -> Result<()>,
) -> Result<()> {
    loop {
        let stored = Object::from(cluster.store.get(key).ok_or_else(|| served.not_found(&key.name))?);
        let mut object = served.unpack(&stored)?;
        edit(&mut object)?;
        let bytes = served.repack(&object, &stored);
        if dry_run || replace(cluster, key.clone(), &stored, &bytes, Transaction::default()).await?.is_some() {
            return Ok(());
        }
    }
}
