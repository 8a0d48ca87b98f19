//! One AdmissionReview, there and back.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use skeg_codec::Format;
use skeg_core::{Value, map};

use super::{Phase, Webhook};
use crate::admission::view::View;

const KIND: &str = "AdmissionReview";

/// It borrows the objects, which are most of it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Review<'a> {
    api_version: String,
    kind: &'static str,
    request: Question<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Question<'a> {
    uid: String,
    #[serde(flatten)]
    description: &'a Value,
    object: &'a Value,
    old_object: &'a Value,
}

pub(super) struct Answer {
    pub(super) response: Value,
    /// The operations of a JSON Patch, or null.
    pub(super) patch: Value,
}

/// An error is a failure of the webhook, not its verdict.
pub(super) async fn ask(webhook: &Webhook, view: &View<'_>, phase: Phase) -> Result<Answer, String> {
    let uid = uuid::Uuid::new_v4().to_string();
    let request = Question { uid, description: &view.request, object: &view.object, old_object: &view.old };
    let review = Review { api_version: format!("admission.k8s.io/{}", webhook.review_version), kind: KIND, request };

    let reply = webhook.endpoint.call(&review, webhook.timeout).await;
    let mut reply = reply.map_err(|why| format!("failed to call webhook: {why}"))?;
    let checked = check_form(&reply["response"])
        .and_then(|()| if webhook.review_version == "v1" { check_v1(&review, &reply, phase) } else { Ok(()) });
    checked.map_err(|why| format!("received invalid webhook response: {why}"))?;
    let response = reply.remove("response").unwrap_or_default();
    let has_patch = phase == Phase::Mutating && response["allowed"].is_true() && !response["patch"].is_zero();
    Ok(Answer { patch: if has_patch { decode_patch(response["patch"].text())? } else { Value::Null }, response })
}

fn check_form(response: &Value) -> Result<(), String> {
    if response.as_map().is_none() {
        return Err("webhook response was absent".into());
    }
    let expected = [
        ("allowed", Value::Bool(true)),
        ("auditAnnotations", map! {}),
        ("patch", "".into()),
        ("status", map! {}),
        ("warnings", Value::List(Vec::new())),
    ];
    for (field, like) in expected {
        let (given, wanted) = (response[field].type_name(), like.type_name());
        if !response[field].is_null() && given != wanted {
            return Err(format!("response.{field} must be of type {wanted}, not {given}"));
        }
    }
    Ok(())
}

/// The demands that v1 added to v1beta1.
fn check_v1(review: &Review<'_>, reply: &Value, phase: Phase) -> Result<(), String> {
    let (response, uid) = (&reply["response"], &*review.request.uid);
    if response["uid"] != uid {
        return Err(format!("expected response.uid={uid:?}, got {:?}", response["uid"].text()));
    }
    let (expected, api_version, kind) = (&*review.api_version, reply.api_version(), reply.kind());
    if api_version != expected || kind != KIND {
        return Err(format!("expected webhook response of {expected}, Kind={KIND}, got {api_version}, Kind={kind}"));
    }
    let problem = match (phase, !response["patch"].is_zero(), response["patchType"].as_str()) {
        (_, false, None) | (Phase::Mutating, true, Some("JSONPatch")) => return Ok(()),
        (Phase::Validating, true, _) => "validating webhook may not return response.patch",
        (Phase::Validating, false, Some(_)) => "validating webhook may not return response.patchType",
        (Phase::Mutating, true, None) => "webhook returned response.patch but not response.patchType",
        (Phase::Mutating, false, Some(_)) => "webhook returned response.patchType but not response.patch",
        (Phase::Mutating, true, Some(other)) => return Err(format!("unsupported patch type {other:?}")),
    };
    Err(problem.into())
}

fn decode_patch(encoded: &str) -> Result<Value, String> {
    let undecodable = |why: &dyn std::fmt::Display| format!("received undecodable patch in webhook response: {why}");
    let json = BASE64_STANDARD.decode(encoded).map_err(|error| undecodable(&error))?;
    let patch =
        skeg_codec::decode_request(&json, Format::Json, &skeg_schema::ANY).map_err(|error| undecodable(&error))?.value;
    let is_patch = patch.as_list().is_some_and(|operations| operations.iter().all(|it| it.as_map().is_some()));
    if is_patch || patch.is_null() { Ok(patch) } else { Err(undecodable(&"it is not a list of operations")) }
}
