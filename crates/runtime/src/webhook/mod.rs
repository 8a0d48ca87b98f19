//! Admission and conversion webhooks as typed functions.

mod admission;
mod configuration;
mod conversion;
mod patch;
mod server;

use std::fmt::Display;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use skeg_client::{Kind, ResourceType};
use skeg_core::Value;
use skeg_scheme::Scheme;
pub use skeg_transport::ServingCertificate;

pub use self::admission::{Admission, Operation};
pub use self::server::WebhookServer;

/// Turns the body of a review into that of the answer, or says why it is no review.
type Reviewer = Arc<dyn Fn(Bytes) -> BoxFuture<'static, Result<Value, String>> + Send + Sync>;

/// Webhooks by path. A later one takes the place of an earlier one at the same path.
///
/// ```
/// use k8s_openapi::api::core::v1::ConfigMap;
/// use skeg_runtime::{Admission, Webhooks};
///
/// let webhooks = Webhooks::new().validate("/validate", async |request: Admission<ConfigMap>| {
///     if request.object.binary_data.is_some() { Err("binaryData is not allowed") } else { Ok(()) }
/// });
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Webhooks {
    hooks: Vec<Hook>,
}

#[derive(Clone)]
struct Hook {
    path: String,
    purpose: Purpose,
    reviewer: Reviewer,
}

#[derive(Clone)]
enum Purpose {
    Validating(ResourceType, &'static [&'static str]),
    Mutating(ResourceType),
    Conversion(Scheme),
}

const WRITES: &[&str] = &["CREATE", "UPDATE"];

impl Webhooks {
    /// No webhooks yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks each `K` that is created or updated. An error denies the request, and the user sees its text.
    pub fn validate<K: Kind, F, E: Display>(
        self,
        path: &str,
        check: impl Fn(Admission<K>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), E>> + Send + 'static,
    {
        self.add(path, Purpose::Validating(ResourceType::of::<K>(), WRITES), admission::validator(check))
    }

    /// Like [`validate`](Self::validate), for each `K` that is to be deleted.
    pub fn validate_deletion<K: Kind, F, E: Display>(
        self,
        path: &str,
        check: impl Fn(Admission<K>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), E>> + Send + 'static,
    {
        self.add(path, Purpose::Validating(ResourceType::of::<K>(), &["DELETE"]), admission::validator(check))
    }

    /// Replaces each `K` that is created or updated by what `edit` returns. Fields that `K` lacks stay as they are.
    pub fn mutate<K: Kind, F, E: Display>(
        self,
        path: &str,
        edit: impl Fn(Admission<K>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<K, E>> + Send + 'static,
    {
        self.add(path, Purpose::Mutating(ResourceType::of::<K>()), admission::mutator(edit))
    }

    /// Converts between the versions of every custom kind in `scheme`.
    pub fn convert(self, path: &str, scheme: Scheme) -> Self {
        let purpose = Purpose::Conversion(scheme.clone());
        let reviewer = move |body: Bytes| {
            let scheme = scheme.clone();
            async move { conversion::review(&scheme, &body) }.boxed()
        };
        self.add(path, purpose, Arc::new(reviewer))
    }

    /// The path and the scheme of each conversion webhook.
    pub fn conversions(&self) -> impl Iterator<Item = (&str, &Scheme)> {
        self.hooks.iter().filter_map(|hook| match &hook.purpose {
            Purpose::Conversion(scheme) => Some((hook.path.as_str(), scheme)),
            _ => None,
        })
    }

    fn add(mut self, path: &str, purpose: Purpose, reviewer: Reviewer) -> Self {
        let path = format!("/{}", path.trim_start_matches('/'));
        self.hooks.retain(|hook| hook.path != path);
        self.hooks.push(Hook { path, purpose, reviewer });
        self
    }
}
