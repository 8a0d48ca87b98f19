//! ResourceQuota.

use std::collections::BTreeSet;

use skeg_core::Value;

use crate::amounts::{check_amount, check_resource_name, is_standard, round_to_milli};
use crate::engine::{Column, Cursor, Declarations, Kind, types};

const COMPUTE: &[&str] = &["pods", "cpu", "memory", "limits.cpu", "limits.memory", "requests.cpu", "requests.memory"];

/// Each scope, the standard resources that it can limit, and whether it takes values.
const SCOPES: [(&str, &[&str], bool); 7] = [
    ("BestEffort", &["pods"], false),
    ("CrossNamespacePodAffinity", COMPUTE, false),
    ("NotBestEffort", COMPUTE, false),
    ("NotTerminating", COMPUTE, false),
    ("PriorityClass", COMPUTE, true),
    ("Terminating", COMPUTE, false),
    ("VolumeAttributesClass", &["persistentvolumeclaims", "requests.storage"], true),
];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        delete_returns_object: true,
        columns: &[
            Column::NAME,
            Column::computed("Request", "What is used of each quota on requests.", |quota| usage(quota, false)),
            Column::computed("Limit", "What is used of each quota on limits.", |quota| usage(quota, true)),
            Column::AGE,
        ],
        ..Kind::new("v1", "ResourceQuota")
    }],
    types: types! {
        "core.v1.ResourceQuotaSpec" {
            hard: Fill(round_to_milli), Each(&[Check(check_name), Check(check_amount)]);
            scopes: Check(check_scopes), EvenAbsent, OnUpdate, Check(keeps_scopes);
            scopeSelector: Check(check_selector);
        }
        "core.v1.ResourceQuotaStatus" {
            hard, used: Fill(round_to_milli), Each(&[Check(check_name), Check(check_amount)]);
        }
    },
};

fn is_standard_quota(name: &str) -> bool {
    is_standard(name) && name != "storage"
}

fn check_name(amount: &Cursor<'_>) {
    check_resource_name(amount);
    if !amount.name().contains('/') && !is_standard_quota(amount.name()) {
        amount.invalid_as(amount.name(), "must be a standard resource for quota");
    }
}

fn texts(list: &Value) -> BTreeSet<&str> {
    list.items().iter().map(Value::text).collect()
}

/// The scopes can limit every standard resource of the quota, and can hold together.
fn check_scope_set(at: &Cursor<'_>, scopes: &BTreeSet<&str>) {
    let hard = at.root().at("spec.hard").members();
    for (_, resources, _) in SCOPES.iter().filter(|(scope, ..)| scopes.contains(scope)) {
        let fits = hard.keys().all(|name| !is_standard_quota(name) || resources.contains(&name.as_str()));
        at.ensure(fits, "unsupported scope applied to resource");
    }
    for opposites in [["BestEffort", "NotBestEffort"], ["Terminating", "NotTerminating"]] {
        at.ensure(!opposites.iter().all(|scope| scopes.contains(scope)), "conflicting scopes");
    }
}

fn check_scopes(scopes: &Cursor<'_>) {
    let known = scopes.items().all(|scope| SCOPES.iter().any(|(name, ..)| scope.is(name)));
    scopes.ensure(known, "unsupported scope");
    check_scope_set(scopes, &texts(scopes.value()));
}

fn keeps_scopes(scopes: &Cursor<'_>) {
    scopes.ensure(texts(scopes.value()) == texts(scopes.old().value()), "field is immutable");
}

fn check_selector(selector: &Cursor<'_>) {
    let expressions = selector.get("matchExpressions");
    expressions.items().for_each(|expression| check_expression(&expression.named("")));
    let scopes = expressions.items().map(|expression| expression.at("scopeName").text()).collect();
    check_scope_set(&expressions.showing(selector.value()), &scopes);
}

fn check_expression(expression: &Cursor<'_>) {
    let [scope, operator, values] = ["scopeName", "operator", "values"].map(|field| expression.get(field));
    match SCOPES.iter().find(|(name, ..)| scope.is(name)) {
        None => scope.invalid("unsupported scope"),
        Some((.., takes_values)) => operator.ensure(
            *takes_values || operator.is("Exists"),
            "must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, ResourceQuotaScopeNotTerminating, \
             ResourceQuotaScopeBestEffort, ResourceQuotaScopeNotBestEffort or \
             ResourceQuotaScopeCrossNamespacePodAffinity",
        ),
    }
    match operator.text() {
        "In" | "NotIn" => {
            values.require("must be at least one value when `operator` is 'In' or 'NotIn' for scope selector");
        }
        "Exists" | "DoesNotExist" => values.ensure(
            values.is_zero(),
            "must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector",
        ),
        _ => operator.invalid("not a valid selector operator"),
    }
}

fn usage(quota: &Cursor<'_>, of_limits: bool) -> Value {
    let hard = quota.at("status.hard").members().iter().filter(|(name, _)| name.starts_with("limits.") == of_limits);
    let used = |name: &str| quota.at("status.used")[name].as_str().unwrap_or("0");
    let parts: Vec<_> = hard.map(|(name, most)| format!("{name}: {}/{}", used(name), most.text())).collect();
    parts.join(", ").into()
}
