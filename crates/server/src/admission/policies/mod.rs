//! ValidatingAdmissionPolicy: each binding applies its policy to a request, once for each of its parameters.

mod parameters;
mod policy;
mod report;

use std::sync::Arc;

use skeg_core::{Str, Value};

pub(crate) use parameters::check_parameter_access;

use self::parameters::Reference;
use self::policy::Policy;
use self::report::Report;
use super::matching::Criteria;
use super::view::View;
use super::{Attributes, Compiled};
use crate::Result;
use crate::registry::{Known, NAMESPACES, Registry};

const POLICIES: Known = Known("admissionregistration.k8s.io/v1", "validatingadmissionpolicies");
const BINDINGS: Known = Known("admissionregistration.k8s.io/v1", "validatingadmissionpolicybindings");

pub(super) struct Policies {
    policies: Compiled<Policy>,
    pub(super) bindings: Compiled<Binding>,
}

impl Policies {
    pub(super) fn new(registry: &Registry) -> Self {
        Self {
            policies: Compiled::new(registry, POLICIES, |_, policy| Policy::new(policy)),
            bindings: Compiled::new(registry, BINDINGS, |_, binding| Binding::new(binding)),
        }
    }
}

pub(super) struct Binding {
    name: Str,
    policy: Str,
    criteria: Criteria,
    parameters: Option<Reference>,
    actions: Value,
}

impl Binding {
    fn new(binding: &Value) -> Self {
        let spec = &binding["spec"];
        Self {
            name: binding.name().into(),
            policy: spec["policyName"].text().into(),
            criteria: Criteria::of_resources(&spec["matchResources"]),
            parameters: spec.get("paramRef").map(Reference::new),
            actions: spec["validationActions"].clone(),
        }
    }
}

pub(super) async fn validate(bindings: &[Arc<Binding>], attributes: &Attributes<'_>, object: &Value) -> Result<()> {
    if is_exempt(attributes) {
        return Ok(());
    }
    let mut report = Report::new(attributes);
    let policies = attributes.cluster.admission.policies.policies.get(attributes.cluster)?;
    for policy in policies.iter() {
        if let Err(error) = apply(policy, bindings, attributes, object, &mut report).await {
            report.misconfigured(policy, None, &error);
        }
    }
    report.conclude(object)
}

/// A broken policy must not prevent its own repair, nor keep other servers from checking their callers.
fn is_exempt(attributes: &Attributes<'_>) -> bool {
    let served = attributes.served;
    let is_review = matches!(served.api.gvk.group.as_str(), "authentication.k8s.io" | "authorization.k8s.io");
    served.is(POLICIES) || served.is(BINDINGS) || (is_review && !served.is_custom())
}

async fn apply(
    policy: &Policy,
    bindings: &[Arc<Binding>],
    attributes: &Attributes<'_>,
    object: &Value,
    report: &mut Report<'_>,
) -> Result<()> {
    let Some(version) = policy.criteria.select(attributes, object).transpose() else { return Ok(()) };
    let bindings = Vec::from_iter(bindings.iter().filter(|binding| binding.policy == policy.name));
    if bindings.is_empty() {
        return Ok(());
    }
    let source = parameters::source(attributes.cluster, &policy.parameter_kind)?;
    let view = View::new(attributes, object, version?).await?;
    let namespace = if policy.uses_namespace { namespace_object(attributes)? } else { Value::Null };
    for binding in bindings {
        let parameters = match (binding.criteria.select(attributes, object), &source, &binding.parameters) {
            (Ok(None), ..) => continue,
            (Err(error), ..) => Err(error),
            (_, Some(source), Some(reference)) => reference.resolve(source, attributes).await,
            _ => Ok(vec![Value::Null]),
        };
        match parameters {
            Ok(all) => all.iter().for_each(|it| report.add(policy, binding, policy.judge(&view, &namespace, it))),
            Err(error) => report.misconfigured(policy, Some(binding), &error),
        }
    }
    Ok(())
}

fn namespace_object(attributes: &Attributes<'_>) -> Result<Value> {
    if attributes.namespace.is_empty() {
        return Ok(Value::Null);
    }
    attributes.cluster.registry.known(NAMESPACES).unpack(&attributes.namespace_record()?.into())
}
