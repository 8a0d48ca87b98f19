//! Keeping a cache equal to the server.
//!
//! A [`Source`] gives changes, one `feed` for each namespace applies them to the store, and the store tells its
//! indexes and handlers. All who ask the factory for the same objects get one `shared`.

mod backlog;
mod events;
mod factory;
mod feed;
mod progress;
mod selection;
mod shared;
mod source;
mod survey;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use skeg_client::{ResourceType, Result};

pub use self::events::Events;
pub use self::factory::Informers;
pub use self::selection::{Namespaces, Selection};
use self::shared::Running;
pub use self::source::{ApiSource, Changes, Query, Source};
use crate::cache::{Observer, Store};
use crate::{Cached, Event, Lister, Origin};

/// A cache of objects that follows the server, read as type `K`.
///
/// It runs until its last clone, lister, index, event stream and subscription are dropped.
pub struct Informer<K> {
    running: Arc<Running>,
    objects: PhantomData<fn() -> K>,
}

impl<K> Informer<K> {
    fn new(running: Arc<Running>) -> Self {
        Self { running, objects: PhantomData }
    }

    pub(crate) fn store(&self) -> &Arc<Store> {
        &self.running.store
    }

    /// The resource that is cached.
    pub fn resource(&self) -> &ResourceType {
        &self.store().resource
    }

    /// Which of its objects are cached.
    pub fn selection(&self) -> &Selection {
        &self.running.selection
    }

    /// Waits until the cache holds a complete list, of each of the namespaces that are selected now.
    ///
    /// It fails when the server refuses the list, or has failed ten times in a row. The informer goes on trying.
    pub async fn synced(&self) -> Result<()> {
        self.running.synced().await
    }

    /// Whether [`synced`](Self::synced) would return at once.
    pub fn is_synced(&self) -> bool {
        self.running.is_synced()
    }

    /// Reads the cache.
    pub fn lister(&self) -> Lister<K> {
        Lister(self.clone())
    }

    /// The same cache read as another type, such as a struct of only the fields that are of interest.
    ///
    /// If the cache holds protobuf and `T` could miss a field in that, it is listed again as JSON, and is not
    /// [`synced`](Self::synced) until then.
    pub fn cast<T: DeserializeOwned + 'static>(&self) -> Informer<T> {
        self.running.serve(|api| api.cast::<T>().raw());
        Informer::new(self.running.clone())
    }

    /// The same informer without its type, for code that needs only keys and metadata.
    pub fn erased(&self) -> Informer<()> {
        Informer::new(self.running.clone())
    }

    /// A handler's own stream: an [`Event::Added`] for each cached object, and then each change.
    pub fn events(&self) -> Events<K> {
        Events::new(self.clone())
    }

    /// Calls `observer` for each cached object and then for each change, with nothing decoded, queued or merged.
    ///
    /// The informer waits for it, so it should only note what is to be done. It may read listers and indexes, which
    /// are up to date, but it would deadlock by adding an index, an observer or an event stream to this informer.
    pub fn observe(&self, observer: impl Fn(Event<&Cached>, Origin) + Send + Sync + 'static) -> Subscription {
        let observer = Arc::new(observer);
        self.store().attach(observer.clone());
        Subscription { _observer: observer, informer: self.erased() }
    }

    /// The resource version up to which every change in `namespace` has reached the cache and its observers.
    ///
    /// It is 0 before the first list, and `None` if the namespace is not watched or the server's versions are not
    /// numbers. A write that the selectors leave out does not advance it.
    pub fn version(&self, namespace: Option<&str>) -> Option<u64> {
        self.running.version(namespace)
    }

    /// Waits until [`version`](Self::version) is at least `revision`. It is false if there is no such version.
    pub async fn reached(&self, namespace: Option<&str>, revision: u64) -> bool {
        let outcome = || self.version(namespace).map_or(Some(false), |version| (version >= revision).then_some(true));
        self.running.progress.until(outcome).await
    }
}

impl<K> Clone for Informer<K> {
    fn clone(&self) -> Self {
        Self::new(self.running.clone())
    }
}

impl<K> fmt::Debug for Informer<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Informer").field("resource", self.resource()).field("selection", self.selection()).finish()
    }
}

/// Keeps an [observer](Informer::observe) and its informer running.
#[must_use = "the observer is removed when this is dropped"]
pub struct Subscription {
    _observer: Arc<dyn Observer>,
    informer: Informer<()>,
}

impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Subscription").field(&self.informer).finish()
    }
}
