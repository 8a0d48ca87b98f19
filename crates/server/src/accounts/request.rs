//! `serviceaccounts/token`: a TokenRequest is answered with a token.

use skeg_core::field::FieldError;
use skeg_core::time::{self, SignedDuration, Timestamp};
use skeg_core::{GroupVersionKind, Status, Value, map};

use super::claims::{Claims, NODES, Objects, Reference, SECRETS};
use crate::Result;
use crate::access::account_user;
use crate::cluster::Cluster;
use crate::read::{Presenter, Subject};
use crate::registry::{Known, PODS, SERVICE_ACCOUNTS};
use crate::reply::Reply;
use crate::routes::Call;

const GROUP: &str = "authentication.k8s.io";
const API_VERSION: &str = "authentication.k8s.io/v1";
const KIND: &str = "TokenRequest";
const DEFAULT_SECONDS: i64 = 3600;
const MIN_SECONDS: i64 = 600;
const MAX_SECONDS: i64 = 1 << 32;

pub(crate) async fn request_token(call: &Call<'_>) -> Result<Reply> {
    let Call { cluster, target, .. } = call;
    let presenter = Presenter::new(call.request, call.served, Subject::Object)?;
    let (mut request, options) = call.transient_body(API_VERSION, KIND)?;
    let account = fetch(cluster, SERVICE_ACCOUNTS, target.namespace, target.name)?;
    request.set_default("spec.expirationSeconds", DEFAULT_SECONDS);
    call.admit(&mut request, options.dry_run).await?;
    if request.at("spec.audiences").is_zero() {
        request.set("spec.audiences", cluster.issuer.audiences().to_vec());
    }
    validate(&request, &account)?;

    let now = Timestamp::now();
    let expiry = now + SignedDuration::from_secs(request.at("spec.expirationSeconds").int());
    let id = uuid::Uuid::new_v4();
    let token = cluster.issuer.sign(&Claims {
        aud: request.at("spec.audiences").clone(),
        exp: Some(expiry.as_second()),
        iat: now.as_second(),
        iss: cluster.issuer.name().into(),
        jti: id.to_string(),
        objects: objects(cluster, &account, request.at("spec.boundObjectRef"))?,
        nbf: now.as_second(),
        sub: account_user(target.namespace, target.name).name,
    })?;
    call.request.annotations.add("authentication.kubernetes.io/issued-credential-id", &format!("JTI={id}"));
    let identity = [("name", target.name), ("uid", account.uid()), ("creationTimestamp", &time::format(now))];
    request.make_at("metadata").make_map().extend(identity);
    request.set("status", map! {"expirationTimestamp": time::format(expiry), "token": token});
    let schema =
        skeg_schema::builtin::kind(API_VERSION, KIND).ok_or_else(|| Status::internal("no TokenRequest type"))?;
    Ok(presenter.reply_with(&request, &schema)?.with_code(201))
}

fn validate(request: &Value, account: &Value) -> Result<()> {
    if !request.name().is_empty() && request.name() != account.name() {
        let error =
            FieldError::invalid("metadata.name", request.name(), "must match the service account name if specified");
        return Err(Status::invalid(GROUP, KIND, account.name(), &[error]));
    }
    if !request.uid().is_empty() && request.uid() != account.uid() {
        let (given, actual) = (request.uid(), account.uid());
        let why =
            format!("the UID in the token request ({given}) does not match the UID of the service account ({actual})");
        return Err(Status::conflict(GROUP, KIND, account.name(), why));
    }
    let seconds = request.at("spec.expirationSeconds").int();
    let why = match seconds {
        ..MIN_SECONDS => "may not specify a duration less than 10 minutes",
        MIN_SECONDS..=MAX_SECONDS => return Ok(()),
        _ => "may not specify a duration larger than 2^32 seconds",
    };
    Err(Status::invalid(GROUP, KIND, "", &[FieldError::invalid("spec.expirationSeconds", seconds, why)]))
}

/// What a token of `account` names, if it is `bound` to an object or to nothing.
fn objects(cluster: &Cluster, account: &Value, bound: &Value) -> Result<Objects> {
    let namespace = account.namespace();
    let mut objects = Objects { namespace: namespace.into(), serviceaccount: reference(account), ..Objects::default() };
    let (kind, claim) = match (bound.api_version(), bound.kind()) {
        _ if bound.is_null() => return Ok(objects),
        ("v1" | "", "Node") => (NODES, &mut objects.node),
        ("v1" | "", "Pod") => (PODS, &mut objects.pod),
        ("v1" | "", "Secret") => (SECRETS, &mut objects.secret),
        (api_version, kind) => {
            let GroupVersionKind { group, version, kind } = GroupVersionKind::new(api_version, kind);
            return Err(Status::bad_request(format!(
                "cannot bind token to object of type {group}/{version}, Kind={kind}"
            )));
        }
    };
    let object = fetch(cluster, kind, namespace, bound["name"].text())?;
    *claim = Some(reference(&object));
    if objects.pod.is_some() {
        if object.at("spec.serviceAccountName") != account.name() {
            return Err(Status::bad_request(format!(
                "cannot bind token for serviceaccount {:?} to pod running with different serviceaccount name.",
                account.name()
            )));
        }
        objects.node = object.at("spec.nodeName").as_str().map(|name| {
            let uid = fetch(cluster, NODES, "", name).unwrap_or_default().uid().into();
            Reference { name: name.into(), uid }
        });
    }
    if let Some(uid) = bound["uid"].as_str().filter(|uid| *uid != object.uid()) {
        let why = format!(
            "the UID in the bound object reference ({uid}) does not match the UID in record. The object might have \
             been deleted and then recreated"
        );
        return Err(Status::conflict("", bound.kind(), object.name(), why));
    }
    Ok(objects)
}

fn fetch(cluster: &Cluster, kind: Known, namespace: &str, name: &str) -> Result<Value> {
    let served = cluster.registry.known(kind);
    let key = served.collection.key(if served.api.namespaced { namespace } else { "" }, name);
    served.unpack(&cluster.store.get(&key).ok_or_else(|| served.not_found(name))?.into())
}

fn reference(object: &Value) -> Reference {
    Reference { name: object.name().into(), uid: object.uid().into() }
}
