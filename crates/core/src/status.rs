//! The error that the API answers with.

use std::collections::HashSet;
use std::fmt;

use crate::field::FieldError;
use crate::{Str, Value, map};

/// Why a request failed, as programs tell failures apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are Kubernetes' own reasons")]
pub enum Reason {
    BadRequest,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    NotAcceptable,
    AlreadyExists,
    Conflict,
    Expired,
    RequestEntityTooLarge,
    UnsupportedMediaType,
    Invalid,
    TooManyRequests,
    InternalError,
    ServiceUnavailable,
    Timeout,
}

impl Reason {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "BadRequest" => Self::BadRequest,
            "Unauthorized" => Self::Unauthorized,
            "Forbidden" => Self::Forbidden,
            "NotFound" => Self::NotFound,
            "MethodNotAllowed" => Self::MethodNotAllowed,
            "NotAcceptable" => Self::NotAcceptable,
            "AlreadyExists" => Self::AlreadyExists,
            "Conflict" => Self::Conflict,
            "Expired" => Self::Expired,
            "RequestEntityTooLarge" => Self::RequestEntityTooLarge,
            "UnsupportedMediaType" => Self::UnsupportedMediaType,
            "Invalid" => Self::Invalid,
            "TooManyRequests" => Self::TooManyRequests,
            "InternalError" => Self::InternalError,
            "ServiceUnavailable" => Self::ServiceUnavailable,
            "Timeout" => Self::Timeout,
            _ => return None,
        })
    }

    /// The HTTP status code that goes with this reason.
    pub fn code(self) -> u16 {
        match self {
            Self::BadRequest => 400,
            Self::Unauthorized => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::MethodNotAllowed => 405,
            Self::NotAcceptable => 406,
            Self::AlreadyExists | Self::Conflict => 409,
            Self::Expired => 410,
            Self::RequestEntityTooLarge => 413,
            Self::UnsupportedMediaType => 415,
            Self::Invalid => 422,
            Self::TooManyRequests => 429,
            Self::InternalError => 500,
            Self::ServiceUnavailable => 503,
            Self::Timeout => 504,
        }
    }
}

/// A failed request.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    /// The HTTP status code.
    pub code: u16,
    /// Absent where Kubernetes gives only a code.
    pub reason: Option<Reason>,
    /// A reason that [`Reason`] lacks, such as a webhook's own.
    pub other_reason: Option<Box<str>>,
    /// The explanation for people.
    pub message: String,
    /// The explanation for programs.
    pub details: Option<Box<Details>>,
}

/// The object that a [`Status`] is about, and the single things wrong with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    /// The object's name.
    pub name: Str,
    /// The object's API group.
    pub group: Str,
    /// The object's kind if it is invalid, and otherwise its resource.
    pub kind: Str,
    /// The single things that are wrong.
    pub causes: Vec<Cause>,
    /// When to try again, or 0.
    pub retry_after_seconds: u32,
}

/// One thing that is wrong with a request.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    /// Such as `FieldValueRequired`.
    pub reason: Str,
    /// The explanation for people.
    pub message: String,
    /// The path of the field at fault, or `""`.
    pub field: String,
}

impl Status {
    /// A failure without details.
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { code: reason.code(), reason: Some(reason), other_reason: None, message: message.into(), details: None }
    }

    /// The request cannot be understood.
    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(Reason::BadRequest, message)
    }

    /// The server failed, through no fault of the request.
    pub fn internal(error: impl fmt::Display) -> Self {
        let cause = Cause { reason: Str::default(), message: error.to_string(), field: String::new() };
        Self::new(Reason::InternalError, format!("Internal error occurred: {error}")).with_causes([cause])
    }

    /// A 500 without a reason, which is how Kubernetes reports a failure that it has no name for.
    pub fn unexplained(message: impl Into<String>) -> Self {
        Self { code: 500, reason: None, other_reason: None, message: message.into(), details: None }
    }

    /// No object of `resource` has this name.
    pub fn not_found(group: &str, resource: &str, name: &str) -> Self {
        let message = format!("{} {name:?} not found", qualified(resource, group));
        Self::new(Reason::NotFound, message).about(group, resource, name)
    }

    /// An object of `resource` has this name already.
    pub fn already_exists(group: &str, resource: &str, name: &str) -> Self {
        let message = format!("{} {name:?} already exists", qualified(resource, group));
        Self::new(Reason::AlreadyExists, message).about(group, resource, name)
    }

    /// The object is not in the state that the request expects.
    pub fn conflict(group: &str, resource: &str, name: &str, why: impl fmt::Display) -> Self {
        let message = format!("Operation cannot be fulfilled on {} {name:?}: {why}", qualified(resource, group));
        Self::new(Reason::Conflict, message).about(group, resource, name)
    }

    /// The request is understood and not allowed. `name` is empty for a collection.
    pub fn forbidden(group: &str, resource: &str, name: &str, why: impl fmt::Display) -> Self {
        let subject = qualified(resource, group) + &if name.is_empty() { String::new() } else { format!(" {name:?}") };
        Self::new(Reason::Forbidden, format!("{subject} is forbidden: {why}")).about(group, resource, name)
    }

    /// The object breaks the rules of its kind.
    pub fn invalid(group: &str, kind: &str, name: &str, errors: &[FieldError]) -> Self {
        let mut seen = HashSet::new();
        let lines: Vec<_> = errors.iter().map(ToString::to_string).filter(|line| seen.insert(line.clone())).collect();
        let list = if let [only] = &lines[..] { only.clone() } else { format!("[{}]", lines.join(", ")) };
        let causes = errors.iter().map(|error| Cause {
            reason: error.problem.reason().into(),
            message: error.body(),
            field: error.field.clone(),
        });
        let message = format!("{} {name:?} is invalid: {list}", qualified(kind, group));
        Self::new(Reason::Invalid, message).about(group, kind, name).with_causes(causes)
    }

    /// Names the object that this is about.
    pub fn about(mut self, group: &str, kind: &str, name: &str) -> Self {
        let details = self.details.get_or_insert_default();
        (details.group, details.kind, details.name) = (group.into(), kind.into(), name.into());
        self
    }

    /// Adds to the single things that are wrong.
    pub fn with_causes(mut self, causes: impl IntoIterator<Item = Cause>) -> Self {
        self.details.get_or_insert_default().causes.extend(causes);
        self
    }

    /// Tells the client when to try again.
    pub fn retry_after(mut self, seconds: u32) -> Self {
        self.details.get_or_insert_default().retry_after_seconds = seconds;
        self
    }

    /// Whether the failure has this reason.
    pub fn is(&self, reason: Reason) -> bool {
        self.reason == Some(reason)
    }

    /// Reads a `Status` object.
    pub fn from_value(status: &Value) -> Self {
        let (name, reason) = (status["reason"].text(), Reason::named(status["reason"].text()));
        Self {
            code: status["code"].int().try_into().unwrap_or_default(),
            reason,
            other_reason: (reason.is_none() && !name.is_empty()).then(|| name.into()),
            message: status["message"].text().into(),
            details: status["details"].as_map().map(|_| Details::from_value(&status["details"]).into()),
        }
    }

    /// The `Status` object that is sent to the client.
    pub fn to_value(&self) -> Value {
        let mut status = without_zeros(map! {
            "apiVersion": "v1",
            "code": self.code,
            "kind": "Status",
            "message": &self.message,
            "reason": self.reason.map(|reason| format!("{reason:?}")).or_else(|| self.other_reason.as_deref().map(String::from)),
            "status": "Failure",
        });
        status.set("metadata", map! {});
        status.set("details", self.details.as_deref().map(Details::to_value));
        status
    }
}

impl Details {
    fn from_value(details: &Value) -> Self {
        let cause = |cause: &Value| Cause {
            reason: cause["reason"].text().into(),
            message: cause["message"].text().into(),
            field: cause["field"].text().into(),
        };
        Self {
            name: details["name"].text().into(),
            group: details["group"].text().into(),
            kind: details["kind"].text().into(),
            causes: details["causes"].items().iter().map(cause).collect(),
            retry_after_seconds: details["retryAfterSeconds"].int().try_into().unwrap_or_default(),
        }
    }

    fn to_value(&self) -> Value {
        let cause = |c: &Cause| without_zeros(map! {"field": &c.field, "message": &c.message, "reason": &c.reason});
        without_zeros(map! {
            "causes": self.causes.iter().map(cause).collect::<Value>(),
            "group": &self.group,
            "kind": &self.kind,
            "name": &self.name,
            "retryAfterSeconds": self.retry_after_seconds,
        })
    }
}

fn without_zeros(mut map: Value) -> Value {
    map.make_map().retain(|_, value| !value.is_zero());
    map
}

fn qualified(name: &str, group: &str) -> String {
    if group.is_empty() { name.to_owned() } else { format!("{name}.{group}") }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Status {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value;

    #[test]
    fn an_invalid_object_lists_each_distinct_error_once() {
        let errors = [FieldError::required("spec.a", ""), FieldError::invalid("spec.b", "x", "must be y")];
        let status = Status::invalid("apps", "Deployment", "web", &[&errors[..], &errors[..1]].concat());
        assert_eq!(
            status.message,
            r#"Deployment.apps "web" is invalid: [spec.a: Required value, spec.b: Invalid value: "x": must be y]"#
        );
    }

    #[test]
    fn a_status_reads_back_as_it_was_written() {
        let invalid = Status::invalid("apps", "Deployment", "web", &[FieldError::required("spec.a", "")]);
        for status in [invalid.retry_after(3), Status::unexplained("lost")] {
            assert_eq!(Status::from_value(&status.to_value()), status);
        }
    }

    #[test]
    fn empty_details_are_left_out_of_the_object() {
        let expected = value!({
            "apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure", "code": 404,
            "reason": "NotFound", "message": "pods \"web\" not found", "details": {"kind": "pods", "name": "web"},
        });
        assert_eq!(Status::not_found("", "pods", "web").to_value(), expected);
    }
}
