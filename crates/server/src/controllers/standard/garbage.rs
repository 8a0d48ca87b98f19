//! Garbage collection: an object goes when all its owners have.

use futures_util::future::try_join_all;
use skeg_codec::Header;
use skeg_core::{Status, Str, Value, split_api_version};
use skeg_store::Key;

use super::{AT_ONCE, Standard};
use crate::Result;
use crate::admission::Caller;
use crate::cluster::Cluster;
use crate::controllers::unless_gone;
use crate::registry::Served;
use crate::request::DeleteOptions;
use crate::write::{self, Change, FOREGROUND, ORPHAN, Write};

const REFERENCES: &str = "metadata.ownerReferences";

#[derive(PartialEq)]
enum OwnerState {
    Present,
    /// It is being deleted in the foreground.
    Waiting,
    Gone,
    /// There is no telling, so the dependent stays.
    Unknown,
}

/// An object's metadata as it is in the store now.
struct Node {
    served: Served,
    key: Key,
    object: Value,
}

impl Node {
    fn read(cluster: &Cluster, key: &Key) -> Result<Option<Self>> {
        let served = cluster.registry.catalog().collection(&key.collection).cloned();
        let Some((served, record)) = served.zip(cluster.store.get(key)) else { return Ok(None) };
        let header = Header { type_meta: None, revision: record.revision().0 };
        let object = served.peek(record.bytes()).metadata_only().unpack(header).map_err(Status::internal)?;
        Ok(Some(Self { served, key: key.clone(), object }))
    }

    fn has(&self, finalizer: &str) -> bool {
        self.object.finalizers().iter().any(|own| own == finalizer)
    }

    fn is_waiting(&self) -> bool {
        self.object.is_terminating() && self.has(FOREGROUND)
    }

    /// Edits one list in the metadata, provided that the object is still as it was read.
    async fn edit(&self, cluster: &Cluster, list: &str, edit: impl Fn(&mut Vec<Value>) + Sync) -> Result<()> {
        let edit = |object: &mut Value| {
            object.set("metadata.resourceVersion", self.object.resource_version());
            edit(object.make_at(list).make_list());
            Ok(())
        };
        unless_gone(
            Write::own(cluster, &self.served, &self.key.namespace, &self.key.name).run(Change::Edit(&edit)).await,
        )
    }

    async fn drop_finalizer(&self, cluster: &Cluster, finalizer: &str) -> Result<()> {
        self.edit(cluster, "metadata.finalizers", |finalizers| finalizers.retain(|own| own != finalizer)).await
    }
}

pub(super) async fn collect(controllers: &Standard, key: &Key) -> Result<()> {
    let cluster = &*controllers.cluster;
    let Some(node) = Node::read(cluster, key)? else { return Ok(()) };
    if !node.object.is_terminating() {
        follow_owners(controllers, &node).await
    } else if node.has(ORPHAN) {
        let dependents = controllers.caught_up().dependents(node.object.uid());
        for batch in dependents.chunks(AT_ONCE) {
            try_join_all(batch.iter().map(|dependent| orphan(cluster, dependent, node.object.uid()))).await?;
        }
        node.drop_finalizer(cluster, ORPHAN).await
    } else if node.has(FOREGROUND) && !controllers.caught_up().is_blocked(node.object.uid()) {
        node.drop_finalizer(cluster, FOREGROUND).await
    } else {
        Ok(())
    }
}

async fn orphan(cluster: &Cluster, dependent: &Key, owner: &str) -> Result<()> {
    let Some(node) = Node::read(cluster, dependent)? else { return Ok(()) };
    node.edit(cluster, REFERENCES, |references| references.retain(|reference| reference["uid"] != owner)).await
}

async fn follow_owners(controllers: &Standard, node: &Node) -> Result<()> {
    let (cluster, references) = (&*controllers.cluster, node.object.at(REFERENCES).items());
    let states: Vec<_> =
        references.iter().map(|reference| owner_state(controllers, node, reference)).collect::<Result<_>>()?;
    if states.contains(&OwnerState::Unknown) || states.iter().all(|state| *state == OwnerState::Present) {
        return Ok(());
    }
    if states.contains(&OwnerState::Present) {
        let present = references.iter().zip(&states).filter(|(_, state)| **state == OwnerState::Present);
        let present = Vec::from_iter(present.map(|(reference, _)| reference.clone()));
        return node.edit(cluster, REFERENCES, |references| references.clone_from(&present)).await;
    }

    let dependents = if states.contains(&OwnerState::Waiting) {
        controllers.caught_up().dependents(node.object.uid())
    } else {
        vec![]
    };
    let is_waiting = |key| Node::read(cluster, key).is_ok_and(|node| node.is_some_and(|node| node.is_waiting()));
    // An owner that waits may be a dependent too, and then each would wait for the other for ever.
    if references.iter().any(|reference| reference["blockOwnerDeletion"].is_true()) && dependents.iter().any(is_waiting)
    {
        let unblock =
            |references: &mut Vec<Value>| references.iter_mut().for_each(|it| it.set("blockOwnerDeletion", false));
        return node.edit(cluster, REFERENCES, unblock).await;
    }
    let policy = match () {
        () if !dependents.is_empty() || node.has(FOREGROUND) => "Foreground",
        () if node.has(ORPHAN) => "Orphan",
        () => "Background",
    };
    let mut options = DeleteOptions { propagation_policy: Some(Str::const_new(policy)), ..DeleteOptions::default() };
    // The object may have been given a new owner, or orphaned, since it was read.
    options.preconditions.resource_version = Some(node.object.resource_version().into());
    unless_gone(write::delete(cluster, &node.served, &node.key, &options, Some(Caller::own(cluster))).await)
}

fn owner_state(controllers: &Standard, dependent: &Node, reference: &Value) -> Result<OwnerState> {
    let (cluster, uid) = (&*controllers.cluster, reference["uid"].text());
    // Held from before the catalog is read, so that a kind that arrives meanwhile finds the dependent noted.
    let mut follower = controllers.follower.lock();
    let (catalog, (group, version)) = (cluster.registry.catalog(), split_api_version(reference.api_version()));
    let mut resources = catalog.group_version(group, version).into_iter().flat_map(|served| &served.resources);
    let Some(served) = resources.find(|served| served.api.gvk.kind == reference.kind()) else {
        follower.unresolved.insert(dependent.key.clone());
        return Ok(if follower.is_gone(uid) { OwnerState::Gone } else { OwnerState::Unknown });
    };
    drop(follower);
    if served.api.namespaced && dependent.key.namespace.is_empty() {
        return Ok(OwnerState::Unknown);
    }
    let key = served
        .collection
        .key(if served.api.namespaced { &dependent.key.namespace } else { "" }, reference["name"].text());
    let Some(record) = cluster.store.get(&key) else { return Ok(OwnerState::Gone) };
    Ok(if served.peek(record.bytes()).scalar("metadata.uid").as_deref() != Some(uid) {
        OwnerState::Gone
    } else if served.is_terminating(record.bytes())
        && Node::read(cluster, &key)?.is_some_and(|owner| owner.is_waiting())
    {
        OwnerState::Waiting
    } else {
        OwnerState::Present
    })
}
