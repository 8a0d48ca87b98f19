//! What comes of the policies' findings: a refusal, warnings and audit annotations.

use std::collections::{BTreeMap, BTreeSet};

use skeg_core::{Cause, Reason, Status, Value, map};

use super::Binding;
use super::policy::{Findings, Policy, Violation};
use crate::Result;
use crate::admission::Attributes;

const AUDIT_KEY: &str = "validation.policy.admission.k8s.io/validation_failure";

pub(super) struct Report<'a> {
    attributes: &'a Attributes<'a>,
    /// The first one.
    denial: Option<(Reason, String)>,
    audited: Vec<Value>,
    annotations: BTreeMap<String, BTreeSet<String>>,
}

impl<'a> Report<'a> {
    pub(super) fn new(attributes: &'a Attributes<'a>) -> Self {
        Self { attributes, denial: None, audited: Vec::new(), annotations: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, policy: &Policy, binding: &Binding, findings: Findings) {
        for violation in &findings.violations {
            binding.actions.items().iter().for_each(|action| self.act(action.text(), policy, binding, violation));
        }
        for annotation in findings.annotations {
            match annotation {
                Ok((key, value)) => {
                    _ = self.annotations.entry(format!("{}/{key}", policy.name)).or_default().insert(value)
                }
                Err(why) => self.deny(policy, Some(binding), Reason::Invalid, &why),
            }
        }
    }

    fn act(&mut self, action: &str, policy: &Policy, binding: &Binding, violation: &Violation) {
        let Violation { index, reason, message } = violation;
        match action {
            "Warn" => {
                let subject = subject(policy, Some(binding));
                self.attributes.caller.warn([format!("Validation failed for {subject}: {message}")]);
            }
            "Audit" => self.audited.push(map! {
                "binding": &binding.name,
                "expressionIndex": i64::try_from(*index).ok(),
                "message": message,
                "policy": &policy.name,
                "validationActions": &binding.actions,
            }),
            _ => self.deny(policy, Some(binding), *reason, message),
        }
    }

    /// A policy that cannot be applied refuses whatever its bindings' actions are, unless it ignores failures.
    pub(super) fn misconfigured(&mut self, policy: &Policy, binding: Option<&Binding>, error: &Status) {
        if !policy.ignores_failure {
            let culprit = if binding.is_some() { "binding" } else { "policy" };
            self.deny(policy, binding, Reason::Invalid, &format!("failed to configure {culprit}: {error}"));
        }
    }

    fn deny(&mut self, policy: &Policy, binding: Option<&Binding>, reason: Reason, why: &str) {
        self.denial.get_or_insert_with(|| (reason, format!("{} denied request: {why}", subject(policy, binding))));
    }

    pub(super) fn conclude(self, object: &Value) -> Result<()> {
        let caller = self.attributes.caller;
        if !self.audited.is_empty() {
            caller.annotate(AUDIT_KEY, &Value::from(self.audited).to_string());
        }
        for (key, values) in self.annotations {
            caller.annotate(&key, &Vec::from_iter(values).join(", "));
        }
        let Some((reason, message)) = self.denial else { return Ok(()) };
        let status =
            Status { code: reason.code(), reason: Some(reason), ..self.attributes.forbidden(object, &message) };
        Err(status.with_causes([Cause { reason: "".into(), message, field: String::new() }]))
    }
}

fn subject(policy: &Policy, binding: Option<&Binding>) -> String {
    let binding = binding.map(|binding| format!(" with binding '{}'", binding.name));
    format!("ValidatingAdmissionPolicy '{}'{}", policy.name, binding.unwrap_or_default())
}
