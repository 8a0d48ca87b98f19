//! Why an expression does not compile, or gives no value.

use std::fmt::Write;

const MAX_ISSUES: usize = 100;
/// A longer line is not quoted under its errors.
const MAX_SNIPPET: usize = 16_384;

/// Why an expression cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CompileError {
    /// Mistakes of syntax or type, each with its place, laid out as Kubernetes does.
    #[error("{0}")]
    Source(String),
    /// A constant part can only fail, as `int('one')` does. Kubernetes calls this a failed instantiation.
    #[error("{0}")]
    Constant(String),
}

/// One mistake in an expression.
#[derive(Debug)]
pub(crate) struct Issue {
    /// The offset in bytes, unless the whole expression is at fault.
    at: Option<usize>,
    message: String,
}

impl Issue {
    pub(crate) fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at: Some(at), message: message.into() }
    }

    pub(crate) fn anywhere(message: impl Into<String>) -> Self {
        Self { at: None, message: message.into() }
    }

    fn describe(&self, source: &str) -> String {
        let Some((before, after)) = self.at.and_then(|at| source.split_at_checked(at)) else {
            return format!("ERROR: <input>:-1:0: {}", self.message);
        };
        let left = before.rsplit('\n').next().unwrap_or("");
        let right = after.split('\n').next().unwrap_or("");
        let (line, column) = (before.matches('\n').count() + 1, left.chars().count() + 1);
        let mut text = format!("ERROR: <input>:{line}:{column}: {}", self.message);
        if (1..=MAX_SNIPPET).contains(&(left.len() + right.len())) {
            let dots: String = left.chars().map(|sign| if sign.is_ascii() { '.' } else { '．' }).collect();
            let caret = if right.starts_with(|sign: char| !sign.is_ascii()) { '＾' } else { '^' };
            let _ = write!(text, "\n | {}\n | {dots}{caret}", [left, right].concat().replace('\t', " "));
        }
        text
    }
}

impl CompileError {
    pub(crate) fn of(source: &str, mut issues: Vec<Issue>) -> Self {
        issues.sort_by_key(|issue| issue.at);
        let mut lines: Vec<_> = issues.iter().take(MAX_ISSUES).map(|issue| issue.describe(source)).collect();
        if issues.len() > MAX_ISSUES {
            lines.push(format!("{} more errors were truncated", issues.len() - MAX_ISSUES));
        }
        Self::Source(lines.join("\n"))
    }
}

/// Why evaluation gave no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvalError {
    /// This one expression cost more than any may.
    #[error("operation cancelled: actual cost limit exceeded")]
    CostLimit,
    /// The [`Budget`](crate::Budget) did not cover the expression.
    #[error("validation failed due to running out of cost budget, no further validation rules will be run")]
    OutOfBudget,
    /// A dynamic value has a type that the operator does not take.
    #[error("no such overload")]
    NoOverload,
    /// A dynamic value has a type that this function does not take.
    #[error("no such overload: {0}")]
    NoOverloadOf(String),
    /// An operation failed, such as a division by zero.
    #[error("{0}")]
    Failed(String),
}

impl EvalError {
    pub(crate) fn failed(why: impl ToString) -> Self {
        Self::Failed(why.to_string())
    }
}

/// Returns [`EvalError::Failed`] with a formatted message.
macro_rules! fail {
    ($($message:tt)+) => { return Err($crate::EvalError::Failed(format!($($message)+))) };
}
pub(crate) use fail;
