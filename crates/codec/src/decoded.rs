//! What decoding gives.

use skeg_core::{MAX_DEPTH, MAX_VALUES, Value};

use crate::protobuf::WireError;

/// Kubernetes stops complaining after this many repeated keys.
const MAX_DUPLICATES: usize = 100;

/// A body as a tree, not yet conformed to its schema.
#[derive(Debug, Default, PartialEq)]
pub struct Decoded {
    /// The tree. An empty YAML document is null.
    pub value: Value,
    /// A complaint for each repeated key, such as `duplicate field "data.key"`.
    pub duplicates: Vec<String>,
}

/// Adds to [`Decoded::duplicates`].
pub(crate) fn complain(duplicates: &mut Vec<String>, complaint: impl FnOnce() -> String) {
    if duplicates.len() < MAX_DUPLICATES {
        duplicates.push(complaint());
    }
}

/// Why bytes are not an object.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    /// The JSON is malformed.
    #[error("json parse error: {0}")]
    Json(#[from] serde_json::Error),
    /// The YAML is malformed, or has no equivalent in JSON.
    #[error("yaml: line {line}: {problem}")]
    Yaml {
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        problem: String,
    },
    /// The protobuf is malformed.
    #[error("protobuf: {0}")]
    Protobuf(#[from] WireError),
    /// A request holds more than [`MAX_VALUES`].
    #[error("a request may hold at most {MAX_VALUES} values")]
    TooManyValues,
}

/// How many more values a reader may build.
#[derive(Clone)]
pub(crate) struct Allowance(usize);

impl Allowance {
    pub(crate) fn of_request() -> Self {
        Self(MAX_VALUES)
    }

    pub(crate) fn unlimited() -> Self {
        Self(usize::MAX)
    }

    #[inline]
    pub(crate) fn spend(&mut self, values: usize) -> Result<(), DecodeError> {
        let Some(left) = self.0.checked_sub(values) else { return Err(DecodeError::TooManyValues) };
        self.0 = left;
        Ok(())
    }
}

/// The complaint that every format has about nesting.
#[derive(Debug, thiserror::Error)]
#[error("exceeded max depth: maps and lists may nest at most {MAX_DEPTH} deep")]
pub(crate) struct TooDeep;
