//! Where in an object something is wrong, and what.

use std::fmt;

use crate::Value;

const MAX_FINDINGS: usize = 200;
const MAX_FINDINGS_BYTES: usize = 1 << 20;

/// The way from an object's root to one of its values. Each step borrows its parent, so walking allocates nothing.
///
/// ```
/// use skeg_core::field::Path;
/// assert_eq!(Path::Root.field("spec").field("ports").index(0).key("a.b").to_string(), "spec.ports[0][a.b]");
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Path<'a> {
    /// The object itself.
    Root,
    /// A field of a struct.
    Field(&'a Path<'a>, &'a str),
    /// An item of a list.
    Index(&'a Path<'a>, usize),
    /// A member of a map.
    Key(&'a Path<'a>, &'a str),
}

impl<'a> Path<'a> {
    /// The path of a field below this one.
    pub fn field(&'a self, name: &'a str) -> Self {
        Self::Field(self, name)
    }

    /// The path of a list item below this one.
    pub fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }

    /// The path of a map member below this one.
    pub fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Field(Self::Root, name) => f.write_str(name),
            Self::Field(parent, name) => write!(f, "{parent}.{name}"),
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
            Self::Key(parent, key) => write!(f, "{parent}[{key}]"),
        }
    }
}

/// The kinds of mistake that Kubernetes tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Problem {
    /// The field is missing or empty.
    Required,
    /// The value breaks a rule.
    Invalid,
    /// The value has the wrong type or format.
    TypeInvalid,
    /// The value is not among the allowed ones.
    NotSupported,
    /// The value may be well-formed, but is not allowed here.
    Forbidden,
    /// The value repeats one that must be unique.
    Duplicate,
    /// The value names something that does not exist.
    NotFound,
    /// The value has too many bytes.
    TooLong,
    /// The value has too many items.
    TooMany,
    /// The server could not check the value.
    Internal,
}

impl Problem {
    /// The `reason` of a cause in a `Status`.
    pub fn reason(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Required => ("FieldValueRequired", "Required value"),
            Self::Invalid => ("FieldValueInvalid", "Invalid value"),
            Self::TypeInvalid => ("FieldValueTypeInvalid", "Invalid value"),
            Self::NotSupported => ("FieldValueNotSupported", "Unsupported value"),
            Self::Forbidden => ("FieldValueForbidden", "Forbidden"),
            Self::Duplicate => ("FieldValueDuplicate", "Duplicate value"),
            Self::NotFound => ("FieldValueNotFound", "Not found"),
            Self::TooLong => ("FieldValueTooLong", "Too long"),
            Self::TooMany => ("FieldValueTooMany", "Too many"),
            Self::Internal => ("InternalError", "Internal error"),
        }
    }
}

/// One mistake in one field.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldError {
    /// The kind of mistake.
    pub problem: Problem,
    /// Such as `spec.ports[0].name`.
    pub field: String,
    /// The offending value, where the message shows it.
    pub value: Option<Value>,
    /// What the value should have been. May be empty.
    pub detail: String,
}

impl FieldError {
    /// An error whose message does not show the value.
    pub fn new(problem: Problem, field: impl fmt::Display, detail: impl Into<String>) -> Self {
        Self { problem, field: field.to_string(), value: None, detail: detail.into() }
    }

    /// Shows `value` in the message.
    pub fn showing(self, value: impl Into<Value>) -> Self {
        Self { value: Some(value.into()), ..self }
    }

    /// The field is missing or empty.
    pub fn required(field: impl fmt::Display, detail: impl Into<String>) -> Self {
        Self::new(Problem::Required, field, detail)
    }

    /// The value breaks the rule in `detail`.
    pub fn invalid(field: impl fmt::Display, value: impl Into<Value>, detail: impl Into<String>) -> Self {
        Self::new(Problem::Invalid, field, detail).showing(value)
    }

    /// The field may not be set, or not to this.
    pub fn forbidden(field: impl fmt::Display, detail: impl Into<String>) -> Self {
        Self::new(Problem::Forbidden, field, detail)
    }

    /// The value repeats an earlier one.
    pub fn duplicate(field: impl fmt::Display, value: impl Into<Value>) -> Self {
        Self::new(Problem::Duplicate, field, "").showing(value)
    }

    /// The value is none of `supported`.
    pub fn not_supported(
        field: impl fmt::Display,
        value: impl Into<Value>,
        supported: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let quoted: Vec<_> = supported.into_iter().map(|choice| format!("{:?}", choice.as_ref())).collect();
        Self::new(Problem::NotSupported, field, format!("supported values: {}", quoted.join(", "))).showing(value)
    }

    /// The value has more than `limit` bytes.
    pub fn too_long(field: impl fmt::Display, limit: usize) -> Self {
        let unit = if limit == 1 { "byte" } else { "bytes" };
        Self::new(Problem::TooLong, field, format!("may not be more than {limit} {unit}"))
    }

    /// The value has `count` items, which is more than `limit`.
    pub fn too_many(field: impl fmt::Display, count: usize, limit: usize) -> Self {
        let unit = if limit == 1 { "item" } else { "items" };
        Self::new(Problem::TooMany, field, format!("must have at most {limit} {unit}")).showing(count)
    }

    /// The message without the field's path.
    pub fn body(&self) -> String {
        let mut body = self.problem.words().1.to_owned();
        if let Some(value) = &self.value {
            body += &format!(": {value}");
        }
        if !self.detail.is_empty() {
            body += &format!(": {}", self.detail);
        }
        body
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.body())
    }
}

impl std::error::Error for FieldError {}

/// What checking an object found.
#[derive(Debug, Default)]
pub struct Findings {
    /// Reasons to refuse the object.
    pub errors: Vec<FieldError>,
    /// Remarks for the client, which do not stop the write.
    pub warnings: Vec<String>,
}

impl Findings {
    /// Adds a warning, unless there are more than any client is sent.
    pub fn warn(&mut self, warning: impl FnOnce() -> String) {
        if !are_too_many(&self.warnings, String::len) {
            self.warnings.push(warning());
        }
    }
}

/// Whether a check can stop. An object may have many errors for each of its bytes, and each may repeat a long path.
pub fn are_enough(errors: &[FieldError]) -> bool {
    are_too_many(errors, |error| error.field.len() + error.detail.len())
}

/// Takes from `more` until the errors [`are_enough`].
pub fn gather(errors: &mut Vec<FieldError>, more: impl IntoIterator<Item = FieldError>) {
    let mut more = more.into_iter();
    while !are_enough(errors)
        && let Some(error) = more.next()
    {
        errors.push(error);
    }
}

fn are_too_many<T>(found: &[T], size: impl Fn(&T) -> usize) -> bool {
    found.len() >= MAX_FINDINGS || found.iter().map(size).sum::<usize>() >= MAX_FINDINGS_BYTES
}
