//! Where a pod may run: node selectors, affinity, spreading, tolerations and gates.

use std::collections::BTreeMap;

use skeg_core::field::FieldError;
use skeg_core::names::{dns_label, dns_subdomain, label_value, qualified_name};
use skeg_core::{Value, map};

use crate::engine::{Cursor, Declarations, Rule, Seen, types};
use crate::meta::selector::check_operands;

pub(super) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(super) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

const POSITIVE: Rule = Rule::Holds(|count| count.int() > 0, "must be greater than zero");

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "core.v1.NodeSelector" {
            nodeSelectorTerms: Needed("must have at least one node selector term"), Each(&[Nested, Check(check_values)]);
        }
        "core.v1.NodeSelectorTerm" {
            matchExpressions: Each(&[Check(check_label_requirement)]);
            matchFields: Each(&[Check(check_field_requirement)]);
        }
        "core.v1.PreferredSchedulingTerm", "core.v1.WeightedPodAffinityTerm" {
            weight: Holds(|weight| (1..=100).contains(&weight.int()), "must be in the range 1-100");
        }
        "core.v1.PodAffinityTerm" {
            labelSelector, namespaceSelector: Nested;
            namespaces: Named("namespace"), Each(&[Named(""), Form(dns_label)]);
            matchLabelKeys, mismatchLabelKeys: Check(check_label_keys);
            matchLabelKeys: Check(check_keys_are_new), Check(check_keys_are_not_mismatched);
            topologyKey: Needed("can not be empty");
            topologyKey: Form(qualified_name);
        }
        "core.v1.TopologySpreadConstraint" {
            maxSkew: POSITIVE;
            topologyKey: Needed("can not be empty");
            whenUnsatisfiable: OneOf(&["DoNotSchedule", "ScheduleAnyway"]);
            minDomains: POSITIVE, Check(check_min_domains);
            nodeAffinityPolicy, nodeTaintsPolicy: OneOf(&["Honor", "Ignore"]);
            matchLabelKeys: Check(check_label_keys), Check(check_keys_are_new);
        }
        "core.v1.Toleration" {
            key: Form(qualified_name);
            self: Check(check_toleration);
            effect: OneOf(&["NoSchedule", "PreferNoSchedule", "NoExecute"]);
        }
    },
};

fn check_label_requirement(requirement: &Cursor<'_>) {
    let values = requirement.get("values");
    if !requirement.get("operator").is_any(&["Gt", "Lt"]) {
        check_operands(requirement);
    } else if values.len() != 1 {
        values.required("must be specified single value when `operator` is 'Lt' or 'Gt'");
    }
    requirement.get("key").form(qualified_name);
}

/// Only a required term must have values that a label could have.
fn check_values(term: &Cursor<'_>) {
    for requirement in term.get("matchExpressions").items() {
        requirement.get("values").items().for_each(|value| value.form(label_value));
    }
}

fn check_field_requirement(requirement: &Cursor<'_>) {
    let (key, operator, values) = (requirement.get("key"), requirement.get("operator"), requirement.get("values"));
    if !operator.is_any(&["In", "NotIn"]) {
        operator.invalid("not a valid selector operator");
    } else if values.len() != 1 {
        values.required("must be only one value when `operator` is 'In' or 'NotIn' for node field selector");
    }
    if key.is("metadata.name") {
        values.items().for_each(|value| value.form(dns_subdomain));
    } else {
        key.invalid("not a valid field selector key");
    }
}

fn check_label_keys(keys: &Cursor<'_>) {
    if keys.parent().at("labelSelector").is_null() {
        keys.forbidden("must not be specified when labelSelector is not set");
    } else {
        keys.items().for_each(|key| key.form(qualified_name));
    }
}

/// A key has by now been merged into the selector, so it was there before if it is there twice.
fn check_keys_are_new(keys: &Cursor<'_>) {
    let term = keys.parent();
    let positions: BTreeMap<_, _> = keys.items().enumerate().map(|(index, key)| (key.text(), index)).collect();
    let mut seen: Seen<_> = term.at("labelSelector.matchLabels").members().keys().map(|key| key.as_str()).collect();
    for key in term.at("labelSelector.matchExpressions").items().iter().map(|expression| expression["key"].text()) {
        if let (false, Some(&index)) = (seen.insert(key), positions.get(key)) {
            keys.named("").item(index).invalid("exists in both matchLabelKeys and labelSelector");
        }
    }
}

fn check_keys_are_not_mismatched(keys: &Cursor<'_>) {
    let mismatched: Seen<_> = keys.parent().at("mismatchLabelKeys").items().iter().map(Value::text).collect();
    for key in keys.items().filter(|key| mismatched.contains(&key.text())) {
        key.invalid("exists in both matchLabelKeys and mismatchLabelKeys");
    }
}

fn check_min_domains(domains: &Cursor<'_>) {
    let action = domains.parent().at("whenUnsatisfiable").text();
    if action != "DoNotSchedule" {
        domains.invalid(format!("can only use minDomains if whenUnsatisfiable=DoNotSchedule, not {action}"));
    }
}

/// Of two constraints with the same key and action, the earlier is reported.
pub(super) fn check_spreads_differ(spreads: &Cursor<'_>) {
    let mut later = Seen::default();
    for spread in spreads.items().rev() {
        let (key, action) = (spread.at("topologyKey").text(), spread.at("whenUnsatisfiable").text());
        if !later.insert((key, action)) {
            let path = spread.path().field("{topologyKey, whenUnsatisfiable}");
            spread.report(FieldError::duplicate(path, format!("{{{key}, {action}}}")));
        }
    }
}

fn check_toleration(toleration: &Cursor<'_>) {
    let (operator, effect) = (toleration.get("operator"), toleration.get("effect"));
    if toleration.at("key").is_zero() && !operator.is("Exists") {
        operator.invalid("operator must be Exists when `key` is empty, which means \"match all values and all keys\"");
    }
    if toleration.get("tolerationSeconds").is_set() && !effect.is("NoExecute") {
        effect.invalid("effect must be 'NoExecute' when `tolerationSeconds` is set");
    }
    let value = toleration.get("value").named("operator");
    match operator.text() {
        "" | "Equal" => match &label_value(value.text())[..] {
            [] => {}
            problems => value.invalid(problems.join(";")),
        },
        "Exists" => value.ensure(value.is_zero(), "value must be empty when `operator` is 'Exists'"),
        _ => operator.not_supported(&["Equal", "Exists"]),
    }
}

pub(super) fn check_gates(gates: &Cursor<'_>) {
    let mut names = Seen::default();
    for gate in gates.items() {
        let name = gate.get("name").named("");
        name.form(qualified_name);
        if !names.insert(gate.at("name").text()) {
            name.duplicate();
        }
    }
}

/// Turns each `matchLabelKeys` and `mismatchLabelKeys` of a new pod into requirements on its own labels' values.
pub(super) fn merge_label_keys(pod: &mut Value) {
    if pod["spec"]["affinity"].is_null() && pod["spec"]["topologySpreadConstraints"].is_null() {
        return;
    }
    let labels = pod.at("metadata.labels").clone();
    let merge = |term: &mut Value| {
        for (list, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
            let present = term[list].items().iter().filter_map(|key| Some((key, labels.get(key.text())?)));
            let added: Vec<_> =
                present.map(|(key, value)| map! { "key": key, "operator": operator, "values": vec![value] }).collect();
            if let Some(selector) = term.get_mut("labelSelector").filter(|_| !added.is_empty()) {
                selector.make_at("matchExpressions").make_list().extend(added);
            }
        }
    };
    for side in ["spec.affinity.podAffinity", "spec.affinity.podAntiAffinity"] {
        let Some(affinity) = pod.at_mut(side) else { continue };
        affinity.each_mut(REQUIRED).for_each(merge);
        affinity.each_mut(PREFERRED).filter_map(|term| term.get_mut("podAffinityTerm")).for_each(merge);
    }
    pod.each_mut("spec.topologySpreadConstraints").for_each(merge);
}
