//! One cache, as a controller that has written to its objects may read it.

use std::time::Duration;

use parking_lot::Mutex;
use skeg_client::{Api, RawObject, ResourceType, Result};

use super::notes::{Census, Notes, namespace_of};
use super::reply::Outcome;
use crate::{Cached, Informer, Key, Objects};

/// How long the read of one object waits for a watch that is behind, before it asks the server.
const PATIENCE: Duration = Duration::from_secs(1);
/// For more doubts than this in a namespace, one list of it is likely to be cheaper than a request for each.
const FEW_DOUBTS: usize = 8;
const MAX_DOUBTS: usize = 1024;

pub(crate) struct Ledger {
    cache: Informer<()>,
    objects: Api<RawObject>,
    metadata: Api<RawObject>,
    notes: Mutex<Notes>,
    /// Held while the server is asked, so that one answer serves all who wait.
    inquiry: tokio::sync::Mutex<()>,
}

impl Ledger {
    pub(crate) fn new(cache: Informer<()>, objects: Api<RawObject>) -> Self {
        Self {
            cache,
            metadata: objects.metadata().raw(),
            objects,
            notes: Mutex::default(),
            inquiry: Default::default(),
        }
    }

    pub(super) fn resource(&self) -> &ResourceType {
        self.cache.resource()
    }

    /// What is in the cache, however old.
    pub(crate) fn cached(&self, key: &Key) -> Option<Cached> {
        self.cache.lister().cached(key)
    }

    pub(super) fn note(&self, key: &Key, outcome: &Outcome) {
        self.notes.lock().add(&self.cache, key, outcome);
    }

    /// One object, no older than any write that has ended.
    pub(crate) async fn get(&self, key: &Key) -> Result<Option<Cached>> {
        if let Some(object) = self.at_hand(key) {
            return Ok(Some(object));
        }
        Box::pin(async {
            self.inquire(key).await?;
            if tokio::time::timeout(PATIENCE, self.catch_up(key)).await.is_err() {
                return Ok(self.list_live(&self.objects, key).await?.1.pop());
            }
            let notes = self.notes.lock();
            Ok(self.cached(key).filter(|object| !notes.hides(object)))
        })
        .await
    }

    /// As [`get`](Self::get), if the object is cached and nothing has to be waited for.
    pub(crate) fn at_hand(&self, key: &Key) -> Option<Cached> {
        let mut notes = self.notes.lock();
        if !notes.doubtful(&self.cache, key, u64::MAX).is_empty() || !notes.awaited(&self.cache, key).is_empty() {
            return None;
        }
        self.cached(key).filter(|object| !(notes.may_hide() && notes.hides(object)))
    }

    /// What `select` finds in one namespace or in all, no older than any write that has ended.
    pub(crate) async fn list<K>(
        &self,
        namespace: Option<&str>,
        select: impl FnOnce() -> Objects<K>,
    ) -> Result<Objects<K>> {
        let scope = Key::new(namespace, "");
        self.inquire(&scope).await?;
        self.catch_up(&scope).await;
        // Under the lock, so that no census is swept away between the reading and the hiding.
        let notes = self.notes.lock();
        Ok(if notes.may_hide() { select().without(|object| notes.hides(object)) } else { select() })
    }

    /// The object, if it is still as the apply with this digest has left it.
    pub(crate) fn as_applied(&self, key: &Key, digest: u64) -> Option<Cached> {
        let applied = self.notes.lock().applied.get(key).copied()?;
        self.at_hand(key).filter(|object| object.revision().map(|revision| (digest, revision)) == Some(applied))
    }

    pub(crate) fn note_applied(&self, key: Key, digest: u64, revision: u64) {
        self.notes.lock().applied.insert(key, (digest, revision));
    }

    /// Keeps doubts about objects that are never read again from piling up.
    pub(super) async fn make_room(&self) {
        let is_crowded = self.notes.lock().doubt_count() > MAX_DOUBTS;
        if is_crowded && let Err(error) = Box::pin(self.inquire(&Key::new(None, ""))).await {
            tracing::debug!(error = error.to_string(), "cannot list what has been written");
        }
    }

    async fn catch_up(&self, scope: &Key) {
        let awaited = self.notes.lock().awaited(&self.cache, scope);
        // A namespace that has just been added to the selection has not been listed yet.
        self.cache.reached(scope.namespace(), 1).await;
        for (key, revision) in awaited {
            self.cache.reached(key.namespace(), revision).await;
        }
    }

    /// Turns the doubts in `scope` into revisions to wait for, and objects to hide.
    async fn inquire(&self, scope: &Key) -> Result<()> {
        let now = self.notes.lock().clock;
        let doubtful = || self.notes.lock().doubtful(&self.cache, scope, now);
        if doubtful().is_empty() {
            return Ok(());
        }
        let _turn = self.inquiry.lock().await;
        for keys in doubtful().chunk_by(|one, other| one.namespace() == other.namespace()) {
            let namespace = [namespace_of(&keys[0])];
            for scope in if keys.len() > FEW_DOUBTS || keys[0] == namespace[0] { &namespace } else { keys } {
                self.take_census(scope).await?;
            }
        }
        Ok(())
    }

    async fn take_census(&self, scope: &Key) -> Result<()> {
        let began = self.notes.lock().clock;
        let (revision, objects) = self.list_live(&self.metadata, scope).await?;
        let (version, mut notes) = (self.cache.version(scope.namespace()), self.notes.lock());
        for object in objects.iter().filter(|object| object.revision() > version) {
            notes.expect(object.key(), object.revision().unwrap_or_default());
        }
        notes.settle(scope.clone(), began, Census { revision, present: objects.iter().map(Cached::key).collect() });
        Ok(())
    }

    /// A list rather than a get, because it takes the cache's selectors and needs no permission that the cache lacks.
    async fn list_live(&self, api: &Api<RawObject>, scope: &Key) -> Result<(u64, Vec<Cached>)> {
        let api = scope.namespace().map_or_else(|| api.clone(), |namespace| api.within(namespace));
        let selection = self.cache.selection();
        let mut list = api.list().labels(selection.label_selector()).fields(selection.field_selector());
        if !scope.name().is_empty() {
            let name = scope.name().replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
            list = list.fields(format_args!("metadata.name={name}"));
        }
        let (mut list, mut objects) = (list.raw(), Vec::new());
        while let Some(object) = list.next().await? {
            objects.push(Cached::new(&object)?);
        }
        Ok((list.metadata().resource_version.as_deref().and_then(|it| it.parse().ok()).unwrap_or_default(), objects))
    }
}
