//! Saying what a controller is for, owns and watches.

use std::any::TypeId;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, Stream, StreamExt};
use skeg_client::{Kind, ResourceType, Result, Scope};
use skeg_queue::Pacing;
use tower::BoxError;

use super::finalizer::Finalizer;
use super::input::{Caches, Input, Mapper, to_controller};
use super::{Action, Context, Controller, Outcome, Plan, Started};
use crate::{Cached, Key, Lister, Selection};

const DEFAULT_CONCURRENCY: usize = 16;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

pub(super) type Function<K, S> = Box<dyn Fn(Context<K, S>) -> Outcome + Send + Sync>;

/// A controller for the kind `K` with the state `S`, as it is being put together. See [`Controller::builder`].
#[must_use]
pub struct ControllerBuilder<K, S = ()> {
    plan: Plan,
    state: Arc<S>,
    finalizer: Option<Finalizer<K, S>>,
}

impl<K: Kind> ControllerBuilder<K> {
    pub(super) fn new(name: &str) -> Self {
        let plan = Plan {
            name: name.into(),
            inputs: vec![Input::new::<K>()],
            triggers: Vec::new(),
            concurrency: DEFAULT_CONCURRENCY,
            timeout: DEFAULT_TIMEOUT,
            pacing: Pacing::default(),
        };
        Self { plan, state: Arc::default(), finalizer: None }
    }

    /// Gives the functions that come after this a value to share, as [`Context::state`].
    pub fn state<S: Send + Sync + 'static>(self, state: S) -> ControllerBuilder<K, S> {
        let finalizer = self.finalizer.map(Finalizer::ignoring_state);
        ControllerBuilder { plan: self.plan, state: Arc::new(state), finalizer }
    }
}

impl<K: Kind, S: Send + Sync + 'static> ControllerBuilder<K, S> {
    /// Caches the kind `T`, and reconciles an object when a `T` that it controls changes.
    pub fn owns<T: Kind>(self) -> Self {
        self.setup::<T>(|_| Ok(Some(to_controller(ResourceType::of::<K>()))))
    }

    /// Caches the kind `T`, and reconciles the keys that `concerned` gives for the old and new state of a changed `T`.
    ///
    /// It is given the controller's own objects to choose from. The informer waits for it, so it must not block.
    pub fn watches<T: Kind, I: IntoIterator<Item = Key>>(
        self,
        concerned: impl Fn(&T, &Lister<K>) -> I + Send + Sync + 'static,
    ) -> Self {
        self.setup::<T>(|caches| {
            let (watched, own) = (caches.of::<T>()?.0.clone(), caches.of::<K>()?.0.lister());
            Ok(Some(Box::new(move |object, add| {
                watched.store().decode(object).iter().flat_map(|object| concerned(object, &own)).for_each(add);
            })))
        })
    }

    /// Caches the kind `T`, and reconciles an object when a `T` changes that it names, in its own namespace.
    pub fn references<T: Kind, I: IntoIterator<Item = String>>(
        self,
        names: impl Fn(&K) -> I + Send + Sync + 'static,
    ) -> Self {
        self.setup::<T>(|caches| {
            let referrers = caches.of::<K>()?.0.index(move |object: &K| {
                let namespace = object.meta().namespace.as_deref().filter(|_| T::Scope::NAMESPACED);
                Vec::from_iter(names(object).into_iter().map(|name| Key::new(namespace, &name)))
            });
            Ok(Some(Box::new(move |object, add| referrers.get(&object.key()).cached().for_each(|it| add(it.key())))))
        })
    }

    /// Caches the kind `T` for the context to read. Its changes cause no reconcile.
    pub fn reads<T: Kind>(mut self) -> Self {
        self.input::<T>();
        self
    }

    /// Caches the kind `T` with an index for [`Context::indexed`]. Controllers that share an informer share its names.
    pub fn index<T: Kind, I: IntoIterator<Item = String>>(
        self,
        name: &str,
        values: impl Fn(&T) -> I + Send + Sync + 'static,
    ) -> Self {
        let name = name.to_owned();
        self.setup::<T>(move |caches| {
            caches.of::<T>()?.0.named_index(&name, values);
            Ok(None)
        })
    }

    /// Caches only some objects of the kind `T`, which may be `K`. To the controller the others do not exist.
    pub fn select<T: Kind>(mut self, selection: Selection) -> Self {
        self.input::<T>().selection = Some(selection);
        self
    }

    /// Ignores updates of the kind `T`, which may be `K`, unless this or another predicate accepts the old and new state.
    ///
    /// Creations, deletions and changes of finalizers always count. [`changed`](crate::changed) has the usual ones.
    pub fn when<T: Kind>(mut self, predicate: impl Fn(&Cached, &Cached) -> bool + Send + Sync + 'static) -> Self {
        self.input::<T>().predicates.push(Box::new(predicate));
        self
    }

    /// Also reconciles each key that comes from `keys`, such as the news of a system outside the cluster.
    pub fn triggered_by(mut self, keys: impl Stream<Item = Key> + Send + 'static) -> Self {
        self.plan.triggers.push(keys.boxed());
        self
    }

    /// Reconciles at most this many objects at a time, rather than 16. One object is never reconciled twice at a time.
    pub fn concurrency(mut self, limit: usize) -> Self {
        self.plan.concurrency = limit.max(1);
        self
    }

    /// Cancels a reconcile after this long, rather than five minutes. That counts as a failure.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.plan.timeout = timeout;
        self
    }

    /// Says how soon an object is tried again after a failure.
    pub fn pacing(mut self, pacing: Pacing) -> Self {
        self.plan.pacing = pacing;
        self
    }

    /// Puts the finalizer `name` on each object before its first reconcile. A controller has at most one.
    ///
    /// An object that is being deleted goes to `release` instead, and loses the finalizer once that is done.
    pub fn finalizer<F, A, E>(
        mut self,
        name: &str,
        release: impl Fn(Arc<K>, Context<K, S>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<A, E>> + Send + 'static,
        A: Into<Action>,
        E: Into<BoxError>,
    {
        self.finalizer = Some(Finalizer { name: name.into(), release: erase(release) });
        self
    }

    /// Makes the controller that calls `reconcile`. After an error or a panic the object is tried again, with backoff.
    pub fn build<F, A, E>(self, reconcile: impl Fn(Arc<K>, Context<K, S>) -> F + Send + Sync + 'static) -> Controller
    where
        F: Future<Output = Result<A, E>> + Send + 'static,
        A: Into<Action>,
        E: Into<BoxError>,
    {
        let Self { plan, state, finalizer } = self;
        let function = match finalizer {
            Some(finalizer) => finalizer.around(erase(reconcile)),
            None => erase(reconcile),
        };
        let reconciler = move |controller: &Arc<Started>, object: &Cached| {
            let object = controller.caches.primary().informer.store().decode(object)?;
            Some(function(Context { controller: controller.clone(), object: Arc::new(object), state: state.clone() }))
        };
        Controller { plan, reconciler: Box::new(reconciler) }
    }

    fn setup<T: Kind>(mut self, setup: impl FnOnce(&Caches) -> Result<Option<Mapper>> + Send + 'static) -> Self {
        self.input::<T>().setups.push(Box::new(setup));
        self
    }

    fn input<T: Kind>(&mut self) -> &mut Input {
        let inputs = &mut self.plan.inputs;
        let index = inputs.iter().position(|input| input.type_id == TypeId::of::<T>()).unwrap_or_else(|| {
            inputs.push(Input::new::<T>());
            inputs.len() - 1
        });
        &mut inputs[index]
    }
}

fn erase<K, S, F, A, E>(function: impl Fn(Arc<K>, Context<K, S>) -> F + Send + Sync + 'static) -> Function<K, S>
where
    F: Future<Output = Result<A, E>> + Send + 'static,
    A: Into<Action>,
    E: Into<BoxError>,
{
    Box::new(move |cx| function(cx.object.clone(), cx).map(|outcome| outcome.map(A::into).map_err(E::into)).boxed())
}
