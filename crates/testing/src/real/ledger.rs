//! What a test has created on a real cluster, and so what it may delete there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use http::{Method, Response, StatusCode};
use parking_lot::Mutex;
use skeg_client::{Body, Error, Result, Service};
use skeg_core::{Status, Value};
use tower::ServiceExt;

use crate::request::object_in;
use crate::tap::{Intercepted, failure, intercept};
use crate::{Request, Verb};

const NAMESPACES: (&str, &str) = ("", "namespaces");
const DEFINITIONS: (&str, &str) = ("apiextensions.k8s.io", "customresourcedefinitions");

#[derive(Default)]
pub(crate) struct Ledger(Mutex<BTreeMap<Place, Created>>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) group: String,
    pub(super) resource: String,
    pub(super) namespace: String,
    pub(super) name: String,
}

pub(super) struct Created {
    pub(super) api_version: String,
    pub(super) uid: String,
    /// Those that the test's own writes have named. Nobody takes them off once its controllers have stopped.
    pub(super) finalizers: BTreeSet<String>,
}

/// What becomes of a write to a CRD that was there before the test.
#[derive(Clone, Copy)]
pub(crate) enum ForeignCrd {
    Refuse,
    /// It is answered with the CRD as it is.
    Keep,
}

impl Place {
    fn new((group, resource): (&str, &str), namespace: &str, name: &str) -> Self {
        Self { group: group.into(), resource: resource.into(), namespace: namespace.into(), name: name.into() }
    }

    fn of(request: &Request, name: &str) -> Self {
        Self::new((&request.group, &request.resource), &request.namespace, name)
    }

    pub(super) fn is_namespace(&self) -> bool {
        (&*self.group, &*self.resource) == NAMESPACES
    }

    pub(super) fn is_definition(&self) -> bool {
        (&*self.group, &*self.resource) == DEFINITIONS
    }
}

impl Ledger {
    pub(crate) fn around(self: &Arc<Self>, server: Service, foreign: ForeignCrd) -> Service {
        let ledger = self.clone();
        intercept(server, move |call| ledger.clone().guard(call, foreign))
    }

    pub(super) fn take(&self) -> BTreeMap<Place, Created> {
        std::mem::take(&mut self.0.lock())
    }

    async fn guard(self: Arc<Self>, call: Intercepted, foreign: ForeignCrd) -> Result<Response<Body>> {
        let (request, place) = (&call.request, Place::of(&call.request, &call.request.name));
        let refuse = |why: &str| {
            let why = format!("on a real cluster, a test {why}");
            Ok(failure(&Status::forbidden(&request.group, &request.resource, &request.name, why)))
        };
        match request.verb {
            _ if !request.is_write() || is_dry_run(&call) => return call.forward().await,
            _ if self.has(&place) => {}
            Verb::Update | Verb::Patch if place.is_definition() => match (read(&call).await?, foreign) {
                (present, _) if present.status() == StatusCode::NOT_FOUND => {}
                (present, ForeignCrd::Keep) => return Ok(present),
                (_, ForeignCrd::Refuse) => return refuse("never alters a CRD that was already there"),
            },
            Verb::DeleteCollection => {
                return refuse("deletes a collection only in its own namespace or of its own CRD");
            }
            _ if request.verb == Verb::Delete || request.subresource == "eviction" => {
                let present = read(&call).await?;
                return if present.status().is_success() {
                    refuse("deletes only what it created")
                } else {
                    Ok(present)
                };
            }
            _ => {}
        }
        let (head, body) = call.forward().await?.into_parts();
        let body = body.bytes().await.map_err(Error::Disconnected)?;
        if head.status.is_success() && request.subresource.is_empty() {
            self.note(&call, head.status, &object_in(&body));
        }
        Ok(Response::from_parts(head, body.into()))
    }

    /// Whether the test has created the object, or the namespace or the CRD that it goes with.
    fn has(&self, place: &Place) -> bool {
        let namespace = Place::new(NAMESPACES, "", &place.namespace);
        let definition = Place::new(DEFINITIONS, "", &format!("{}.{}", place.resource, place.group));
        let created = self.0.lock();
        [place, &namespace, &definition].into_iter().any(|place| created.contains_key(place))
    }

    fn note(&self, call: &Intercepted, status: StatusCode, object: &Value) {
        let (request, mut all) = (&call.request, self.0.lock());
        let place = Place::of(request, object.name());
        // A review is created too, but is never stored, and so has no uid.
        if status == StatusCode::CREATED && !object.uid().is_empty() {
            let api_version = format!("{}/{}", request.group, request.version).trim_start_matches('/').into();
            all.insert(place.clone(), Created { api_version, uid: object.uid().into(), finalizers: BTreeSet::new() });
        }
        if let Some(created) = all.get_mut(&place) {
            let sent = String::from_utf8_lossy(&call.body);
            let finalizers = object.at("metadata.finalizers").items().iter().map(Value::text);
            created.finalizers.extend(finalizers.filter(|finalizer| sent.contains(finalizer)).map(String::from));
        }
    }
}

/// A server that gets the options of a deletion in the body ignores those in the query.
fn is_dry_run(Intercepted { request, body, .. }: &Intercepted) -> bool {
    match request.verb {
        Verb::Delete | Verb::DeleteCollection if !body.is_empty() => !object_in(body)["dryRun"].items().is_empty(),
        _ => request.param("dryRun").is_some(),
    }
}

/// Gets the object that `call` would write.
async fn read(call: &Intercepted) -> Result<Response<Body>> {
    let path = call.head.uri.path().trim_end_matches('/');
    let path = path.strip_suffix(&call.request.subresource).unwrap_or(path).trim_end_matches('/');
    let mut request = http::Request::from_parts(call.head.clone(), Body::default());
    *request.method_mut() = Method::GET;
    *request.uri_mut() = path.parse().map_err(|error| Error::Request(format!("{error}")))?;
    call.server.clone().oneshot(request).await
}
