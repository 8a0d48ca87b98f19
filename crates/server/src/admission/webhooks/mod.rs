//! MutatingAdmissionWebhook and ValidatingAdmissionWebhook.

mod mutating;
mod review;
mod validating;

use std::sync::Arc;
use std::time::{Duration, Instant};

use skeg_core::{Status, Str, Value};

pub(super) use mutating::mutate;
pub(super) use validating::validate;

use super::expression::Conditions;
use super::matching::Criteria;
use super::view::View;
use super::{Attributes, Compiled};
use crate::Result;
use crate::cluster::Cluster;
use crate::endpoint::{self, Endpoint};
use crate::registry::{Known, Registry};

const GROUP: &str = "admissionregistration.k8s.io";
const MUTATING: Known = Known("admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations");
const VALIDATING: Known = Known("admissionregistration.k8s.io/v1", "validatingwebhookconfigurations");

/// The webhooks of each configuration.
type Configurations = [Arc<Vec<Webhook>>];

pub(super) struct Webhooks {
    pub(super) mutating: Compiled<Vec<Webhook>>,
    pub(super) validating: Compiled<Vec<Webhook>>,
}

impl Webhooks {
    pub(super) fn new(registry: &Registry) -> Self {
        let compiled = |resource| Compiled::new(registry, resource, Webhook::all_of);
        Self { mutating: compiled(MUTATING), validating: compiled(VALIDATING) }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Mutating,
    Validating,
}

pub(super) struct Webhook {
    configuration: Str,
    name: Str,
    criteria: Criteria,
    conditions: Conditions,
    endpoint: Endpoint,
    review_version: Str,
    timeout: Duration,
    ignores_failure: bool,
    is_reinvoked: bool,
}

impl Webhook {
    fn all_of(cluster: &Cluster, configuration: &Value) -> Vec<Self> {
        let compile = |webhook: &Value| Self {
            configuration: configuration.name().into(),
            name: webhook["name"].text().into(),
            criteria: Criteria::of_webhook(webhook),
            conditions: Conditions::new(&webhook["matchConditions"]),
            endpoint: Endpoint::new(cluster, &webhook["clientConfig"]),
            review_version: endpoint::review_version(&webhook["admissionReviewVersions"]),
            timeout: Duration::from_secs(webhook["timeoutSeconds"].int().unsigned_abs()),
            ignores_failure: webhook["failurePolicy"] == "Ignore",
            is_reinvoked: webhook["reinvocationPolicy"] == "IfNeeded",
        };
        configuration["webhooks"].items().iter().map(compile).collect()
    }

    /// What the webhook is to be shown, if it is to be called.
    async fn view<'a>(&self, attributes: &'a Attributes<'a>, object: &'a Value) -> Result<Option<View<'a>>> {
        // A broken webhook must not prevent its own repair.
        if attributes.served.api.gvk.group == GROUP {
            return Ok(None);
        }
        let Some(version) = self.criteria.select(attributes, object)? else { return Ok(None) };
        let view = View::new(attributes, object, version).await?;
        match self.conditions.hold(&view, &Value::Null) {
            Ok(holds) => Ok(holds.then_some(view)),
            Err(_) if self.ignores_failure => Ok(None),
            Err(why) => Err(attributes.forbidden(object, why)),
        }
    }

    /// The webhook's consent, with the patch that it asks for or null. `position` is its place in audit annotations.
    async fn consult(&self, view: &View<'_>, phase: Phase, position: Position) -> Result<Value> {
        let (Self { name, .. }, caller) = (self, view.attributes.caller);
        let began = Instant::now();
        let answer = review::ask(self, view, phase).await;
        let rejected = answer.as_ref().map_or(!self.ignores_failure, |answer| !answer.response["allowed"].is_true());
        let kind = if phase == Phase::Mutating { "admit" } else { "validating" };
        let Attributes { cluster, operation, .. } = view.attributes;
        cluster.metrics.webhook(name, kind, operation.name(), rejected).observe(began.elapsed());
        let answer = match answer {
            Ok(answer) => answer,
            Err(why) if self.ignores_failure => {
                tracing::warn!(webhook = ?name, error = ?why, "cannot call an admission webhook, whose failures are ignored");
                let phase = if phase == Phase::Mutating { "mutation" } else { "validating" };
                caller.annotate(&position.key(&format!("failed-open.{phase}")), name);
                return Ok(Value::Null);
            }
            Err(why) => return Err(Status::internal(format!("failed calling webhook {name:?}: {why}"))),
        };
        for (key, value) in answer.response["auditAnnotations"].members() {
            caller.annotate(&format!("{name}/{key}"), value.text());
        }
        caller.warn(
            answer.response["warnings"].items().iter().map(|it| it.text().to_owned()).filter(|it| !it.is_empty()),
        );
        if answer.response["allowed"].is_true() {
            Ok(answer.patch)
        } else {
            Err(self.denial(&answer.response["status"]))
        }
    }

    fn denial(&self, given: &Value) -> Status {
        let denied = format!("admission webhook {:?} denied the request", self.name);
        let message = match ["message", "reason"].map(|field| given[field].text()).into_iter().find(|it| !it.is_empty())
        {
            Some(why) => format!("{denied}: {why}"),
            None => format!("{denied} without explanation"),
        };
        let status = Status::from_value(given);
        Status { code: if (400..1000).contains(&status.code) { status.code } else { 400 }, message, ..status }
    }
}

/// Which call of a request's this is.
#[derive(Clone, Copy)]
struct Position {
    round: usize,
    index: usize,
}

impl Position {
    fn key(self, topic: &str) -> String {
        format!("{topic}.webhook.admission.k8s.io/round_{}_index_{}", self.round, self.index)
    }
}
