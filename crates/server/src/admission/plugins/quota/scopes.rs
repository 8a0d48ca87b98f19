//! Which objects a quota with scopes is about.

use skeg_core::Value;

use crate::registry::{CLAIMS, PODS, Served};

pub(super) fn cover(quota: &Value, served: &Served, object: &Value) -> bool {
    let plain = quota.at("spec.scopes").items().iter().map(|scope| (scope, "Exists", &[][..]));
    let selected = quota.at("spec.scopeSelector.matchExpressions").items().iter();
    let selected = selected.map(|scope| (&scope["scopeName"], scope["operator"].text(), scope["values"].items()));
    plain.chain(selected).all(|(scope, operator, values)| {
        let selects = |class: &Value| match operator {
            "In" => values.contains(class),
            "NotIn" => !values.contains(class),
            "DoesNotExist" => class.is_zero(),
            _ => !class.is_zero(),
        };
        let spec = &object["spec"];
        match scope.text() {
            "VolumeAttributesClass" => served.is(CLAIMS) && selects(&spec["volumeAttributesClassName"]),
            _ if !served.is(PODS) => false,
            "Terminating" => !spec["activeDeadlineSeconds"].is_null(),
            "NotTerminating" => spec["activeDeadlineSeconds"].is_null(),
            "BestEffort" => object.at("status.qosClass") == "BestEffort",
            "NotBestEffort" => object.at("status.qosClass") != "BestEffort",
            "PriorityClass" => selects(&spec["priorityClassName"]),
            "CrossNamespacePodAffinity" => looks_at_other_namespaces(&spec["affinity"]),
            _ => false,
        }
    })
}

fn looks_at_other_namespaces(affinity: &Value) -> bool {
    let mut terms = ["podAffinity", "podAntiAffinity"].into_iter().flat_map(|kind| {
        let preferred = affinity[kind]["preferredDuringSchedulingIgnoredDuringExecution"].items().iter();
        let required = affinity[kind]["requiredDuringSchedulingIgnoredDuringExecution"].items();
        preferred.map(|weighted| &weighted["podAffinityTerm"]).chain(required)
    });
    terms.any(|term| !term["namespaces"].is_null() || !term["namespaceSelector"].is_null())
}
