//! Why a call failed.

use std::time::Duration;

use skeg_codec::ManifestError;
use skeg_core::{Cause, Reason, Status};
use skeg_transport::causes;
use tower::BoxError;

use crate::ConfigError;

/// The outcome of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server answered with a failure.
    #[error(transparent)]
    Api(#[from] Status),
    /// No connection could be made, so the server has not seen the request.
    #[error("cannot reach {server}: {}", causes(.cause.as_ref()))]
    Unreachable {
        /// The server's URL.
        server: String,
        /// What went wrong.
        cause: BoxError,
    },
    /// The connection broke. The server may have acted on the request.
    #[error("the connection broke: {}", causes(.0.as_ref()))]
    Disconnected(BoxError),
    /// The time allowed has passed. The server may have acted on the request.
    #[error("timed out after {0:?}")]
    Timeout(Duration),
    /// The reply is malformed, or does not fit the Rust type.
    #[error("cannot decode {subject}: {problem}")]
    Decode {
        /// What was being read: if possible an object, by name.
        subject: String,
        /// The field and what is wrong with it, but never its value.
        problem: String,
    },
    /// The request was not sent, because it is malformed.
    #[error("invalid request: {0}")]
    Request(String),
    /// The configuration or its credentials are unusable.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// Discovery has no resource of this name or kind.
    #[error("the server doesn't have a resource type {0:?}")]
    UnknownResource(String),
    /// A manifest is malformed, or one of its objects was refused.
    #[error("{place}")]
    Manifest {
        /// What is wrong, and where in the file.
        place: Box<ManifestError>,
        /// What the server answered, if it was asked.
        status: Option<Status>,
    },
}

impl Error {
    /// The failure that the server answered with, if it did.
    pub fn status(&self) -> Option<&Status> {
        match self {
            Self::Api(status) => Some(status),
            Self::Manifest { status, .. } => status.as_ref(),
            _ => None,
        }
    }

    /// The single things that the server found wrong, such as the fields of an invalid object.
    pub fn causes(&self) -> &[Cause] {
        self.status().and_then(|status| status.details.as_ref()).map_or(&[], |details| &details.causes)
    }

    /// The object or the resource does not exist.
    pub fn is_not_found(&self) -> bool {
        self.has_code(404)
    }

    /// The name is taken.
    pub fn is_already_exists(&self) -> bool {
        self.status().is_some_and(|status| status.is(Reason::AlreadyExists))
    }

    /// The object has changed since it was read, a precondition failed, or another manager owns an applied field.
    pub fn is_conflict(&self) -> bool {
        self.has_code(409) && !self.is_already_exists()
    }

    /// The object breaks the rules of its kind; see [`causes`](Self::causes).
    pub fn is_invalid(&self) -> bool {
        self.has_code(422)
    }

    /// The credentials are missing or not accepted.
    pub fn is_unauthorized(&self) -> bool {
        self.has_code(401)
    }

    /// The user may not do this.
    pub fn is_forbidden(&self) -> bool {
        self.has_code(403)
    }

    /// The server is shedding load, or a disruption budget forbids an eviction.
    pub fn is_too_many_requests(&self) -> bool {
        self.has_code(429)
    }

    /// The resource version or the continue token is too old: list again.
    pub fn is_gone(&self) -> bool {
        self.has_code(410)
    }

    /// The resource version is newer than any that this server has.
    pub fn is_version_too_large(&self) -> bool {
        self.causes().iter().any(|cause| cause.reason == "ResourceVersionTooLarge")
    }

    fn has_code(&self, code: u16) -> bool {
        self.status().is_some_and(|status| status.code == code)
    }

    pub(crate) fn malformed(problem: impl ToString) -> Self {
        Self::Decode { subject: "the reply".into(), problem: problem.to_string() }
    }

    /// What a service or a body failed with, which may have come from further down.
    pub(crate) fn of_service(error: BoxError) -> Self {
        error.downcast().map_or_else(Self::Disconnected, |ours| *ours)
    }
}
