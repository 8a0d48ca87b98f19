use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use http::StatusCode;
use skeg_client::Kind;
use skeg_core::{Reason, Status, map};

use crate::{Request, Verb};

const INJECTED: &str = "a fault was injected by the test";

type Condition = Box<dyn Fn(&Request) -> bool + Send + Sync>;

/// Something that goes wrong with the next request, or with the next that meets every condition added.
#[must_use = "a fault does nothing until it is injected"]
pub struct Fault {
    effect: Effect,
    conditions: Vec<Condition>,
    times: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Effect {
    Fail(Status),
    Delay(Duration),
    Disconnect,
    LoseReply,
}

impl Fault {
    /// An update or a patch is answered with 409, as if another writer had been first.
    pub fn conflict() -> Self {
        Self::status(Status::new(Reason::Conflict, format!("the object has been modified: {INJECTED}")))
            .when(|request| matches!(request.verb, Verb::Update | Verb::Patch))
    }

    /// The request is answered with this code, such as 403, 429 or 500, and the reason that goes with it.
    pub fn error(code: u16) -> Self {
        let reason = match code {
            410 => "Expired".into(),
            422 => "Invalid".into(),
            500 => "InternalError".into(),
            504 => "Timeout".into(),
            _ => StatusCode::from_u16(code).ok().and_then(|it| it.canonical_reason()).unwrap_or("").replace(' ', ""),
        };
        Self::status(Status::from_value(&map! {"code": code, "message": INJECTED, "reason": reason}))
    }

    /// The request is answered with this failure.
    pub fn status(status: Status) -> Self {
        Self::of(Effect::Fail(status))
    }

    /// A watch that resumes from a version, or a later page of a list, is answered with 410: it is too old.
    pub fn gone() -> Self {
        Self::error(410).when(|request| match request.verb {
            Verb::Watch => request.param("sendInitialEvents").is_none() && request.param("resourceVersion").is_some(),
            _ => request.param("continue").is_some(),
        })
    }

    /// The request reaches the server this much later.
    pub fn delay(delay: Duration) -> Self {
        Self::of(Effect::Delay(delay))
    }

    /// The connection breaks before the server has seen the request.
    pub fn disconnect() -> Self {
        Self::of(Effect::Disconnect)
    }

    /// The server acts on the request, and then the connection breaks.
    pub fn lost_reply() -> Self {
        Self::of(Effect::LoseReply)
    }

    fn of(effect: Effect) -> Self {
        Self { effect, conditions: Vec::new(), times: 1 }
    }

    /// Only for requests about objects of kind `K`.
    pub fn on<K: Kind>(self) -> Self {
        self.when(Request::is::<K>)
    }

    /// Only for requests with this verb.
    pub fn verb(self, verb: Verb) -> Self {
        self.when(move |request| request.verb == verb)
    }

    /// Only for requests about an object of this name.
    pub fn named(self, name: &str) -> Self {
        let name = name.to_owned();
        self.when(move |request| request.name == name)
    }

    /// Only for the requests that `condition` accepts.
    pub fn when(mut self, condition: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Self {
        self.conditions.push(Box::new(condition));
        self
    }

    /// For this many requests, rather than one.
    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    /// For every request, until it is [removed](Injected::remove).
    pub fn always(self) -> Self {
        self.times(usize::MAX)
    }
}

impl fmt::Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fault").field("effect", &self.effect).field("times", &self.times).finish_non_exhaustive()
    }
}

/// A fault that a cluster has been given. Dropping this leaves it in place.
#[derive(Clone, Debug)]
pub struct Injected(Arc<Armed>);

#[derive(Debug)]
struct Armed {
    fault: Fault,
    left: AtomicUsize,
    hits: AtomicUsize,
}

impl Injected {
    pub(super) fn new(fault: Fault) -> Self {
        Self(Arc::new(Armed { left: fault.times.into(), hits: 0.into(), fault }))
    }

    /// How many requests have met it.
    pub fn hits(&self) -> usize {
        self.0.hits.load(SeqCst)
    }

    /// Spares all further requests.
    pub fn remove(&self) {
        self.0.left.store(0, SeqCst);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.left.load(SeqCst) == 0
    }

    /// What becomes of `request`, if it meets this fault.
    pub(super) fn strike(&self, request: &Request) -> Option<Effect> {
        let Armed { fault, left, hits } = &*self.0;
        fault.conditions.iter().all(|condition| condition(request)).then_some(())?;
        left.try_update(SeqCst, SeqCst, |left| left.checked_sub(1)).ok()?;
        hits.fetch_add(1, SeqCst);
        Some(fault.effect.clone())
    }
}
