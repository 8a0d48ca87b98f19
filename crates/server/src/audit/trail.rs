//! The events of one request.

use std::net::IpAddr;

use http::{HeaderName, header};
use skeg_codec::{DecodeError, Decoded, Format, protobuf};
use skeg_core::time::{self, Timestamp};
use skeg_core::{Status, User, Value, map};
use skeg_schema::{ANY, Schema};
use skeg_transport::Peer;

use super::Audit;
use super::policy::{Level, Stage};
use crate::Result;
use crate::access::{Action, user_info};
use crate::reply::Reply;
use crate::request::{Annotations, Request, Route};

const AUDIT_ID: HeaderName = HeaderName::from_static("audit-id");
/// The most that is logged of a header that the client chooses.
const MAX_HEADER: usize = 1024;

/// What is known of a request so far. Dropping this logs the last stage, so a request whose client hangs up has one.
pub(crate) struct Trail {
    audit: Audit,
    event: Value,
    annotations: Annotations,
    level: Level,
    omitted: Vec<Stage>,
    omits_managed_fields: bool,
    holds_credentials: bool,
    has_body: bool,
    last_stage: Stage,
}

impl Trail {
    /// Nothing comes back if the policy leaves the request out. There is no `caller` if authentication failed.
    pub(crate) fn begin(
        audit: &Audit,
        request: &mut Request,
        peer: &Peer,
        route: &Route<'_>,
        action: &Action<'_>,
        caller: Option<&User>,
    ) -> Option<Self> {
        let nobody = User::default();
        let user = caller.unwrap_or(&nobody);
        let rule = audit.policy.rule(user, action)?;
        let holds_credentials = holds_credentials(action);
        let level = if holds_credentials { Level::Metadata } else { rule.level };
        let header = |name| request.header(name).map(|text| &text[..text.floor_char_boundary(MAX_HEADER)]);
        let event = without_zeros(map! {
            "apiVersion": "audit.k8s.io/v1",
            "auditID": header(AUDIT_ID).filter(|id| !id.is_empty()).map_or_else(|| uuid::Uuid::new_v4().to_string(), Into::into),
            "kind": "Event",
            "level": format!("{level:?}"),
            "objectRef": object_reference(route, action),
            "requestReceivedTimestamp": time::format_micro(Timestamp::now()),
            "requestURI": request.head.uri.path_and_query().map(|target| target.as_str()),
            "sourceIPs": source_addresses(request, peer),
            "userAgent": header(header::USER_AGENT),
            "verb": action.verb(),
        });
        request.annotations = Annotations::kept();
        let mut trail = Self {
            audit: audit.clone(),
            event,
            annotations: request.annotations.clone(),
            level,
            omitted: rule.omit_stages.clone(),
            omits_managed_fields: rule.omit_managed_fields == Some(true),
            holds_credentials,
            has_body: false,
            last_stage: Stage::ResponseComplete,
        };
        trail.event.set("user", user_info(user));
        match caller {
            Some(_) => trail.log(Stage::RequestReceived),
            None => trail.last_stage = Stage::ResponseStarted,
        }
        Some(trail)
    }

    pub(crate) fn note_impersonation(&mut self, user: &User) {
        self.event.set("impersonatedUser", user_info(user));
    }

    pub(crate) fn note_body(&mut self, request: &Request) {
        self.has_body = !request.body.is_empty();
        let Some(object) = self.decode(&request.body, skeg_codec::decode_request) else { return };
        if matches!(self.event["verb"].text(), "create" | "update") {
            for field in
                ["name", "uid", "resourceVersion"].into_iter().filter(|field| !object.metadata()[field].is_zero())
            {
                self.event.make_at("objectRef").set_default(field, object.metadata()[field].text());
            }
        }
        if self.level >= Level::Request {
            self.event.set("requestObject", object);
        }
    }

    /// Notes the answer. The trail ends now, or for a watch when that does.
    pub(crate) async fn conclude(mut self, answer: Result<Reply>, request: &Request) -> Reply {
        let mut status = answer.as_ref().err().map(Status::to_value);
        let mut reply = answer.unwrap_or_else(|status| Reply::failure(&status, request));
        // A delete may be answered with a Status that names what is gone.
        if self.level == Level::RequestResponse || self.event["verb"] == "delete" {
            let body = reply.gather().await.unwrap_or_else(|failure| {
                reply = Reply::failure(&failure, request);
                Default::default()
            });
            let object = self.decode(&body, skeg_codec::decode);
            status = status.or_else(|| object.as_ref().filter(|object| is_status(object)).cloned());
            self.event.set("responseObject", object.filter(|_| self.level == Level::RequestResponse));
        }
        self.note_status(status.unwrap_or_default(), reply.code());
        let reply = reply.with_header(AUDIT_ID, self.event["auditID"].text());
        if !reply.is_watch() {
            return reply;
        }
        self.log(Stage::ResponseStarted);
        reply.holding(self)
    }

    fn note_status(&mut self, mut status: Value, code: u16) {
        // A complaint about a body may quote it.
        let is_withheld = self.holds_credentials && self.has_body;
        status.make_map().retain(|key, _| match key.as_str() {
            "apiVersion" | "kind" => false,
            "details" | "message" => !is_withheld,
            _ => true,
        });
        status.set("code", code);
        status.set("metadata", map! {});
        self.event.set("responseStatus", status);
    }

    /// A body in any format. Only those of requests for resources are logged.
    fn decode(&self, body: &[u8], read: fn(&[u8], Format, &Schema) -> Result<Decoded, DecodeError>) -> Option<Value> {
        if body.is_empty() || self.event["objectRef"].is_null() {
            return None;
        }
        let format = Format::recognize(body);
        let schema = if format.is_text() { ANY.clone() } else { protobuf::declared_schema(body).ok()? };
        let mut object = read(body, format, &schema).ok()?.value;
        if self.omits_managed_fields {
            object.remove("metadata.managedFields");
            object.each_mut("items").for_each(|item| drop(item.remove("metadata.managedFields")));
        }
        Some(object).filter(|object| object.as_map().is_some() || object.as_list().is_some())
    }

    fn log(&mut self, stage: Stage) {
        if !self.omitted.contains(&stage) {
            let annotations = self.annotations.to_map();
            self.event.set("annotations", (!annotations.is_empty()).then_some(annotations));
            self.event.set("stage", format!("{stage:?}"));
            self.event.set("stageTimestamp", time::format_micro(Timestamp::now()));
            self.audit.record(&self.event);
        }
    }
}

impl Drop for Trail {
    fn drop(&mut self) {
        let (stage, code, message) = match std::thread::panicking() {
            true => (Stage::Panic, 500, "the server panicked"),
            false => (self.last_stage, 499, "the client hung up before the answer"),
        };
        let unanswered = map! {"code": code, "message": message, "metadata": map! {}, "status": "Failure"};
        self.event.set_default("responseStatus", unanswered);
        self.log(stage);
    }
}

fn is_status(object: &Value) -> bool {
    object.api_version() == "v1" && object.kind() == "Status"
}

/// No policy gets the bodies of these into the log.
fn holds_credentials(action: &Action<'_>) -> bool {
    let action = match action {
        Action::Resource(action) => action,
        Action::Path { path, .. } => return path.trim_matches('/') == "snapshot",
    };
    matches!(
        (action.group, action.resource, action.subresource),
        ("", "secrets", _) | ("", "serviceaccounts", "token") | ("authentication.k8s.io", "tokenreviews", _)
    )
}

fn object_reference(route: &Route<'_>, action: &Action<'_>) -> Option<Value> {
    let (Route::Resource(target), Action::Resource(action)) = (route, action) else { return None };
    Some(without_zeros(map! {
        "apiGroup": action.group,
        "apiVersion": target.version,
        "name": action.name,
        "namespace": action.namespace,
        "resource": action.resource,
        "subresource": action.subresource,
    }))
}

/// What proxies claim, and last the address that really connected.
fn source_addresses(request: &Request, peer: &Peer) -> Value {
    let claimed = |name| {
        let list = request.header(HeaderName::from_static(name)).unwrap_or_default();
        list.split(',').filter_map(|address| address.trim().parse::<IpAddr>().ok())
    };
    let mut addresses = Vec::from_iter(claimed("x-forwarded-for"));
    addresses.extend(claimed("x-real-ip").next().filter(|address| !addresses.contains(address)));
    addresses.extend(Some(peer.address.ip().to_canonical()).filter(|address| addresses.last() != Some(address)));
    addresses.iter().map(ToString::to_string).collect()
}

fn without_zeros(mut members: Value) -> Value {
    members.make_map().retain(|_, value| !value.is_zero());
    members
}
