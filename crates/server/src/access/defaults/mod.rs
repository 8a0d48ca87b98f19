//! The roles and bindings that every cluster has.

mod table;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use futures_util::future::try_join_all;
use skeg_core::time::{self, Timestamp};
use skeg_core::{Status, Value};
use skeg_store::{CommitError, Guard, Key, Record, Transaction};

use self::table::{AUTOUPDATE, Entry, TABLE};
use super::rbac::KINDS;
use super::rule;
use crate::Result;
use crate::cluster::Cluster;
use crate::registry::Served;

/// Holds, for each kind, a digest of the table that its objects were last brought up to. An object that is no newer
/// than that record needs no look, so a restart decodes nothing.
pub(crate) const CHECKED: &str = "skeg/defaults";

/// The writes that bring the store's roles and bindings up to the defaults: a transaction for each kind that needs one.
pub(crate) struct DefaultPolicy(Vec<Transaction>);

pub(crate) fn default_policy(cluster: &Cluster) -> Result<DefaultPolicy> {
    let entries = table::entries();
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(TABLE).to_be_bytes();
    let now = time::format(Timestamp::now());
    let mut transactions = Vec::new();
    for served in KINDS.map(|kind| cluster.registry.known(kind)) {
        let mark = Key::new(CHECKED, "", &served.api.plural);
        let checked = cluster.store.get(&mark).filter(|mark| mark.bytes() == digest).map(|mark| mark.revision());
        let mut transaction = Transaction::default();
        for entry in entries.iter().filter(|entry| entry.kind == served.api.gvk.kind) {
            let key = served.collection.key(entry.namespace, entry.name);
            let (guard, bytes) = match cluster.store.get(&key) {
                Some(record) if Some(record.revision()) <= checked => continue,
                Some(record) => (Guard::At(key.clone(), record.revision()), updated(served, record, entry, &entries)?),
                None => (Guard::Absent(key.clone()), Some(created(served, entry.object(&entries), &now))),
            };
            transaction.guards.push(guard);
            transaction.writes.extend(bytes.map(|bytes| (key, Some(bytes))));
        }
        if !transaction.guards.is_empty() {
            transaction.writes.push((mark, Some(digest.into())));
            transactions.push(transaction);
        }
    }
    Ok(DefaultPolicy(transactions))
}

impl DefaultPolicy {
    pub(crate) async fn install(mut self, cluster: &Cluster) -> Result<()> {
        loop {
            match try_join_all(self.0.into_iter().map(|transaction| cluster.store.commit(transaction))).await {
                Err(CommitError::Guard(_)) => self = default_policy(cluster)?,
                outcome => return outcome.map(drop).map_err(Status::internal),
            }
        }
    }
}

/// The table is known to be valid, so its objects skip the write pipeline, which would outlast the rest of start-up.
fn created(served: &Served, mut object: Value, now: &str) -> Vec<u8> {
    object.set("metadata.uid", uuid::Uuid::new_v4().to_string());
    object.set("metadata.creationTimestamp", now);
    skeg_codec::pack(&object, served.layout(), "")
}

/// An object gets back what it lacks of its default, and keeps what was added, unless it opts out.
fn updated(served: &Served, record: Record, entry: &Entry, entries: &[Entry]) -> Result<Option<Vec<u8>>> {
    let stored = record.into();
    let (mut object, default) = (served.unpack(&stored)?, entry.object(entries));
    if object.annotation(AUTOUPDATE) == Some("false") {
        return Ok(None);
    }
    if object["roleRef"] != default["roleRef"] {
        // Its subjects were given another role, and must not come by this one.
        return Ok(Some(created(served, default, &time::format(Timestamp::now()))));
    }
    for path in ["metadata.annotations", "metadata.labels"] {
        let own = object.make_at(path).make_map();
        own.extend(Vec::from_iter(
            default.at(path).members().iter().filter(|(key, _)| !own.contains_key(key)).cloned(),
        ));
    }
    for path in ["subjects", "aggregationRule.clusterRoleSelectors"] {
        append(&mut object, path, default.at(path), |own, wanted| own.contains(wanted));
    }
    // The rules of an aggregated role are its controller's to decide.
    if default["aggregationRule"].is_null() {
        object.remove("aggregationRule");
        let covers =
            |own: &[Value], wanted: &Value| rule::gaps(&Vec::from_iter(own), std::slice::from_ref(wanted)).is_empty();
        append(&mut object, "rules", &default["rules"], covers);
    }
    Ok(Some(served.repack(&object, &stored)).filter(|bytes| bytes != stored.bytes()))
}

/// Adds to the list at `path` each of the `wanted` items that it does not cover.
fn append(object: &mut Value, path: &str, wanted: &Value, covers: impl Fn(&[Value], &Value) -> bool) {
    for item in wanted.items() {
        if !covers(object.at(path).items(), item) {
            object.make_at(path).make_list().push(item.clone());
        }
    }
}
