//! A namespace that is being deleted is emptied, and then let go.

use std::collections::BTreeMap;

use skeg_core::{Status, Value, map};
use skeg_store::Record;

use crate::Result;
use crate::admission::Caller;
use crate::cluster::Cluster;
use crate::conditions::set_condition;
use crate::controllers::{list, still_exists, unless_gone};
use crate::registry::{CLAIM_PROTECTION, CLAIMS, NAMESPACES, PODS, Served};
use crate::request::DeleteOptions;
use crate::write::{self, Change, Write};

/// What a pass could not delete: how many objects of each resource, and with each finalizer.
#[derive(Default)]
struct Remains {
    resources: BTreeMap<String, usize>,
    finalizers: BTreeMap<String, usize>,
    failures: Vec<String>,
}

pub(super) async fn empty(cluster: &Cluster, name: &str) -> Result<()> {
    let namespaces = cluster.registry.known(NAMESPACES);
    let Some(record) = cluster.store.get(&namespaces.collection.key("", name)) else { return Ok(()) };
    let namespace = namespaces.unpack(&record.into())?;
    if !namespace.is_terminating() || !namespace.at("spec.finalizers").items().contains(&"kubernetes".into()) {
        return Ok(());
    }
    let mut remains = Remains::default();
    // Pods go first, so that none runs without its NetworkPolicy.
    clear(cluster, cluster.registry.known(PODS), &namespace, &mut remains).await?;
    if remains.resources.is_empty() {
        for served in cluster.registry.catalog().collections().filter(|served| served.api.namespaced) {
            clear(cluster, served, &namespace, &mut remains).await?;
        }
    }

    edit(cluster, &namespace, "status", |namespace| remains.report(namespace)).await?;
    if let Some(failure) = remains.failures.pop() {
        return Err(Status::internal(failure));
    } else if remains.resources.is_empty() {
        let release =
            |namespace: &mut Value| namespace.make_at("spec.finalizers").make_list().retain(|it| *it != "kubernetes");
        edit(cluster, &namespace, "finalize", release).await?;
    }
    Ok(())
}

async fn edit(cluster: &Cluster, namespace: &Value, subresource: &str, edit: impl Fn(&mut Value) + Sync) -> Result<()> {
    let edit = |current: &mut Value| {
        if current.uid() == namespace.uid() {
            edit(current);
        }
        Ok(())
    };
    let write = Write::own(cluster, cluster.registry.known(NAMESPACES), "", namespace.name()).through(subresource);
    unless_gone(write.run(Change::Edit(&edit)).await)
}

async fn clear(cluster: &Cluster, served: &Served, namespace: &Value, remains: &mut Remains) -> Result<()> {
    let contents = || list(&cluster.store, &served.collection.scope(namespace.name())).map(|listing| listing.records);
    let mut doomed = contents()?;
    // Checked after the listing: if the namespace was finalized by force, these may be the contents of a successor.
    if doomed.is_empty() || !still_exists(cluster, NAMESPACES, namespace) {
        return Ok(());
    }
    doomed.retain(|record| !served.is_terminating(record.bytes()));
    let options = DeleteOptions { propagation_policy: Some("Background".into()), ..DeleteOptions::default() };
    let deleted = write::delete_all(cluster, served, &doomed, &options, Some(Caller::own(cluster))).await;
    remains.failures.extend(deleted.err().map(|status| status.message));
    if served.is(CLAIMS) {
        release_claims(cluster, served, &contents()?).await?;
    }
    for record in contents()? {
        *remains.resources.entry(format!("{}.{}", served.api.plural, served.api.gvk.group)).or_default() += 1;
        for finalizer in served.peek(record.bytes()).member("metadata.finalizers").unwrap_or_default().items() {
            *remains.finalizers.entry(finalizer.text().into()).or_default() += 1;
        }
    }
    Ok(())
}

/// The Pods are gone, so no claim is in use. The controller that would say so is not part of this server.
async fn release_claims(cluster: &Cluster, served: &Served, claims: &[Record]) -> Result<()> {
    for claim in claims.iter().filter(|claim| served.is_terminating(claim.bytes())) {
        let uid = served.peek(claim.bytes()).scalar("metadata.uid");
        let release = |current: &mut Value| {
            if uid.as_deref() == Some(current.uid()) {
                current.make_at("metadata.finalizers").make_list().retain(|finalizer| *finalizer != CLAIM_PROTECTION);
            }
            Ok(())
        };
        unless_gone(Write::own(cluster, served, claim.namespace(), claim.name()).run(Change::Edit(&release)).await)?;
    }
    Ok(())
}

impl Remains {
    fn report(&self, namespace: &mut Value) {
        let listed = |counts: &BTreeMap<String, usize>, verb| {
            Vec::from_iter(counts.iter().map(|(name, count)| format!("{name} {verb} {count} resource instances")))
                .join(", ")
        };
        let failed = format!("Failed to delete all resource types, {} remaining", self.failures.len());
        let held = "Some content in the namespace has finalizers remaining";
        for (kind, (reason, message), (problem, lead, details)) in [
            (
                "DeletionDiscoveryFailure",
                ("ResourcesDiscovered", "All resources successfully discovered"),
                Default::default(),
            ),
            (
                "DeletionGroupVersionParsingFailure",
                ("ParsedGroupVersions", "All legacy kube types successfully parsed"),
                Default::default(),
            ),
            (
                "DeletionContentFailure",
                ("ContentDeleted", "All content successfully deleted, may be waiting on finalization"),
                ("ContentDeletionFailed", failed.as_str(), self.failures.join(", ")),
            ),
            (
                "ContentRemaining",
                ("ContentRemoved", "All content successfully removed"),
                ("SomeResourcesRemain", "Some resources are remaining", listed(&self.resources, "has")),
            ),
            (
                "FinalizersRemaining",
                ("ContentHasNoFinalizers", "All content-preserving finalizers finished"),
                ("SomeFinalizersRemain", held, listed(&self.finalizers, "in")),
            ),
        ] {
            let (status, reason, message) = if details.is_empty() {
                ("False", reason, message.into())
            } else {
                ("True", problem, format!("{lead}: {details}"))
            };
            set_condition(
                namespace,
                map! {"message": message, "reason": reason, "status": status, "type": format!("Namespace{kind}")},
            );
        }
    }
}
