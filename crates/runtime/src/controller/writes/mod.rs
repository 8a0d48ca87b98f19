//! Keeping a controller's cached reads from being older than its own writes.
//!
//! Middleware on the controller's client notes each write in the `ledger` of every cache that it may concern. A read
//! first waits until the cache has what is noted. Where it is unknown what to wait for, the server is asked.

mod ledger;
mod notes;
mod reply;
mod target;

use std::sync::Arc;

use http::{Request, Response};
use skeg_client::{Body, Client, Error, Result, Service};
use tower::layer::layer_fn;
use tower::{ServiceExt, service_fn};

pub(super) use self::ledger::Ledger;
use self::reply::Outcome;
use self::target::Target;
use crate::election::Term;

/// A client whose writes are noted in `ledgers`, and refused once `term` is over.
pub(super) fn noting(client: &Client, ledgers: Vec<Arc<Ledger>>, term: Option<Term>) -> Client {
    let scribe = Arc::new(Scribe { ledgers, term });
    client.with_layer(layer_fn(|server: Service| {
        let scribe = scribe.clone();
        service_fn(move |request| scribe.clone().call(server.clone(), request))
    }))
}

struct Scribe {
    ledgers: Vec<Arc<Ledger>>,
    term: Option<Term>,
}

impl Scribe {
    async fn call(self: Arc<Self>, server: Service, request: Request<Body>) -> Result<Response<Body>> {
        if request.method().is_safe() {
            return server.oneshot(request).await;
        }
        let target = Target::of(&request).filter(|target| self.concerned(target).next().is_some());
        for ledger in target.iter().flat_map(|target| self.concerned(target)) {
            ledger.make_room().await;
        }
        if !self.term.as_ref().is_none_or(Term::is_current) {
            return Err(Error::Request("this replica no longer leads".into()));
        }
        let Some(target) = target else { return server.oneshot(request).await };
        let before = self.concerned(&target).find(|_| target.deletes).and_then(|ledger| ledger.cached(&target.key));
        let mut write = Write { scribe: &self, target, outcome: Outcome::Unknown };

        let response = server.oneshot(request).await;
        if reply::is_refusal(&response) {
            write.outcome = Outcome::Refused;
            return response;
        }
        let response = response?;
        if !(write.target.is_echoed && response.status().is_success()) {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        let body = body.bytes().await.map_err(Error::Disconnected)?;
        write.outcome = Outcome::of(&body, &mut write.target, before.as_ref());
        Ok(Response::from_parts(head, body.into()))
    }

    fn concerned(&self, target: &Target) -> impl Iterator<Item = &Arc<Ledger>> {
        self.ledgers.iter().filter(|ledger| target.is_of(ledger.resource()))
    }
}

/// A write under way. It is noted when dropped, since one that is cancelled may have taken effect too.
struct Write<'a> {
    scribe: &'a Scribe,
    target: Target,
    outcome: Outcome,
}

impl Drop for Write<'_> {
    fn drop(&mut self) {
        self.scribe.concerned(&self.target).for_each(|ledger| ledger.note(&self.target.key, &self.outcome));
    }
}
