//! One informer for each kind and selection, whoever asks.

use std::fmt;
use std::sync::{Arc, Weak};
use std::time::Duration;

use foldhash::HashMap;
use futures_util::future::try_join_all;
use parking_lot::Mutex;
use skeg_client::{Api, Client, DynamicObject, Error, Kind, RawObject, ResourceType, Result};
use tokio::sync::watch;

use super::selection::Reach;
use super::shared::{Running, Shared};
use super::{ApiSource, Informer, Namespaces, Selection, Source};
use crate::cache::{ErrorHandler, Store};

/// Servers send a bookmark about once a minute.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(90);

/// Makes informers, and gives all who ask for the same objects the same one. Clones share them.
///
/// An informer starts as soon as it is asked for, which must be within a Tokio runtime.
#[derive(Clone)]
pub struct Informers {
    client: Client,
    reach: Reach,
    selections: HashMap<ResourceType, Selection>,
    source: Arc<dyn Source>,
    patience: Duration,
    on_error: ErrorHandler,
    running: Arc<Mutex<Vec<Weak<Running>>>>,
}

impl Informers {
    /// A factory for informers that watch all namespaces.
    pub fn new(client: Client) -> Self {
        Self {
            client,
            reach: Reach::Everywhere,
            selections: HashMap::default(),
            source: Arc::new(ApiSource::default()),
            patience: DEFAULT_PATIENCE,
            on_error: Arc::new(
                |resource, error| tracing::warn!(%resource, error = error.to_string(), "informer error"),
            ),
            running: Arc::default(),
        }
    }

    /// Watches only these namespaces, where a [`Selection`] names none.
    #[must_use]
    pub fn within(self, namespaces: &Namespaces) -> Self {
        Self { reach: Reach::Several(namespaces.clone()), ..self }
    }

    /// Makes [`informer`](Self::informer) cache only these objects of the kind `K`.
    #[must_use]
    pub fn with_selection<K: Kind>(mut self, selection: Selection) -> Self {
        self.selections.insert(ResourceType::of::<K>(), selection);
        self
    }

    /// Lists and watches through `source`.
    #[must_use]
    pub fn with_source(self, source: impl Source) -> Self {
        Self { source: Arc::new(source), ..self }
    }

    /// Replaces a list or a watch that has been silent for this long, rather than 90 seconds.
    #[must_use]
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Hands failed lists and watches, and objects that do not decode, to `handler` rather than to `tracing`.
    #[must_use]
    pub fn with_error_handler(self, handler: impl Fn(&ResourceType, &Error) + Send + Sync + 'static) -> Self {
        Self { on_error: Arc::new(handler), ..self }
    }

    /// The client that the informers use.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The informer for a kind. For `PartialObjectMeta<K>` the server sends only metadata.
    pub fn informer<K: Kind>(&self) -> Informer<K> {
        self.select(self.selections.get(&ResourceType::of::<K>()).cloned().unwrap_or_default())
    }

    /// The informer for some objects of a kind.
    pub fn select<K: Kind>(&self, selection: Selection) -> Informer<K> {
        Informer::new(self.share(self.client_for(&selection).api_all::<K>().raw(), selection))
    }

    /// The informer for a resource that is known only at run time.
    pub fn dynamic(&self, resource: &ResourceType, selection: Selection) -> Informer<DynamicObject> {
        Informer::new(self.share(self.client_for(&selection).dynamic(resource, None).raw(), selection))
    }

    /// Waits until each informer that is running now has [synced](Informer::synced), or one has failed to.
    pub async fn synced(&self) -> Result<()> {
        try_join_all(self.all().iter().map(|informer| informer.synced())).await.map(drop)
    }

    /// Names each informer that has yet to hear that the server is at `revision`.
    #[doc(hidden)]
    pub fn behind(&self, revision: u64) -> Vec<String> {
        self.all().iter().filter(|it| !it.has_passed(revision)).map(|it| it.store.resource.to_string()).collect()
    }

    /// Names each informer whose cache is older than what `client` lists now.
    #[doc(hidden)]
    pub async fn behind_lists(&self, client: &Client) -> Result<Vec<String>> {
        let mut behind = Vec::new();
        for informer in self.all() {
            if !informer.is_current(client).await? {
                behind.push(informer.store.resource.to_string());
            }
        }
        Ok(behind)
    }

    /// Whether `other` has the same informers, as a clone does.
    #[doc(hidden)]
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.running, &other.running)
    }

    fn all(&self) -> Vec<Arc<Running>> {
        self.running.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// An informer does its own retrying.
    fn client_for(&self, selection: &Selection) -> Client {
        let client = self.client.with_retries(0);
        if selection.managed_fields { client.with_managed_fields() } else { client }
    }

    fn share(&self, api: Api<RawObject>, mut selection: Selection) -> Arc<Running> {
        if !api.resource().namespaced {
            selection.reach = Reach::Everywhere;
        } else if selection.reach == Reach::Everywhere {
            selection.reach = self.reach.clone();
        }
        let is_same = |other: &Arc<Running>| {
            (&other.store.resource, &other.selection) == (api.resource(), &selection)
                && other.api.borrow().is_metadata() == api.is_metadata()
                && Arc::ptr_eq(&other.source, &self.source)
        };
        let mut running = self.running.lock();
        running.retain(|informer| informer.strong_count() > 0);
        if let Some(informer) = running.iter().filter_map(Weak::upgrade).find(is_same) {
            informer.serve(|_| api);
            return informer;
        }
        let shared = Shared {
            store: Arc::new(Store::new(api.resource().clone(), self.on_error.clone())),
            selection,
            api: watch::Sender::new(api),
            source: self.source.clone(),
            patience: self.patience,
            progress: Default::default(),
        };
        let informer = Arc::new(shared.start());
        running.push(Arc::downgrade(&informer));
        informer
    }
}

impl fmt::Debug for Informers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Informers").field("running", &self.all().len()).finish_non_exhaustive()
    }
}
