//! Deletion: at once, after a grace period, or when the finalizers have gone.

use std::mem::take;

use futures_util::future::join_all;
use skeg_core::time::{self, SignedDuration, Timestamp};
use skeg_core::{Reason, Status, Str, Value};
use skeg_store::{Guard, Key, Record, Revision, Transaction};

use super::commit::{replace, submit};
use crate::admission::{self, Attributes, Caller, Operation};
use crate::cluster::Cluster;
use crate::registry::{DEFINITIONS, Known, Object, SERVICES, Served};
use crate::request::DeleteOptions;
use crate::{Result, services};

const AT_ONCE: usize = 128;
const JOBS: Known = Known("batch/v1", "jobs");
pub(crate) const ORPHAN: &str = "orphan";
pub(crate) const FOREGROUND: &str = "foregroundDeletion";
const GRACE: &str = "metadata.deletionGracePeriodSeconds";
const DEADLINE: &str = "metadata.deletionTimestamp";

pub(crate) struct Deleted {
    /// The object as it was left, or last was.
    pub(crate) stored: Object,
    /// Whether it has left the store, rather than only been marked.
    pub(crate) is_gone: bool,
}

/// Without a `caller` admission is not asked: expiry and a CRD's clean-up are nobody's request, and an eviction has
/// been admitted as one.
pub(crate) async fn delete(
    cluster: &Cluster,
    served: &Served,
    key: &Key,
    options: &DeleteOptions,
    caller: Option<Caller<'_>>,
) -> Result<Deleted> {
    delete_as(cluster, served, key, None, options, caller).await
}

/// `listed` is the object as a list showed it, if the request is for a collection.
async fn delete_as(
    cluster: &Cluster,
    served: &Served,
    key: &Key,
    listed: Option<&Record>,
    options: &DeleteOptions,
    caller: Option<Caller<'_>>,
) -> Result<Deleted> {
    let uid = |record: &Record| served.peek(record.bytes()).scalar("metadata.uid");
    // A namesake that came after the list, perhaps through another server, is not what was meant.
    let is_meant =
        |record: &Record| listed.is_none_or(|it| it.revision() == record.revision() || uid(it) == uid(record));
    loop {
        let stored = Object::from(cluster.store.get(key).filter(is_meant).ok_or_else(|| served.not_found(&key.name))?);
        let mut object = served.unpack(&stored)?;
        check_preconditions(served, &object, options)?;
        let mut transaction = Transaction::default();
        if let Some(caller) = caller
            && let Some(options) = &effective(served, &object, options)
        {
            let attributes = Attributes {
                cluster,
                served,
                subresource: "",
                namespace: &key.namespace,
                name: if listed.is_some() { Str::default() } else { key.name.clone() },
                operation: Operation::Delete(options),
                old: &object,
                dry_run: options.is_dry_run(),
                caller,
            };
            transaction = admission::admit(&attributes, &mut Value::Null).await?;
        }
        let is_marked = mark(served, &mut object, options, Timestamp::now());
        let is_gone = !is_held(served, &object);

        let bytes = is_marked.then(|| served.repack(&object, &stored));
        drop(object);
        let stored = match bytes {
            None => stored,
            Some(bytes) if options.is_dry_run() => Object::new(bytes, stored.revision),
            Some(bytes) => match replace(cluster, key.clone(), &stored, &bytes, take(&mut transaction)).await? {
                Some(revision) => Object::new(bytes, revision),
                None => continue,
            },
        };
        if !is_gone || options.is_dry_run() {
            return Ok(Deleted { stored, is_gone });
        }
        match remove(cluster, served, key.clone(), &stored, transaction).await? {
            Some(revision) => return Ok(Deleted { stored: stored.at(revision), is_gone }),
            // The marking has taken effect, so whoever got in between found nothing to hold the object, or will.
            None if is_marked && cluster.store.get(key).is_none() => return Ok(Deleted { stored, is_gone }),
            None => {}
        }
    }
}

/// Deletes each of `records` that still exists, many at a time so that they share an fsync.
pub(crate) async fn delete_all(
    cluster: &Cluster,
    served: &Served,
    records: &[Record],
    options: &DeleteOptions,
    caller: Option<Caller<'_>>,
) -> Result<()> {
    for batch in records.chunks(AT_ONCE) {
        let outcomes =
            join_all(batch.iter().map(|it| delete_as(cluster, served, it.key(), Some(it), options, caller))).await;
        if let Some(failure) = outcomes.into_iter().filter_map(Result::err).find(|status| !status.is(Reason::NotFound))
        {
            return Err(failure);
        }
    }
    Ok(())
}

/// Whether an object that is being deleted has to stay a while.
pub(super) fn is_held(served: &Served, object: &Value) -> bool {
    !object.finalizers().is_empty() || object.at(GRACE).int() != 0 || served.rules.holds_deletion(object)
}

/// Takes an object out of the store, with whatever was allocated to it. Nothing comes back if the race was lost.
pub(super) async fn remove(
    cluster: &Cluster,
    served: &Served,
    key: Key,
    stored: &Object,
    mut transaction: Transaction,
) -> Result<Option<Revision>> {
    transaction.guards.push(Guard::At(key.clone(), stored.revision));
    transaction.writes.push((key, None));
    if served.is(SERVICES) {
        services::release(cluster, &served.unpack(stored)?, &mut transaction);
    }
    submit(cluster, transaction).await
}

pub(crate) fn check_preconditions(served: &Served, object: &Value, options: &DeleteOptions) -> Result<()> {
    let expected = &options.preconditions;
    for (what, expected, actual, guess) in [
        ("UID", &expected.uid, object.uid(), "deleted and then recreated"),
        ("ResourceVersion", &expected.resource_version, object.resource_version(), "modified"),
    ] {
        if let Some(expected) = expected.as_ref().filter(|expected| *expected != actual) {
            let why = format!(
                "the {what} in the precondition ({expected}) does not match the {what} in record ({actual}). \
                 The object might have been {guess}"
            );
            return Err(Status::conflict(&served.api.gvk.group, object.kind(), object.name(), why));
        }
    }
    Ok(())
}

fn requested_grace(options: &DeleteOptions) -> Option<i64> {
    options.grace_period_seconds.map(|seconds| if seconds < 0 { 1 } else { seconds })
}

/// The options with the grace period that will be granted. There are none if a shorter period is running already.
fn effective(served: &Served, object: &Value, options: &DeleteOptions) -> Option<DeleteOptions> {
    let (requested, granted) = (requested_grace(options), object.at(GRACE).int());
    if granted > 0 && requested.is_none_or(|seconds| seconds >= granted) {
        return None;
    }
    let grace = if object.is_terminating() { None } else { served.rules.grace_period(object, requested) };
    Some(DeleteOptions { grace_period_seconds: grace.or(requested), ..options.clone() })
}

/// Notes in the object that it is being deleted, and says whether that is to be written.
fn mark(served: &Served, object: &mut Value, options: &DeleteOptions, now: Timestamp) -> bool {
    let requested = requested_grace(options);
    if object.is_terminating() {
        let (granted, finalizers) = (object.at(GRACE).int(), object.finalizers().to_vec());
        match requested.filter(|seconds| *seconds < granted) {
            Some(seconds) => shorten_grace(object, granted, seconds, now),
            None if granted > 0 => return false,
            None => {}
        }
        set_collection_finalizer(served, object, options);
        return granted > 0 || object.finalizers() != finalizers;
    }

    set_collection_finalizer(served, object, options);
    let (grace, finalizers) = (served.rules.grace_period(object, requested), object.finalizers().len());
    object.set(DEADLINE, time::format(after(now, grace.unwrap_or(0))));
    served.rules.begin_deletion(object, now);
    // A Namespace or a CRD sees to its own deletion, and has no grace period.
    if served.rules.holds_deletion(object) || object.finalizers().len() > finalizers {
        return true;
    }
    object.set(GRACE, grace.unwrap_or(0));
    if object.generation() > 0 {
        object.set("metadata.generation", object.generation().saturating_add(1));
    }
    grace.is_some() || finalizers > 0
}

fn shorten_grace(object: &mut Value, granted: i64, seconds: i64, now: Timestamp) {
    let began = time::parse(object.at(DEADLINE).text()).map(|deadline| after(deadline, -granted));
    // A deadline past the end of the calendar was cut short, and no longer tells when the period began.
    let deadline = after(began.filter(|began| *began > Timestamp::UNIX_EPOCH).unwrap_or(now), seconds);
    object.set(DEADLINE, time::format(deadline.max(now)));
    // Only a request for 0 removes a Pod before its node has confirmed that it stopped.
    object.set(GRACE, if deadline < now { seconds.min(1) } else { seconds });
}

fn after(moment: Timestamp, seconds: i64) -> Timestamp {
    moment.saturating_add(SignedDuration::from_secs(seconds)).unwrap_or(moment)
}

/// Tells the garbage collector what is to become of the object's dependents.
fn set_collection_finalizer(served: &Served, object: &mut Value, options: &DeleteOptions) {
    let is_for_collector = |finalizer: &Value| *finalizer == ORPHAN || *finalizer == FOREGROUND;
    let wanted = match (options.orphan_dependents, options.propagation_policy.as_deref()) {
        _ if served.api.plural == "events" && !served.is_custom() => return,
        _ if served.is(DEFINITIONS) && !object.is_terminating() => return,
        (Some(true), _) | (None, Some("Orphan")) => Some(ORPHAN),
        (None, Some("Foreground")) => Some(FOREGROUND),
        (Some(false), _) | (None, Some(_)) => None,
        (None, None) if object.finalizers().iter().any(is_for_collector) => return,
        (None, None) => orphans_by_default(served).then_some(ORPHAN),
    };
    let mut finalizers = object.finalizers().to_vec();
    finalizers.retain(|finalizer| !is_for_collector(finalizer) || finalizer.as_str() == wanted);
    finalizers.extend(wanted.map(Value::from).filter(|wanted| !finalizers.contains(wanted)));
    object.set("metadata.finalizers", (!finalizers.is_empty()).then_some(finalizers));
}

/// The first versions of these two left their Pods behind, and they still do.
fn orphans_by_default(served: &Served) -> bool {
    served.is(JOBS) || served.is(Known("v1", "replicationcontrollers"))
}

/// What Kubernetes tells someone who deletes a Job without saying what becomes of its Pods.
pub(crate) fn orphaning_warning(served: &Served, options: &DeleteOptions) -> Option<String> {
    let warning = "child pods are preserved by default when jobs are deleted; set propagationPolicy=Background to remove \
                   them or set propagationPolicy=Orphan to suppress this warning";
    (served.is(JOBS) && options.propagation_policy.is_none() && options.orphan_dependents.is_none())
        .then(|| warning.into())
}
