//! One policy's expressions, and what they say of a request.

use skeg_core::{Reason, Str, Value};
use skeg_rules::Datum;

use crate::admission::expression::{Conditions, Expression, OutOfBudget, Scope, Variables};
use crate::admission::matching::Criteria;
use crate::admission::view::View;

const MAX_MESSAGE: usize = 5 << 10;
const MAX_ANNOTATION: usize = 10 << 10;

pub(super) struct Policy {
    pub(super) name: Str,
    pub(super) criteria: Criteria,
    /// Its `paramKind`.
    pub(super) parameter_kind: Value,
    pub(super) ignores_failure: bool,
    pub(super) uses_namespace: bool,
    conditions: Conditions,
    variables: Variables,
    validations: Vec<Validation>,
    annotations: Vec<(Str, Expression)>,
}

struct Validation {
    test: Expression,
    message_expression: Option<Expression>,
    message: String,
    reason: Reason,
}

/// What a policy finds, for a binding to act on.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) violations: Vec<Violation>,
    /// Each audit annotation's key and value, or why it has none.
    pub(super) annotations: Vec<Result<(Str, String), String>>,
}

pub(super) struct Violation {
    /// The position of the validation.
    pub(super) index: usize,
    pub(super) reason: Reason,
    pub(super) message: String,
}

impl Policy {
    pub(super) fn new(policy: &Value) -> Self {
        let spec = &policy["spec"];
        let variables = Variables::new(&spec["variables"]);
        let validations = Vec::from_iter(spec["validations"].items().iter().map(|it| Validation::new(it, &variables)));
        let annotation = |it: &Value| (it["key"].text().into(), variables.compile(&it["valueExpression"]));
        let annotations = Vec::from_iter(spec["auditAnnotations"].items().iter().map(annotation));
        let uses_namespace = (validations.iter().flat_map(|it| it.message_expression.iter().chain([&it.test])))
            .chain(annotations.iter().map(|(_, value)| value))
            .chain(variables.expressions())
            .any(Expression::uses_namespace);
        Self {
            name: policy.name().into(),
            criteria: Criteria::of_resources(&spec["matchConstraints"]),
            parameter_kind: spec["paramKind"].clone(),
            ignores_failure: spec["failurePolicy"] == "Ignore",
            uses_namespace,
            conditions: Conditions::new(&spec["matchConditions"]),
            variables,
            validations,
            annotations,
        }
    }

    pub(super) fn judge(&self, view: &View<'_>, namespace: &Value, params: &Value) -> Findings {
        let findings = self.conditions.hold(view, params).and_then(|holds| match holds {
            true => Ok(self.evaluate(Scope::new(view, namespace, params, &self.variables))?),
            false => Ok(Findings::default()),
        });
        findings
            .unwrap_or_else(|why| Findings { violations: Vec::from_iter(self.failure(0, why)), annotations: vec![] })
    }

    fn evaluate<'a>(&'a self, mut scope: Scope<'a>) -> Result<Findings, OutOfBudget> {
        let mut findings = Findings::default();
        for (index, validation) in self.validations.iter().enumerate() {
            findings.violations.extend(match scope.evaluate(&validation.test)? {
                Ok(Datum::Bool(true)) => None,
                Ok(_) => Some(Violation { index, reason: validation.reason, message: validation.explain(&mut scope)? }),
                Err(why) => self.failure(index, why),
            });
        }
        scope.renew_budget();
        for (key, expression) in &self.annotations {
            findings.annotations.extend(match scope.evaluate(expression)? {
                Ok(value) => {
                    text_of(&value).map(|it| Ok((key.clone(), it[..it.floor_char_boundary(MAX_ANNOTATION)].into())))
                }
                Err(why) => (!self.ignores_failure).then_some(Err(why)),
            });
        }
        Ok(findings)
    }

    /// What the failure policy makes of an expression that gives no answer.
    fn failure(&self, index: usize, message: String) -> Option<Violation> {
        (!self.ignores_failure).then_some(Violation { index, reason: Reason::Invalid, message })
    }
}

impl Validation {
    fn new(validation: &Value, variables: &Variables) -> Self {
        let test = variables.compile(&validation["expression"]);
        Self {
            message_expression: validation.get("messageExpression").map(|source| variables.compile(source)),
            message: match validation["message"].text().trim() {
                "" => format!("failed expression: {}", test.source),
                message => message.into(),
            },
            reason: match validation["reason"].text() {
                "Forbidden" => Reason::Forbidden,
                "RequestEntityTooLarge" => Reason::RequestEntityTooLarge,
                _ => Reason::Invalid,
            },
            test,
        }
    }

    /// The plain message stands in for a computed one that is unusable.
    fn explain<'a>(&'a self, scope: &mut Scope<'a>) -> Result<String, OutOfBudget> {
        let computed = self.message_expression.as_ref().map(|it| scope.evaluate(it)).transpose()?.and_then(Result::ok);
        let usable = computed.as_ref().and_then(text_of).filter(|it| it.len() <= MAX_MESSAGE && !it.contains('\n'));
        Ok(usable.unwrap_or(&self.message).into())
    }
}

fn text_of<'a>(value: &'a Datum<'_>) -> Option<&'a str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}
