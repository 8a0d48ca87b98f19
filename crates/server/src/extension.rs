//! What a program that embeds the server adds to it, as functions on trees.

use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use skeg_core::field::FieldError;
use skeg_core::{Status, Str, User, Value};

use crate::{Handler, Verb};

/// The kinds and the admission that a program brings.
#[derive(Clone, Default)]
pub struct Extensions {
    /// Served from the start.
    pub kinds: Vec<Arc<dyn OwnKind>>,
    /// Those of one stage run in this order.
    pub hooks: Vec<Hook>,
}

/// A custom kind with rules in code. Its CRD is written at each start, and no client may change or delete it.
pub trait OwnKind: Send + Sync {
    /// The CRD, which names no conversion webhook.
    fn definition(&self) -> &Value;

    /// Fills in what the schema's defaults have left out. The object may be invalid, and may come twice.
    fn default(&self, object: &mut Value);

    /// Checks an object that its schema accepts. `old` is in the same version.
    fn validate(&self, object: &Value, old: Option<&Value>) -> Vec<FieldError>;

    /// The object in another version.
    fn convert(&self, object: &Value, api_version: &str) -> Result<Value, Status>;

    /// The routes below each object, besides `status` and `scale`.
    fn subresources(&self) -> &[OwnSubresource];
}

/// A route below the objects of an [`OwnKind`], which answers with JSON.
#[derive(Clone)]
pub struct OwnSubresource {
    /// Its name in URLs and in Roles.
    pub name: Str,
    /// Get or create.
    pub verb: Verb,
    /// Answers a request that has been authorized.
    pub answer: Arc<dyn Fn(Invocation) -> BoxFuture<'static, Result<Value, Status>> + Send + Sync>,
}

/// A request for an [`OwnSubresource`].
pub struct Invocation {
    /// The object that it lies below, in the request's version.
    pub object: Value,
    /// As it was sent.
    pub body: Bytes,
    /// Who asks.
    pub user: User,
    /// For further requests.
    pub server: Handler,
}

/// A function that is asked about the writes to one resource, but not to its subresources.
#[derive(Clone)]
pub struct Hook {
    /// The version in which it sees objects.
    pub api_version: Str,
    /// The resource.
    pub plural: Str,
    /// When it is asked.
    pub stage: Stage,
    /// The function.
    pub judge: Arc<dyn Fn(Review) -> BoxFuture<'static, Verdict> + Send + Sync>,
}

/// When a [`Hook`] is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// In a create or an update, before mutating webhooks.
    Mutate,
    /// In a create or an update, after all other validation.
    Validate,
    /// In a delete.
    Delete,
}

/// What a [`Hook`] is asked about.
pub struct Review {
    /// Null in a delete.
    pub object: Value,
    /// Null in a create.
    pub old: Value,
    /// Who asks.
    pub user: User,
    /// Whether nothing will be stored.
    pub dry_run: bool,
    /// For further requests.
    pub server: Handler,
}

/// What a [`Hook`] answers.
pub struct Verdict {
    /// Why the write is refused, or else the edited object, which counts only in [`Stage::Mutate`].
    pub outcome: Result<Option<Value>, Status>,
    /// For the client, whatever the outcome.
    pub warnings: Vec<String>,
}

impl Extensions {
    /// The kind whose CRD has this name.
    pub(crate) fn kind(&self, name: &str) -> Option<&Arc<dyn OwnKind>> {
        self.kinds.iter().find(|kind| kind.definition().name() == name)
    }
}

impl fmt::Debug for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = Vec::from_iter(self.kinds.iter().map(|kind| kind.definition().name()));
        f.debug_struct("Extensions").field("kinds", &kinds).finish_non_exhaustive()
    }
}
