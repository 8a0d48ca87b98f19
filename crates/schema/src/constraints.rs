//! What a value must satisfy besides its type.

use skeg_core::{Str, Value};

/// The validation keywords of OpenAPI.
#[derive(Debug, Default)]
pub struct Constraints {
    /// The members that must be present.
    pub required: Vec<Str>,
    /// `enum`: the allowed values, or none for any.
    pub choices: Vec<Value>,
    /// `format`, or `""`.
    pub format: Str,
    /// `maxLength`.
    pub max_length: Option<u64>,
    /// `maxItems`.
    pub max_items: Option<u64>,
    /// `maxProperties`.
    pub max_properties: Option<u64>,
    /// `x-kubernetes-validations`.
    pub rules: Vec<CelRule>,
}

/// One entry of `x-kubernetes-validations`, as written. Absent text is empty.
#[derive(Clone, Debug, Default)]
pub struct CelRule {
    /// The expression that must be true.
    pub rule: Str,
    /// What to say when it is not.
    pub message: Str,
    /// An expression for what to say.
    pub message_expression: Str,
    /// The reason of the resulting error.
    pub reason: Str,
    /// Where the error is reported, below the rule's own place.
    pub field_path: Str,
    /// Whether `oldSelf` is an optional, so that the rule also runs without an old value.
    pub optional_old_self: Option<bool>,
}
