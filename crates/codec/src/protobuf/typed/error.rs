//! Why a message and a Rust type do not fit each other.

use std::fmt::{self, Display};

use crate::protobuf::WireError;

/// What is wrong, and in which field.
#[derive(Debug)]
pub struct Error(Box<Located>);

#[derive(Debug)]
struct Located {
    /// Each step begins with `.` or `[`.
    path: String,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("protobuf: {0}")]
    Wire(WireError),
    #[error("{0}")]
    Value(String),
}

impl Error {
    /// Such as `spec.containers[0].name`, or empty for the whole object.
    pub fn field(&self) -> &str {
        self.0.path.strip_prefix('.').unwrap_or(&self.0.path)
    }

    /// What is wrong, without the field.
    pub fn problem(&self) -> impl Display {
        &self.0.problem
    }

    #[cold]
    fn new(problem: Problem) -> Self {
        Self(Box::new(Located { path: String::new(), problem }))
    }

    #[cold]
    pub(super) fn in_member(mut self, name: &str) -> Self {
        self.0.path = format!(".{name}{}", self.0.path);
        self
    }

    #[cold]
    pub(super) fn in_item(mut self, index: usize) -> Self {
        self.0.path = format!("[{index}]{}", self.0.path);
        self
    }

    pub(super) fn is_disorder(&self) -> bool {
        matches!(self.0.problem, Problem::Wire(WireError::Disordered))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field() {
            "" => self.problem().fmt(f),
            field => write!(f, "{field}: {}", self.problem()),
        }
    }
}

impl std::error::Error for Error {}

impl From<WireError> for Error {
    fn from(error: WireError) -> Self {
        Self::new(Problem::Wire(error))
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(Problem::Value(message.to_string()))
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        serde::de::Error::custom(message)
    }
}
