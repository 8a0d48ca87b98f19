//! Admission as typed functions.

use std::fmt::Display;
use std::sync::Arc;

use futures_util::FutureExt;
use k8s_openapi::api::authentication::v1::UserInfo;
use skeg_client::{Client, Kind, rebase};
use skeg_core::{Status, Str, User, Value};
use skeg_runtime::{Admission, Operation};
use skeg_server::{Hook, Review, Stage, Verdict};

use crate::kind::tree;
use crate::{Builder, service};

impl Builder {
    /// Replaces each `K` that is created or updated by what `edit` returns. Fields that `K` lacks stay as they are.
    ///
    /// `K` may be any kind that is served, and sees writes in every version. An error makes the answer a 403.
    pub fn mutate<K: Kind, F, E: Display>(
        self,
        edit: impl Fn(Admission<K>, Client) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<K, E>> + Send + 'static,
    {
        self.hook(Stage::Mutate, move |admission, client| edit(admission, client).map(|edited| edited.map(Some)))
    }

    /// Decides whether a `K` may be created or updated, once all else has accepted it. An error makes the answer a 403.
    pub fn admit<K: Kind, F, E: Display>(
        self,
        check: impl Fn(Admission<K>, Client) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), E>> + Send + 'static,
    {
        self.hook(Stage::Validate, move |admission, client| {
            check(admission, client).map(|verdict| verdict.map(|()| None))
        })
    }

    /// Like [`admit`](Self::admit), for each `K` that is deleted, be it by the garbage collector.
    pub fn admit_deletion<K: Kind, F, E: Display>(
        self,
        check: impl Fn(Admission<K>, Client) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), E>> + Send + 'static,
    {
        self.hook(Stage::Delete, move |admission, client| {
            check(admission, client).map(|verdict| verdict.map(|()| None))
        })
    }

    fn hook<K: Kind, F, E: Display>(
        self,
        stage: Stage,
        judge: impl Fn(Admission<K>, Client) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Option<K>, E>> + Send + 'static,
    {
        let judge = Arc::new(judge);
        let judge = move |review: Review| {
            let judge = judge.clone();
            async move {
                let mut warnings = Vec::new();
                Verdict { outcome: consult(&*judge, review, &mut warnings).await, warnings }
            }
            .boxed()
        };
        let (api_version, plural) = (K::api_version(&()).into(), K::plural(&()).into());
        self.configure(|config| {
            config.extensions.hooks.push(Hook { api_version, plural, stage, judge: Arc::new(judge) })
        })
    }
}

async fn consult<K: Kind, E: Display, F: Future<Output = Result<Option<K>, E>>>(
    judge: &impl Fn(Admission<K>, Client) -> F,
    review: Review,
    warnings: &mut Vec<String>,
) -> Result<Option<Value>, Status> {
    let (admission, Review { object, server, .. }) = (admission::<K>(&review)?, review);
    let name = admission.object.meta().name.clone().unwrap_or_default();
    let (before, given) = (tree(&admission.object).map_err(Status::internal)?, admission.warnings());
    let outcome = judge(admission, service::client(server)).await;
    *warnings = given();
    // The alternate form has an `anyhow::Error`'s causes.
    let edited =
        outcome.map_err(|why| Status::forbidden(&K::group(&()), &K::plural(&()), &name, format!("{why:#}")))?;
    edited.map(|edited| Ok(rebase(&object, &before, tree(&edited).map_err(Status::internal)?))).transpose()
}

fn admission<K: Kind>(Review { object, old, user, dry_run, .. }: &Review) -> Result<Admission<K>, Status> {
    let decode = |object: &Value| {
        let decoded = skeg_client::Encoding::Json.decode(object.to_string().as_bytes());
        decoded.map_err(|error| Status::bad_request(error.to_string()))
    };
    let mut admission = match (object.is_null(), old.is_null()) {
        (true, _) => Admission::new(Operation::Delete, decode(old)?, None),
        (false, true) => Admission::new(Operation::Create, decode(object)?, None),
        (false, false) => Admission::new(Operation::Update, decode(object)?, Some(decode(old)?)),
    };
    (admission.user, admission.dry_run) = (user_info(user), *dry_run);
    Ok(admission)
}

fn user_info(User { name, uid, groups, extra }: &User) -> UserInfo {
    let strings = |list: &Vec<Str>| list.iter().map(Str::to_string).collect();
    UserInfo {
        username: Some(name.to_string()),
        uid: (!uid.is_empty()).then(|| uid.to_string()),
        groups: Some(strings(groups)),
        extra: (!extra.is_empty()).then(|| extra.iter().map(|(key, list)| (key.to_string(), strings(list))).collect()),
    }
}
