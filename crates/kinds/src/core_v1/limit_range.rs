//! LimitRange.

use std::collections::BTreeSet;

use skeg_core::names::qualified_name;
use skeg_core::{Quantity, Value};

use crate::amounts::{can_overcommit, check_container_resource_name, check_resource_name, round_to_milli};
use crate::engine::{Cursor, Declarations, Kind, types};

const LISTS: [&str; 5] = ["max", "min", "default", "defaultRequest", "maxLimitRequestRatio"];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind { create_on_update: true, ..Kind::new("v1", "LimitRange") }],
    types: types! {
        "core.v1.LimitRangeSpec" {
            limits: Unique("type");
        }
        "core.v1.LimitRangeItem" {
            self: Fill(derive_container_defaults);
            type: Check(check_type);
            default, defaultRequest: When(is_for_pods), Forbidden("may not be specified when `type` is 'Pod'");
            max, min, default, defaultRequest, maxLimitRequestRatio: Fill(round_to_milli), Each(&[Check(check_name)]);
            self: Check(check_amounts);
        }
    },
};

fn derive_container_defaults(limit: &mut Value) {
    if limit["type"] != "Container" {
        return;
    }
    for (derived, source) in [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")] {
        let amounts = limit[source].members().iter().chain(limit[derived].members()).cloned();
        limit.set(derived, Some(Value::Map(amounts.collect())).filter(|amounts| !amounts.is_zero()));
    }
}

fn is_for_pods(list: &Cursor<'_>) -> bool {
    list.parent().get("type").is("Pod")
}

fn check_type(kind: &Cursor<'_>) {
    if kind.passes(|| kind.form(qualified_name)) && !kind.text().contains('/') {
        let standard = kind.is_any(&["Pod", "Container", "PersistentVolumeClaim"]);
        kind.ensure(standard, "must be a standard limit type or fully qualified");
    }
}

/// Whether a list counts. A Pod's defaults are refused whole, and not looked into.
fn is_considered(list: &Cursor<'_>) -> bool {
    !(list.name().starts_with("default") && is_for_pods(list))
}

fn check_name(amount: &Cursor<'_>) {
    match amount.parent().parent().at("type").text() {
        _ if !is_considered(&amount.parent()) => {}
        "Pod" | "Container" => check_container_resource_name(amount),
        _ => check_resource_name(amount),
    }
}

fn check_amounts(limit: &Cursor<'_>) {
    let bounds_storage = ["min", "max"].iter().any(|bound| limit.at(bound).get("storage").is_some());
    if limit.get("type").is("PersistentVolumeClaim") && !bounds_storage {
        limit.below("limits").required("either minimum or maximum storage value is required, but neither was provided");
    }
    let names: BTreeSet<_> = LISTS.iter().flat_map(|list| limit.at(list).members().keys()).collect();
    names.into_iter().for_each(|name| check_resource(limit, name));
}

/// One resource's amounts are in order: min, default request, default, max.
fn check_resource(limit: &Cursor<'_>, name: &str) {
    let amount = |list: &str| -> Option<Quantity> {
        limit.at(list).get(name).filter(|_| is_considered(&limit.get(list)))?.text().parse().ok()
    };
    let refuse = |list: &str, shown: Quantity, detail: String| {
        limit.get(list).member(name).invalid_as(shown.to_string(), detail);
    };
    // The lesser and the greater, each with its name in the message; then where to report, and what to show.
    for ((lesser, lesser_name), (greater, greater_name), at, shown) in [
        (("min", "min"), ("max", "max"), "min", "min"),
        (("min", "min"), ("defaultRequest", "default request"), "defaultRequest", "defaultRequest"),
        (("defaultRequest", "default request"), ("max", "max"), "defaultRequest", "defaultRequest"),
        (("defaultRequest", "default request"), ("default", "default limit"), "defaultRequest", "defaultRequest"),
        (("min", "min"), ("default", "default"), "default", "min"),
        (("default", "default"), ("max", "max"), "default", "max"),
    ] {
        if let (Some(low), Some(high), Some(shown)) = (amount(lesser), amount(greater), amount(shown))
            && low > high
        {
            refuse(at, shown, format!("{lesser_name} value {low} is greater than {greater_name} value {high}"));
        }
    }
    if let Some(ratio) = amount("maxLimitRequestRatio") {
        if ratio < Quantity::from(1) {
            refuse("maxLimitRequestRatio", ratio, format!("ratio {ratio} is less than 1"));
        }
        if let Some(widest) = amount("max").zip(amount("min")).map(|(max, min)| max.to_f64() / min.to_f64())
            && ratio.to_f64() > widest
        {
            refuse("maxLimitRequestRatio", ratio, format!("ratio {ratio} is greater than max/min = {widest:.6}"));
        }
    }
    if let (Some(default), Some(request)) = (amount("default"), amount("defaultRequest"))
        && default != request
        && !can_overcommit(name)
    {
        let detail = format!("default value {default} must equal to defaultRequest value {request} in {name}");
        refuse("defaultRequest", request, detail);
    }
}
