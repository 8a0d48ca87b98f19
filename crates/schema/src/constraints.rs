//! What a value must satisfy besides its type.

use skeg_core::{Str, Value};

use crate::{Pattern, Schema};

/// The validation keywords of OpenAPI.
#[derive(Debug, Default)]
pub struct Constraints {
    /// Whether the schema names no `type`, so that its shape describes only the values that happen to have it.
    pub untyped: bool,
    /// What a list must be, where a schema without a `type` describes members as well as items.
    pub as_list: Option<crate::Shape>,
    /// `additionalProperties`, where it is a boolean: whether members are allowed, though none is described.
    pub allows_members: Option<bool>,
    /// The members that must be present.
    pub required: Vec<Str>,
    /// `enum`: the allowed values, or none for any.
    pub choices: Vec<Value>,
    /// `format`, or `""`.
    pub format: Str,
    /// `pattern`.
    pub pattern: Option<Pattern>,
    /// `minLength`.
    pub min_length: Option<u64>,
    /// `maxLength`.
    pub max_length: Option<u64>,
    /// `minItems`.
    pub min_items: Option<u64>,
    /// `maxItems`.
    pub max_items: Option<u64>,
    /// `minProperties`.
    pub min_properties: Option<u64>,
    /// `maxProperties`.
    pub max_properties: Option<u64>,
    /// What a number must satisfy.
    pub range: Option<Box<Range>>,
    /// The other schemas that the value is held to.
    pub junctors: Option<Box<Junctors>>,
    /// For a resource's `metadata`, whose shape is the built-in `ObjectMeta`: what the CRD itself says of it.
    pub declared: Option<Box<Schema>>,
    /// `x-kubernetes-validations`.
    pub rules: Vec<CelRule>,
}

/// The keywords for numbers.
#[derive(Debug, Default, PartialEq)]
pub struct Range {
    /// `minimum`.
    pub minimum: Option<Bound>,
    /// `maximum`.
    pub maximum: Option<Bound>,
    /// `multipleOf`.
    pub multiple_of: Option<f64>,
}

/// One end of a [`Range`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    /// Where the range ends.
    pub limit: f64,
    /// Whether the limit itself is out of range.
    pub exclusive: bool,
}

/// The keywords that combine schemas. They only validate: pruning and defaults ignore them.
#[derive(Debug, Default)]
pub struct Junctors {
    /// `allOf`.
    pub all_of: Vec<Schema>,
    /// `anyOf`.
    pub any_of: Vec<Schema>,
    /// `oneOf`.
    pub one_of: Vec<Schema>,
    /// `not`.
    pub not: Option<Schema>,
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

impl Schema {
    /// The schema as its CRD wrote it, which is this one for all but a resource's `metadata`.
    #[inline]
    pub fn declared(&self) -> &Self {
        self.constraints.as_ref().and_then(|constraints| constraints.declared.as_deref()).unwrap_or(self)
    }
}
