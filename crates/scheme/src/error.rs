//! What can go wrong in using a scheme.

use std::fmt::Display;

use skeg_codec::ManifestError;
use skeg_core::{GroupVersionKind, Str};

use crate::ConversionError;

/// Why an object could not be decoded, converted or encoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong at a place in the bytes that were decoded.
    #[error(transparent)]
    Manifest(#[from] ManifestError),
    /// The scheme has no such type.
    #[error("no kind {:?} is registered for version {:?}", .0.kind, .0.api_version())]
    NotRegistered(GroupVersionKind),
    /// A value does not fit its type.
    #[error("{field}{}{problem}", if field.is_empty() { "" } else { ": " })]
    Invalid {
        /// Such as `spec.ports[0].port`, or empty for the whole object.
        field: String,
        /// What is wrong there.
        problem: String,
    },
    /// A conversion refused the object, or there is none between the versions.
    #[error("cannot convert {} from {} to {to}: {reason}", from.kind, from.version)]
    Conversion {
        /// What the object is.
        from: Box<GroupVersionKind>,
        /// The version that was wanted.
        to: Str,
        /// Why.
        reason: ConversionError,
    },
    /// No format has this media type.
    #[error(
        "unsupported media type {0:?}: use application/json, application/yaml or application/vnd.kubernetes.protobuf"
    )]
    MediaType(String),
    /// Bytes hold, or are to hold, another number of objects than one.
    #[error("expected one object, found {0}")]
    NotOne(usize),
    /// A field selector names a field that the kind does not offer.
    #[error("field label not supported: {0}")]
    FieldLabel(Str),
}

impl Error {
    pub(crate) fn invalid(field: impl Display, problem: impl Display) -> Self {
        Self::Invalid { field: field.to_string(), problem: problem.to_string() }
    }
}
