//! Controllers: a function that is called for each object whenever it, or something that it depends on, changes.
//!
//! Each `input` turns an informer's events into keys on a queue, and a `worker` calls the function with a `context`.

pub mod changed;

mod builder;
mod context;
mod finalizer;
mod input;
mod triggers;
mod worker;
mod writes;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use skeg_client::Kind;
use skeg_queue::Pacing;
use tower::BoxError;

pub use self::builder::ControllerBuilder;
pub use self::context::Context;
use self::input::Input;
pub use self::worker::Reconciled;
pub(crate) use self::worker::{Observer, Setting, Started};
use crate::{Cached, Key};

/// A controller that is ready to be added to a [`Manager`](crate::Manager).
#[must_use = "a controller does nothing until a manager runs it"]
pub struct Controller {
    plan: Plan,
    reconciler: Reconciler,
}

/// All of a controller that does not depend on its types.
struct Plan {
    name: String,
    /// The first is the kind that is reconciled.
    inputs: Vec<Input>,
    triggers: Vec<BoxStream<'static, Key>>,
    concurrency: usize,
    timeout: Duration,
    pacing: Pacing,
}

type Outcome = BoxFuture<'static, Result<Action, BoxError>>;
/// Gives `None` for an object that does not decode.
type Reconciler = Box<dyn Fn(&Arc<Started>, &Cached) -> Option<Outcome> + Send + Sync>;

impl Controller {
    /// Begins a controller for the objects of kind `K`.
    ///
    /// `name` stands for it in field ownership, events and metrics. It has the form of a label's key.
    pub fn builder<K: Kind>(name: &str) -> ControllerBuilder<K> {
        ControllerBuilder::new(name)
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.plan.name
    }
}

impl fmt::Debug for Controller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Controller").field(&self.name()).finish()
    }
}

/// When an object is to be reconciled again if nothing changes. `()` converts to [`Action::done`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Action {
    again_after: Option<Duration>,
}

impl Action {
    /// Not until something changes.
    pub fn done() -> Self {
        Self { again_after: None }
    }

    /// After `delay`. A reconcile that comes sooner decides afresh.
    pub fn requeue_after(delay: Duration) -> Self {
        Self { again_after: Some(delay) }
    }
}

impl From<()> for Action {
    fn from((): ()) -> Self {
        Self::done()
    }
}
