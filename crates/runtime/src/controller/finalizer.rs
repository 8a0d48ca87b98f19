//! Holding an object back from deletion until a function has run.

use std::sync::Arc;

use futures_util::FutureExt;
use serde_json::json;
use skeg_client::{Kind, Patch, ResourceExt, Result};
use tower::BoxError;

use super::builder::Function;
use super::{Action, Context};

pub(super) struct Finalizer<K, S> {
    pub(super) name: String,
    pub(super) release: Function<K, S>,
}

impl<K: Kind> Finalizer<K, ()> {
    pub(super) fn ignoring_state<S>(self) -> Finalizer<K, S> {
        let Self { name, release } = self;
        let release =
            move |Context { controller, object, .. }| release(Context { controller, object, state: Arc::default() });
        Finalizer { name, release: Box::new(release) }
    }
}

impl<K: Kind, S: Send + Sync + 'static> Finalizer<K, S> {
    /// `inner` for an object that has the finalizer, and the steps before and after.
    pub(super) fn around(self, inner: Function<K, S>) -> Function<K, S> {
        let this = Arc::new((self, inner));
        Box::new(move |cx| {
            let place = cx.object.finalizers().iter().position(|name| *name == this.0.name);
            let this = this.clone();
            match (place, cx.object.meta().deletion_timestamp.is_some()) {
                (Some(_), false) => this.1(cx),
                (None, false) => async move { this.0.add(cx, &this.1).await }.boxed(),
                (Some(place), true) => async move { this.0.remove(cx, place).await }.boxed(),
                (None, true) => async { Ok(Action::done()) }.boxed(),
            }
        })
    }

    async fn add(&self, cx: Context<K, S>, reconcile: &Function<K, S>) -> Result<Action, BoxError> {
        let (path, old) = ("/metadata/finalizers", &cx.object.meta().finalizers);
        let new = Vec::from_iter(old.iter().flatten().chain([&self.name]));
        let test = json!({"op": "test", "path": path, "value": old});
        match patch(&cx, [test, json!({"op": "add", "path": path, "value": new})]).await? {
            Some(object) => reconcile(Context { object: Arc::new(object), ..cx }).await,
            None => Ok(Action::done()),
        }
    }

    async fn remove(&self, cx: Context<K, S>, place: usize) -> Result<Action, BoxError> {
        let action = (self.release)(cx.clone()).await?;
        if action == Action::done() {
            let path = format!("/metadata/finalizers/{place}");
            let test = json!({"op": "test", "path": path, "value": self.name});
            patch(&cx, [test, json!({"op": "remove", "path": path})]).await?;
        }
        Ok(action)
    }
}

/// Tests, unlike a resource version, fail only if what matters has changed. Gives `None` if the object is gone.
async fn patch<K: Kind, S>(cx: &Context<K, S>, [test, change]: [serde_json::Value; 2]) -> Result<Option<K>> {
    let is_same = json!({"op": "test", "path": "/metadata/uid", "value": cx.object.meta().uid});
    match cx.api::<K>().patch(&cx.object.name_any(), Patch::Json([is_same, test, change])).await {
        Err(error) if error.is_not_found() => Ok(None),
        patched => patched.map(Some),
    }
}
