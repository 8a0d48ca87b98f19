//! `AdmissionReview`, to and from typed functions.

use std::fmt::Display;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use futures_util::FutureExt;
use k8s_openapi::api::authentication::v1::UserInfo;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use skeg_client::{Encoding, Kind, rebase};
use skeg_core::{Reason, Status, Value, map};

use super::{Reviewer, patch};

/// What is being done to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    /// It is new.
    Create,
    /// It is replaced or patched.
    Update,
    /// It is to go.
    Delete,
}

/// A request that a webhook is asked about.
#[derive(Debug)]
#[non_exhaustive]
pub struct Admission<K> {
    /// What is being done.
    pub operation: Operation,
    /// The object as it is to be, or the one that is to be deleted.
    pub object: K,
    /// In an update, the object as it is now.
    pub old: Option<K>,
    /// Who asks.
    pub user: UserInfo,
    /// Whether nothing will be stored, in which case the webhook must have no side effects.
    pub dry_run: bool,
    warnings: Warnings,
}

type Warnings = Arc<Mutex<Vec<String>>>;

impl<K> Admission<K> {
    /// A request by nobody in particular, as for a unit test.
    pub fn new(operation: Operation, object: K, old: Option<K>) -> Self {
        Self { operation, object, old, user: UserInfo::default(), dry_run: false, warnings: Warnings::default() }
    }

    /// A function that gives the warnings so far, and outlives the request.
    pub fn warnings(&self) -> impl Fn() -> Vec<String> + use<K> {
        let warnings = self.warnings.clone();
        move || warnings.lock().clone()
    }

    /// Shows the user a warning, whether or not the request is allowed.
    pub fn warn(&self, warning: impl Into<String>) {
        self.warnings.lock().push(warning.into());
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review {
    api_version: String,
    request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    uid: String,
    operation: Operation,
    #[serde(default)]
    user_info: UserInfo,
    dry_run: Option<bool>,
    object: Option<Box<RawValue>>,
    old_object: Option<Box<RawValue>>,
    #[serde(skip)]
    warnings: Warnings,
}

/// The operations of a JSON patch, or why the request is denied.
type Verdict = Result<Vec<Value>, Status>;

pub(super) fn validator<K: Kind, F, E: Display>(check: impl Fn(Admission<K>) -> F + Send + Sync + 'static) -> Reviewer
where
    F: Future<Output = Result<(), E>> + Send + 'static,
{
    let check = Arc::new(check);
    reviewer(move |request| {
        let check = check.clone();
        async move { check(request.typed()?).await.map(|()| Vec::new()).map_err(denial) }
    })
}

pub(super) fn mutator<K: Kind, F, E: Display>(edit: impl Fn(Admission<K>) -> F + Send + Sync + 'static) -> Reviewer
where
    F: Future<Output = Result<K, E>> + Send + 'static,
{
    let edit = Arc::new(edit);
    reviewer(move |request| {
        let edit = edit.clone();
        async move {
            let admission = request.typed()?;
            let before = tree(&admission.object)?;
            let after = tree(&edit(admission).await.map_err(denial)?)?;
            let Some(sent) = request.object.as_deref().map(decode).transpose()? else { return Ok(Vec::new()) };
            Ok(patch::between(&sent, &rebase(&sent, &before, after)))
        }
    })
}

fn reviewer<F>(judge: impl Fn(Arc<Request>) -> F + Send + Sync + 'static) -> Reviewer
where
    F: Future<Output = Verdict> + Send + 'static,
{
    Arc::new(move |body: Bytes| {
        let asked = Encoding::Json.decode(&body).map_err(|error| error.to_string());
        let asked = asked.map(|Review { api_version, request }| (api_version, Arc::new(request)));
        let asked = asked.map(|(api_version, request)| (api_version, judge(request.clone()), request));
        async move {
            let (api_version, verdict, request) = asked?;
            Ok(map! {"apiVersion": api_version, "kind": "AdmissionReview", "response": request.answer(verdict.await)})
        }
        .boxed()
    })
}

impl Request {
    fn typed<K: Kind>(&self) -> Result<Admission<K>, Status> {
        let object = self.object.as_ref().or(self.old_object.as_ref());
        let old = self.old_object.as_deref().filter(|_| self.operation == Operation::Update);
        Ok(Admission {
            operation: self.operation,
            object: decode(object.ok_or_else(|| Status::bad_request("the review has no object"))?)?,
            old: old.map(decode).transpose()?,
            user: self.user_info.clone(),
            dry_run: self.dry_run == Some(true),
            warnings: self.warnings.clone(),
        })
    }

    fn answer(&self, verdict: Verdict) -> Value {
        let warnings = Value::from_iter(self.warnings.lock().iter().map(Value::from));
        let mut response = map! {"uid": &self.uid, "allowed": verdict.is_ok(), "warnings": warnings};
        match verdict {
            Ok(patch) if patch.is_empty() => {}
            Ok(patch) => {
                response.set("patchType", "JSONPatch");
                response.set("patch", BASE64_STANDARD.encode(Value::List(patch).to_string()));
            }
            Err(status) => response.set("status", status.to_value()),
        }
        response
    }
}

fn decode<T: serde::de::DeserializeOwned>(json: &RawValue) -> Result<T, Status> {
    Encoding::Json.decode(json.get().as_bytes()).map_err(|error| Status::bad_request(error.to_string()))
}

fn tree(object: &impl Kind) -> Result<Value, Status> {
    serde_json::to_value(object).map(Value::from).map_err(Status::internal)
}

/// The alternate form has an `anyhow::Error`'s causes.
fn denial(error: impl Display) -> Status {
    Status::new(Reason::Forbidden, format!("{error:#}"))
}
