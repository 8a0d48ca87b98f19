//! A controller at work.

use std::any::Any;
use std::future::poll_fn;
use std::hash::RandomState;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::try_join_all;
use skeg_client::{Client, Result};
use skeg_queue::{Queue, Work};
use skeg_transport::causes;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;
use tower::BoxError;
use tracing::Instrument;

use super::input::{Caches, Intake};
use super::triggers::Triggers;
use super::{Action, Controller, Reconciler, writes};
use crate::election::Term;
use crate::manager::ControllerMetrics;
use crate::{Informers, Key, Recorder, Subscription};

/// How long a missing CRD or permission is waited for, as in controller-runtime.
const SYNC_PATIENCE: Duration = Duration::from_secs(120);

/// One reconcile that has ended, as [`Manager::on_reconcile`](crate::Manager::on_reconcile) hears of it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reconciled<'a> {
    /// The controller's name.
    pub controller: &'a str,
    /// The object.
    pub key: &'a Key,
    /// Why it failed, if it did.
    pub error: Option<&'a str>,
}

pub(crate) type Observer = Arc<dyn Fn(Reconciled<'_>) + Send + Sync>;

/// What a manager gives each of its controllers.
#[derive(Clone)]
pub(crate) struct Setting {
    pub(crate) informers: Informers,
    pub(crate) term: Option<Term>,
    /// Lets the reconciles under way finish, and begins no more.
    pub(crate) stop: CancellationToken,
    pub(crate) observer: Option<Observer>,
}

pub(crate) struct Started {
    pub(crate) name: String,
    pub(crate) recorder: Recorder,
    pub(crate) metrics: ControllerMetrics,
    pub(crate) triggers: Triggers,
    pub(super) client: Client,
    pub(super) caches: Caches,
    pub(super) digests: RandomState,
    intake: Intake,
    setting: Setting,
    reconciler: Reconciler,
    timeout: Duration,
    /// Only its holder waits on the queue, so that a new key does not wake every worker.
    turn: tokio::sync::Mutex<()>,
    _subscriptions: Vec<Subscription>,
}

impl Controller {
    /// Opens the caches. The future does the work, and calls `on_synced` as that begins.
    pub(crate) fn start<F: FnOnce()>(
        self,
        setting: Setting,
        metrics: ControllerMetrics,
        on_synced: F,
    ) -> Result<(Arc<Started>, impl Future<Output = Result<()>> + use<F>)> {
        let Self { plan, reconciler } = self;
        let (caches, client) = (Caches::open(&plan.inputs, &setting.informers), setting.informers.client());
        let intake = Intake { queue: Queue::new(plan.pacing), is_working: Arc::default() };
        let inputs = plan.inputs.into_iter().enumerate();
        let subscriptions = inputs.filter_map(|(index, it)| it.subscribe(&caches, index, intake.clone()).transpose());
        let ledgers = caches.0.iter().map(|cache| cache.ledger.clone()).collect();
        let started = Arc::new(Started {
            _subscriptions: subscriptions.collect::<Result<_>>()?,
            client: writes::noting(&client.with_field_manager(&plan.name), ledgers, setting.term.clone()),
            recorder: Recorder::new(client, &plan.name),
            name: plan.name,
            triggers: Triggers::new(plan.triggers),
            timeout: plan.timeout,
            digests: RandomState::new(),
            turn: tokio::sync::Mutex::default(),
            metrics,
            caches,
            intake,
            setting,
            reconciler,
        });
        let this = started.clone();
        let run = async move {
            let stop = &this.setting.stop;
            let Some(synced) = stop.run_until_cancelled(this.sync()).await else { return Ok(()) };
            synced?;
            this.intake.is_working.store(true, Ordering::SeqCst);
            let workers = JoinSet::from_iter((0..plan.concurrency).map(|_| this.clone().work()));
            on_synced();
            stop.run_until_cancelled(this.triggers.forward(this.queue())).await;
            stop.cancelled().await;
            this.queue().close();
            workers.join_all().await;
            this.recorder.flushed().await;
            Ok(())
        };
        Ok((started, run))
    }
}

impl Started {
    pub(crate) fn queue(&self) -> &Queue<Key> {
        &self.intake.queue
    }

    async fn sync(&self) -> Result<()> {
        let began = Instant::now();
        loop {
            match try_join_all(self.caches.0.iter().map(|cache| cache.informer.synced())).await {
                Err(_) if began.elapsed() < SYNC_PATIENCE => {}
                synced => return synced.map(drop),
            }
        }
    }

    async fn work(self: Arc<Self>) {
        while let Some(work) = self.take().await {
            // An object that is gone needs nothing, and one that is yet to come will be announced.
            if self.caches.primary().ledger.cached(work.key()).is_none() {
                work.done();
                continue;
            }
            let span = tracing::info_span!("reconcile", controller = self.name, key = ?work.key());
            let began = Instant::now();
            self.metrics.active.inc();
            let outcome = self.while_leading(self.confined(work.key()).instrument(span)).await;
            self.metrics.active.dec();
            let Some(outcome) = outcome else { return };
            self.metrics.seconds.observe(began.elapsed().as_secs_f64());
            self.conclude(work, outcome);
        }
    }

    async fn take(&self) -> Option<Work<Key>> {
        let _turn = self.turn.lock().await;
        self.queue().take().await.filter(|_| !self.setting.stop.is_cancelled())
    }

    /// Looks at the clock before each step, since after a pause a reconcile may be woken before any timer.
    async fn while_leading<T>(&self, task: impl Future<Output = T>) -> Option<T> {
        let mut task = pin!(task);
        let is_leading = || self.setting.term.as_ref().is_none_or(Term::is_current);
        poll_fn(|cx| if is_leading() { task.as_mut().poll(cx).map(Some) } else { Poll::Ready(None) }).await
    }

    async fn confined(self: &Arc<Self>, key: &Key) -> Result<Action, BoxError> {
        match AssertUnwindSafe(timeout(self.timeout, self.reconcile(key))).catch_unwind().await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(_)) => {
                self.metrics.timeouts.inc();
                Err(format!("timed out after {:?}", self.timeout).into())
            }
            Err(panic) => {
                self.metrics.panics.inc();
                Err(format!("panicked: {}", message_of(&*panic)).into())
            }
        }
    }

    async fn reconcile(self: &Arc<Self>, key: &Key) -> Result<Action, BoxError> {
        let object = self.caches.primary().ledger.get(key).await?;
        match object.and_then(|object| (self.reconciler)(self, &object)) {
            Some(reconcile) => reconcile.await,
            None => Ok(Action::done()),
        }
    }

    fn conclude(&self, work: Work<Key>, outcome: Result<Action, BoxError>) {
        let outcome = outcome.map_err(|error| causes(&*error));
        if let Some(observer) = &self.setting.observer {
            observer(Reconciled {
                controller: &self.name,
                key: work.key(),
                error: outcome.as_ref().err().map(|it| &**it),
            });
        }
        match outcome {
            Ok(Action { again_after: None }) => {
                self.metrics.successes.inc();
                work.done();
            }
            Ok(Action { again_after: Some(delay) }) => {
                self.metrics.requeues.inc();
                work.again_after(delay);
            }
            Err(error) => {
                tracing::warn!(controller = self.name, key = ?work.key(), error, "the reconcile failed");
                self.metrics.errors.iter().for_each(|errors| _ = errors.inc());
                work.retry();
            }
        }
    }
}

fn message_of(panic: &(dyn Any + Send)) -> &str {
    panic.downcast_ref().copied().or_else(|| panic.downcast_ref().map(String::as_str)).unwrap_or("with no message")
}
