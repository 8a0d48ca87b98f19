//! One use of a verb, and the options that several verbs share.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;

use super::verb::{Changes, Get, Selects, Write, Writes};
use crate::{Request, Result};

/// A call of the [verb](super::verb) `V` on objects of type `K`. Its methods are options, and it runs when awaited.
#[must_use = "a call does nothing until it is awaited"]
pub struct Call<K, V> {
    pub(super) request: Request,
    pub(super) verb: V,
    objects: PhantomData<fn() -> K>,
}

impl<K, V> Call<K, V> {
    pub(super) fn new(request: Request, verb: V) -> Self {
        Self { request, verb, objects: PhantomData }
    }

    pub(super) fn map(self, change: impl FnOnce(Request) -> Request) -> Self {
        Self { request: change(self.request), ..self }
    }

    pub(super) fn set(self, key: &str, value: &str) -> Self {
        self.map(|request| request.set(key, value))
    }

    /// Limits each request of the call, with its retries. A watch ends without error at that time.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.map(|request| request.timeout(timeout))
    }
}

impl<K> Call<K, Get> {
    /// Accepts a copy from the server's cache that is at least as new as `version`; `"0"` accepts any.
    pub fn not_older_than(self, version: &str) -> Self {
        self.set("resourceVersion", version)
    }
}

impl<K, V: Changes> Call<K, V> {
    /// Has the server check and answer, but change nothing.
    pub fn dry_run(self) -> Self {
        self.set("dryRun", "All")
    }
}

impl<K, V: Writes> Call<K, V> {
    /// Records `manager` as the owner of the fields that are written.
    pub fn field_manager(self, manager: &str) -> Self {
        self.set("fieldManager", manager)
    }

    /// Makes a field that the server does not know an error, rather than a warning.
    pub fn strict(self) -> Self {
        self.set("fieldValidation", "Strict")
    }

    /// Writes through a subresource that takes the whole object, such as `resize` or `approval`.
    pub fn subresource(self, subresource: &str) -> Self {
        self.map(|request| request.subresource(subresource))
    }
}

impl<K, V: Selects> Call<K, V> {
    /// Only the objects whose labels match a selector such as `app=web,tier!=cache`, and any that was given before.
    pub fn labels(self, selector: impl fmt::Display) -> Self {
        self.map(|request| narrow(request, "labelSelector", &selector))
    }

    /// Only the objects whose fields match a selector such as `status.phase=Running`, and any that was given before.
    pub fn fields(self, selector: impl fmt::Display) -> Self {
        self.map(|request| narrow(request, "fieldSelector", &selector))
    }
}

fn narrow(request: Request, key: &str, selector: &dyn fmt::Display) -> Request {
    let selector = selector.to_string();
    match request.value_of(key).map(|earlier| format!("{earlier},{selector}")) {
        _ if selector.is_empty() => request,
        Some(both) => request.set(key, &both),
        None => request.param(key, &selector),
    }
}

impl<K: DeserializeOwned + 'static> IntoFuture for Call<K, Get> {
    type Output = Result<K>;
    type IntoFuture = BoxFuture<'static, Result<K>>;

    fn into_future(self) -> Self::IntoFuture {
        Call::new(self.request, Write).into_future()
    }
}

impl<K: DeserializeOwned + 'static> IntoFuture for Call<K, Write> {
    type Output = Result<K>;
    type IntoFuture = BoxFuture<'static, Result<K>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.request.object().await?.decode() })
    }
}

impl<K, V> fmt::Debug for Call<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Call").field(&self.request).finish()
    }
}
