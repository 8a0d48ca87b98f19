//! The resources that answer a question and store nothing.

mod question;

use skeg_core::time::{self, Timestamp};
use skeg_core::{Status, Str, User, Value, map};

use super::{Call, no_such_resource};
use crate::access::{self, Decision, user_info};
use crate::accounts::Rejection;
use crate::read::{Presenter, Subject};
use crate::reply::Reply;
use crate::{Result, filters};

pub(super) async fn answer(call: &Call<'_>) -> Result<Reply> {
    let Call { served, user, .. } = call;
    let presenter = Presenter::new(call.request, served, Subject::Object)?;
    let (mut review, options) = call.transient_body(served.api_version(), &served.api.gvk.kind)?;
    call.admit(&mut review, options.dry_run).await?;
    let status = match served.api.gvk.kind.as_str() {
        "SelfSubjectReview" => {
            review.set("metadata.creationTimestamp", time::format(Timestamp::now()));
            map! {"userInfo": user_info(user)}
        }
        "TokenReview" => review_token(call, &review["spec"])?,
        "SelfSubjectAccessReview" => review_access(call, &review, Some(user))?,
        "SubjectAccessReview" | "LocalSubjectAccessReview" => review_access(call, &review, None)?,
        "SelfSubjectRulesReview" => review_rules(call, review.at("spec.namespace").text())?,
        _ => return Err(no_such_resource()),
    };
    review.set("status", status);
    skeg_schema::conform(&mut review, &served.schema).map_err(Status::internal)?;
    Ok(presenter.reply_with(&review, &served.schema)?.with_code(201))
}

fn texts<T: for<'a> From<&'a str>>(list: &Value) -> Vec<T> {
    list.items().iter().map(|item| item.text().into()).collect()
}

fn review_token(call: &Call<'_>, spec: &Value) -> Result<Value> {
    let token = spec["token"].as_str();
    let token = token.ok_or_else(|| Status::bad_request("token is required for TokenReview in authentication"))?;
    let wanted = texts(&spec["audiences"]);
    let audiences = if wanted.is_empty() { call.cluster.issuer.audiences() } else { &wanted };
    Ok(match filters::bearer(call.cluster, token, audiences) {
        Ok((user, audiences)) => map! {"audiences": audiences, "authenticated": true, "user": user_info(&user)},
        Err(Rejection::Unknown) => map! {"error": "invalid bearer token"},
        Err(Rejection::Invalid(why)) => map! {"error": format!("[invalid bearer token, {why}]")},
    })
}

/// The review is about the `caller`, or else about whom it names.
fn review_access(call: &Call<'_>, review: &Value, caller: Option<&User>) -> Result<Value> {
    let (spec, errors) = (&review["spec"], question::errors(review, caller.is_none()));
    if !errors.is_empty() {
        return Err(Status::invalid(&call.served.api.gvk.group, "", "", &errors));
    }
    let named = User { name: spec["user"].text().into(), groups: texts::<Str>(&spec["groups"]), ..User::default() };
    let Decision { allowed, reason } = access::decide(call.cluster, caller.unwrap_or(&named), &question::action(spec));
    Ok(map! {"allowed": allowed, "reason": reason})
}

fn review_rules(call: &Call<'_>, namespace: &str) -> Result<Value> {
    if namespace.is_empty() {
        return Err(Status::bad_request("no namespace on request"));
    }
    let (rules, missing) = access::rules(call.cluster, call.user, namespace);
    let (on_resources, on_paths): (Vec<_>, Vec<_>) =
        rules.into_iter().partition(|rule| rule["nonResourceURLs"].is_zero());
    Ok(map! {"evaluationError": missing, "nonResourceRules": on_paths, "resourceRules": on_resources})
}
