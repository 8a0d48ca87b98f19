//! Keeps the registry in step with the CRDs, settles their names, and clears out those that are being deleted.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::join_all;
use skeg_core::time::Timestamp;
use skeg_core::{Reason, Status, Str, Value};
use skeg_kinds::custom::{CLEANUP_FINALIZER, awaits_cleanup, is_established, settle_status};
use skeg_store::{Record, Revision};
use tokio::task::JoinSet;

use super::{back_off, changed, list, still_exists, unless_gone};
use crate::Result;
use crate::cluster::Cluster;
use crate::registry::{Collection, DEFINITIONS, Served, group_of_definition};
use crate::request::DeleteOptions;
use crate::write::{self, Change, Write};

pub(super) struct Definitions {
    cluster: Arc<Cluster>,
    /// The CRDs of each group, by name.
    groups: HashMap<Str, BTreeMap<Str, Installed>>,
    /// The revision that `groups` shows.
    loaded: Revision,
    /// The groups in which names may have come into conflict, or out of it.
    unsettled: HashSet<Str>,
    cleanups: JoinSet<()>,
}

struct Installed {
    revision: Revision,
    /// The CRD without its schemas, which are most of it.
    outline: Value,
    /// Present once the CRD is established.
    collection: Option<Arc<Collection>>,
    /// Whether the status has been worked out for this revision.
    is_settled: bool,
}

impl Definitions {
    pub(super) fn new(cluster: Arc<Cluster>) -> Self {
        let (groups, loaded, unsettled, cleanups) = Default::default();
        Self { cluster, groups, loaded, unsettled, cleanups }
    }

    pub(super) async fn run(mut self, mut revision: Revision) {
        let scope = self.cluster.registry.known(DEFINITIONS).collection.scope("");
        loop {
            tokio::select! {
                () = changed(&self.cluster.store, scope.clone(), revision) => {}
                () = self.cluster.registry.awaited.notified() => {}
            }
            match self.synchronize().await {
                Ok(reached) => revision = reached,
                Err(failure) => back_off("load the CRDs", &failure).await,
            }
            while self.cleanups.try_join_next().is_some() {}
        }
    }

    /// Returns the revision up to which every change has taken effect.
    pub(super) async fn synchronize(&mut self) -> Result<Revision> {
        let mut previous = None;
        loop {
            let revision = self.load()?;
            self.cluster.registry.mark_loaded(revision);
            // What the last round settled is loaded now, however many writes have come in since.
            previous.replace(revision).inspect(|revision| self.cluster.registry.mark_settled(*revision));
            let has_written = self.settle().await;
            // Admission may refuse one CRD's status for good, and writers of the others must not wait for that.
            if has_written != Ok(true) {
                self.cluster.registry.mark_settled(revision);
                return has_written.map(|_| revision);
            }
        }
    }

    /// Serves the CRDs as they are now, and returns the revision of that.
    fn load(&mut self) -> Result<Revision> {
        let ((news, revision), mut retired) = (self.news()?, Vec::new());
        for (name, record) in news {
            let group = group_of_definition(&name);
            if record.as_ref().map(Record::revision) == self.members(group).get(&name).map(|known| known.revision) {
                continue;
            }
            self.unsettled.insert(group.into());
            retired.extend(match record {
                Some(record) => self.install(&record)?,
                None => self.take(&name).and_then(|gone| gone.collection),
            });
        }
        for group in &self.unsettled {
            self.cluster.registry.publish(group, self.members(group).values().flat_map(Installed::served));
        }
        // Only now, so that a watcher who comes straight back finds the new form.
        retired.iter().for_each(|collection| collection.lifetime.cancel());
        self.loaded = revision;
        Ok(revision)
    }

    /// By name, what has become of the CRDs that may have changed since they were loaded.
    fn news(&self) -> Result<(BTreeMap<Str, Option<Record>>, Revision)> {
        let (store, collection) = (&self.cluster.store, &self.cluster.registry.known(DEFINITIONS).collection);
        let mut news = BTreeMap::new();
        if let Ok((events, revision)) = store.changes_in(&[&collection.name], self.loaded) {
            news.extend(events.into_iter().map(|event| (event.key().name.clone(), event.after)));
            return Ok((news, revision));
        }
        let listing = list(store, &collection.scope(""))?;
        news.extend(self.groups.values().flat_map(BTreeMap::keys).map(|name| (name.clone(), None)));
        news.extend(listing.records.into_iter().map(|record| (record.name().into(), Some(record))));
        Ok((news, listing.revision))
    }

    fn members(&self, group: &str) -> &BTreeMap<Str, Installed> {
        self.groups.get(group).unwrap_or(const { &BTreeMap::new() })
    }

    fn take(&mut self, name: &str) -> Option<Installed> {
        self.groups.get_mut(group_of_definition(name))?.remove(name)
    }

    /// Returns the collection that this replaces.
    fn install(&mut self, record: &Record) -> Result<Option<Arc<Collection>>> {
        let registry = &self.cluster.registry;
        let mut crd = registry.known(DEFINITIONS).unpack(&record.clone().into())?;
        let (before, mut replaced) =
            self.take(record.name()).map(|old| (old.outline, old.collection)).unwrap_or_default();
        let is_same = |path| before.at(path) == crd.at(path);
        let is_unchanged = ["metadata.uid", "metadata.generation", "status.acceptedNames"].into_iter().all(is_same);
        let compile = || is_established(&crd).then(|| Arc::new(Collection::custom(&self.cluster, &crd)));
        let collection = replaced.take_if(|_| is_unchanged).or_else(compile);

        crd.remove("metadata.managedFields");
        // kubectl keeps another copy of the schemas here.
        crd.make_at("metadata.annotations").make_map().remove("kubectl.kubernetes.io/last-applied-configuration");
        crd.make_at("spec.versions").items_mut().iter_mut().for_each(|version| drop(version.remove("schema")));
        if awaits_cleanup(&crd) && !(awaits_cleanup(&before) && before.uid() == crd.uid()) {
            let served = collection.as_ref().and_then(|collection| Served::all(collection).next());
            self.cleanups.spawn(clean_up(self.cluster.clone(), crd.clone(), served));
        }
        self.groups.entry(group_of_definition(record.name()).into()).or_default().insert(
            record.name().into(),
            Installed { revision: record.revision(), outline: crd, collection, is_settled: false },
        );
        Ok(replaced)
    }

    /// Writes the statuses that are out of date, and says whether there were any.
    async fn settle(&mut self) -> Result<bool> {
        let (mut outdated, now) = (BTreeMap::<&str, Value>::new(), Timestamp::now());
        for group in &self.unsettled {
            let mut members = Vec::from_iter(self.members(group).values());
            // Oldest first, so that a server that has not yet seen the newest gives out the same names.
            members.sort_by_key(|member| member.revision);
            // Each takes its turn, and sees the names that those before it have just been given.
            for crd in members.iter().filter(|member| member.may_be_outdated()).map(|member| &member.outline) {
                let others =
                    members.iter().map(|member| outdated.get(member.outline.name()).unwrap_or(&member.outline));
                let status =
                    settle_status(crd, &Vec::from_iter(others.filter(|other| other.name() != crd.name())), now);
                if status != crd["status"] {
                    outdated.entry(crd.name()).or_insert_with(|| crd.clone()).set("status", status);
                }
            }
        }
        join_all(outdated.values().map(|crd| write_status(&self.cluster, crd)))
            .await
            .into_iter()
            .collect::<Result<()>>()?;
        let has_written = !outdated.is_empty();
        for group in self.unsettled.drain() {
            if let Some(mut members) = self.groups.remove(&group).filter(|members| !members.is_empty()) {
                members.values_mut().for_each(|installed| installed.is_settled = true);
                self.groups.insert(group, members);
            }
        }
        Ok(has_written)
    }
}

impl Installed {
    /// A CRD that has all its names keeps them, whatever becomes of the others.
    fn may_be_outdated(&self) -> bool {
        !self.is_settled || self.outline.at("spec.names") != self.outline.at("status.acceptedNames")
    }

    fn served(&self) -> impl Iterator<Item = Served> {
        let is_served = |served: &Served| {
            let versions = self.outline.at("spec.versions").items();
            versions
                .iter()
                .any(|version| version["name"] == served.api.gvk.version.as_str() && version["served"].is_true())
        };
        self.collection.iter().flat_map(Served::all).filter(is_served)
    }
}

/// If the CRD has changed meanwhile, that change brings another round.
async fn write_status(cluster: &Cluster, settled: &Value) -> Result<()> {
    let edit = |crd: &mut Value| {
        crd.set("metadata.resourceVersion", settled.resource_version());
        crd.set("status", &settled["status"]);
        Ok(())
    };
    let write = Write::own(cluster, cluster.registry.known(DEFINITIONS), "", settled.name()).through("status");
    unless_gone(write.run(Change::Edit(&edit)).await)
        .or_else(|status| if status.is(Reason::Conflict) { Ok(()) } else { Err(status) })
}

async fn clean_up(cluster: Arc<Cluster>, crd: Value, served: Option<Served>) {
    while let Err(failure) = delete_objects_then_finalizer(&cluster, &crd, served.as_ref()).await {
        back_off("delete the objects of a CRD", &failure).await;
    }
}

async fn delete_objects_then_finalizer(cluster: &Cluster, crd: &Value, served: Option<&Served>) -> Result<()> {
    let definitions = cluster.registry.known(DEFINITIONS);
    while let Some(served) = served {
        let mut listing = list(&cluster.store, &served.collection.scope(""))?;
        // Checked after the listing: if the finalizer was removed by force, these may be the objects of a successor.
        if listing.records.is_empty() || !still_exists(cluster, DEFINITIONS, crd) {
            break;
        }
        listing.records.retain(|record| !served.is_terminating(record.bytes()));
        write::delete_all(cluster, served, &listing.records, &DeleteOptions::default(), None).await?;
        changed(&cluster.store, served.collection.scope(""), listing.revision).await;
    }
    let release = |current: &mut Value| {
        if current.uid() != crd.uid() {
            return Err(Status::not_found("", "", crd.name()));
        }
        current.make_at("metadata.finalizers").make_list().retain(|finalizer| *finalizer != CLEANUP_FINALIZER);
        Ok(())
    };
    unless_gone(Write::own(cluster, definitions, "", crd.name()).run(Change::Edit(&release)).await)
}
