//! Version 1 has a field only for CPU utilization. It carries the rest as JSON in annotations.

use skeg_core::{Map, Value, map};
use skeg_schema::conform;

use super::{SOURCES, cpu_metric};
use crate::embedded::parse_json;
use crate::engine::{conformed, schema_of};

const PREFIX: &str = "autoscaling.alpha.kubernetes.io/";
const V2: &str = "autoscaling.v2.HorizontalPodAutoscaler";

/// A field of version 2, the annotation that carries it, and its conversions to and from that annotation's JSON.
struct Carried {
    path: &'static str,
    annotation: &'static str,
    write: fn(&Value) -> Value,
    read: fn(&Value) -> Value,
}

const CARRIED: [Carried; 4] = [
    Carried {
        path: "spec.metrics",
        annotation: "metrics",
        write: |metrics| metrics.items().iter().map(|metric| flatten(metric, WANTED)).collect(),
        read: |metrics| metrics.items().iter().map(|metric| with_target_types(nest(metric, WANTED))).collect(),
    },
    Carried {
        path: "spec.behavior",
        annotation: "behavior",
        write: |behavior| recased(&with_unset_rules(behavior), str::make_ascii_uppercase),
        read: |behavior| recased(behavior, str::make_ascii_lowercase),
    },
    Carried {
        path: "status.currentMetrics",
        annotation: "current-metrics",
        write: |metrics| metrics.items().iter().map(|metric| flatten(metric, MEASURED)).collect(),
        read: |metrics| metrics.items().iter().map(|metric| nest(metric, MEASURED)).collect(),
    },
    Carried { path: "status.conditions", annotation: "conditions", write: Value::clone, read: Value::clone },
];

/// Some sources, a path in version 2, its name in version 1, and whether version 1 has it even when it is zero.
type Renaming = (&'static [&'static str], &'static str, &'static str, bool);

const RESOURCES: &[&str] = &["resource", "containerResource"];

const NAMING: &[Renaming] = &[
    (&["object"], "describedObject", "target", false),
    (&["object", "pods", "external"], "metric.name", "metricName", false),
    (&["object", "pods"], "metric.selector", "selector", false),
    (&["external"], "metric.selector", "metricSelector", false),
    (RESOURCES, "name", "name", false),
    (&["containerResource"], "container", "container", false),
];

const WANTED: &[Renaming] = &[
    (&["object"], "target.value", "targetValue", true),
    (&["object"], "target.averageValue", "averageValue", false),
    (&["pods"], "target.averageValue", "targetAverageValue", true),
    (&["external"], "target.value", "targetValue", false),
    (&["external", "resource", "containerResource"], "target.averageValue", "targetAverageValue", false),
    (RESOURCES, "target.averageUtilization", "targetAverageUtilization", false),
];

const MEASURED: &[Renaming] = &[
    (&["object", "external"], "current.value", "currentValue", true),
    (&["object"], "current.averageValue", "averageValue", false),
    (&["external"], "current.averageValue", "currentAverageValue", false),
    (&["pods", "resource", "containerResource"], "current.averageValue", "currentAverageValue", true),
    (RESOURCES, "current.averageUtilization", "currentAverageUtilization", false),
];

pub(super) fn from_v2(mut autoscaler: Value) -> Value {
    let wanted = autoscaler.at("spec.metrics").items().iter().find_map(|metric| cpu_share(metric, "target"));
    let measured =
        autoscaler.at("status.currentMetrics").items().iter().rev().find_map(|each| cpu_share(each, "current"));
    autoscaler.set("spec.targetCPUUtilizationPercentage", wanted);
    autoscaler.set("status.currentCPUUtilizationPercentage", measured);
    if let Some(Value::List(metrics)) = autoscaler.at_mut("spec.metrics") {
        metrics.retain(|metric| cpu_share(metric, "target").is_none());
    }
    for Carried { path, annotation, write, .. } in CARRIED {
        if let Some(field) = autoscaler.remove(path).filter(|field| !field.is_zero()) {
            let annotations = autoscaler.make_at("metadata.annotations").make_map();
            annotations.insert(format!("{PREFIX}{annotation}"), write(&field).to_string());
        }
    }
    conformed(autoscaler, "autoscaling.v1.HorizontalPodAutoscaler")
}

pub(super) fn to_v2(mut autoscaler: Value) -> Value {
    if let Some(share) = autoscaler.remove("status.currentCPUUtilizationPercentage") {
        let cpu = map! { "name": "cpu", "current": map! { "averageUtilization": share } };
        autoscaler.set("status.currentMetrics", vec![map! { "type": "Resource", "resource": cpu }]);
    }
    for carried in &CARRIED {
        if let Some(field) = read_annotation(&autoscaler, carried) {
            autoscaler.set(carried.path, field);
        }
    }
    if let Some(share) = autoscaler.remove("spec.targetCPUUtilizationPercentage") {
        autoscaler.make_at("spec.metrics").make_list().push(cpu_metric(share.int()));
    }
    drop_annotations(&mut autoscaler);
    conformed(autoscaler, V2)
}

/// Version 2 has the fields themselves, so there the annotations could only contradict them.
pub(super) fn drop_annotations(autoscaler: &mut Value) {
    let Some(Value::Map(annotations)) = autoscaler.at_mut("metadata.annotations") else { return };
    annotations.retain(|key, _| !CARRIED.iter().any(|carried| key.strip_prefix(PREFIX) == Some(carried.annotation)));
    if annotations.is_empty() {
        autoscaler.remove("metadata.annotations");
    }
}

/// An annotation that cannot be read counts as missing.
fn read_annotation(autoscaler: &Value, carried: &Carried) -> Option<Value> {
    let text = autoscaler.annotation(&format!("{PREFIX}{}", carried.annotation))?;
    let opening = if carried.annotation == "behavior" { '{' } else { '[' };
    let mut holder = Value::Null;
    holder.set(carried.path, (carried.read)(&parse_json(text.as_bytes(), opening).ok()?));
    conform(&mut holder, &schema_of(V2)).ok()?;
    holder.remove(carried.path).filter(|field| !field.is_zero())
}

fn cpu_share(metric: &Value, side: &str) -> Option<i64> {
    let is_cpu = metric["type"] == "Resource" && metric.at("resource.name") == "cpu";
    metric["resource"][side]["averageUtilization"].as_i64().filter(|_| is_cpu)
}

fn convert(metric: &Value, amounts: &[Renaming], ends: impl Fn(&Renaming) -> (&str, &str)) -> Value {
    let mut converted = map! { "type": metric["type"].text() };
    for renaming @ (sources, _, _, always) in NAMING.iter().chain(amounts) {
        let (from, to) = ends(renaming);
        for &source in sources.iter().filter(|source| !metric[source].is_null()) {
            let value = metric[source].at(from);
            converted.make_at(source).set(to, if *always && value.is_null() { "0".into() } else { value.clone() });
        }
    }
    converted
}

fn flatten(metric: &Value, amounts: &[Renaming]) -> Value {
    convert(metric, amounts, |&(_, nested, flat, _)| (nested, flat))
}

fn nest(metric: &Value, amounts: &[Renaming]) -> Value {
    convert(metric, amounts, |&(_, nested, flat, _)| (flat, nested))
}

/// Version 1 has no type of target: it follows from the amounts that are set.
fn with_target_types(mut metric: Value) -> Value {
    for (_, field) in SOURCES {
        let Some(source) = metric.get_mut(field) else { continue };
        let has = |amount: &str| !source["target"][amount].is_null();
        let kind = match field {
            "object" if !has("averageValue") => "Value",
            "external" if has("value") => "Value",
            _ if has("averageUtilization") => "Utilization",
            _ => "AverageValue",
        };
        source.set("target.type", kind);
    }
    metric
}

/// The annotation spells out what is unset.
fn with_unset_rules(behavior: &Value) -> Value {
    let mut behavior = behavior.clone();
    for (_, rules) in behavior.make_map().iter_mut() {
        for field in ["stabilizationWindowSeconds", "tolerance"] {
            rules.make_map().entry(field);
        }
    }
    behavior
}

/// `value`, with `recase` applied to the first letter of every key.
fn recased(value: &Value, recase: fn(&mut str)) -> Value {
    match value {
        Value::List(items) => items.iter().map(|item| recased(item, recase)).collect(),
        Value::Map(members) => {
            let members = members.iter().map(|(key, member)| {
                let mut key = key.clone();
                key.get_mut(..1).map(recase);
                (key, recased(member, recase))
            });
            members.collect::<Map>().into()
        }
        scalar => scalar.clone(),
    }
}
