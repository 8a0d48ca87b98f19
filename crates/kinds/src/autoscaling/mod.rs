//! HorizontalPodAutoscaler. Version 1 is stored, checked and shown as version 2.

mod targets;
#[cfg(test)]
mod tests;
mod v1;

use skeg_core::names::path_segment;
use skeg_core::{Value, map};

use crate::StoredAs;
use crate::amounts::check_container_resource_name;
use crate::engine::{Column, Cursor, Declarations, Kind, Rule, types};

/// Each type of metric, and the field that describes it.
const SOURCES: [(&str, &str); 5] = [
    ("Object", "object"),
    ("External", "external"),
    ("Pods", "pods"),
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
];

const POSITIVE: Rule = Rule::Holds(|count| count.int() > 0, "must be greater than 0");
const ABOVE_ZERO: Rule = Rule::Holds(|count| count.int() > 0, "must be greater than zero");

const AUTOSCALER: Kind = Kind {
    columns: &[
        Column::NAME,
        Column::computed("Reference", "What it scales.", |autoscaler| {
            let target = autoscaler.at("spec.scaleTargetRef");
            format!("{}/{}", target["kind"].text(), target["name"].text()).into()
        }),
        Column::computed("Targets", "The first metrics, as measured and as wanted.", targets::shown),
        Column::computed("MinPods", "The fewest replicas.", |autoscaler| {
            autoscaler.at("spec.minReplicas").to_string().into()
        }),
        Column::at("MaxPods", "spec.maxReplicas").typed("string"),
        Column::at("Replicas", "status.currentReplicas").typed("string"),
        Column::AGE,
    ],
    ..Kind::new("autoscaling/v2", "HorizontalPodAutoscaler")
};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        AUTOSCALER,
        Kind {
            api_version: "autoscaling/v1",
            stored_as: Some(StoredAs { api_version: "autoscaling/v2", to_stored: v1::to_v2, from_stored: v1::from_v2 }),
            ..AUTOSCALER
        },
    ],
    types: types! {
        "autoscaling.v1.HorizontalPodAutoscalerSpec" {
            minReplicas: Default(&1);
        }
        "autoscaling.v2.HorizontalPodAutoscaler" {
            self: Fill(v1::drop_annotations);
        }
        "autoscaling.v2.HorizontalPodAutoscalerSpec" {
            self: Fill(default_metrics);
            minReplicas: Default(&1), AtLeast(1);
            maxReplicas: POSITIVE, Check(is_at_least_min);
            scaleTargetRef: Nested, Check(names_a_group);
            metrics: Nested, Check(can_scale_from_zero);
            behavior: Fill(default_behavior);
        }
        "autoscaling.v2.CrossVersionObjectReference" {
            kind, name: Required, Form(path_segment);
            apiVersion: Check(|version| _ = crate::formats::check_group_version(version));
        }
        "autoscaling.v2.MetricSpec" {
            type: Needed("must specify a metric source type");
            type: OneOf(&["ContainerResource", "External", "Object", "Pods", "Resource"]);
            object, external, pods, resource, containerResource: Unchecked;
            self: Check(check_source);
        }
        "autoscaling.v2.ObjectMetricSource" {
            describedObject, metric: Nested;
            target: Nested, Check(has_value_or_average);
        }
        "autoscaling.v2.ExternalMetricSource" {
            metric: Nested;
            target: Nested, Check(has_one_value);
        }
        "autoscaling.v2.PodsMetricSource" {
            metric, target: Nested;
            target.averageValue: Needed("must specify a positive target averageValue");
        }
        "autoscaling.v2.ContainerResourceMetricSource" {
            name: IfNotZero, Check(check_container_resource);
            container: Needed("must specify a container"), Form(skeg_core::names::dns_label);
        }
        "autoscaling.v2.ResourceMetricSource", "autoscaling.v2.ContainerResourceMetricSource" {
            name: Needed("must specify a resource name");
            target: Nested, Check(has_one_average);
        }
        "autoscaling.v2.MetricIdentifier" {
            name: Needed("must specify a metric name"), Form(path_segment);
            selector: Unchecked;
        }
        "autoscaling.v2.MetricTarget" {
            type: Needed("must specify a metric target type");
            type: Holds(
                |kind| matches!(kind.text(), "Utilization" | "Value" | "AverageValue"),
                "must be either Utilization, Value, or AverageValue"
            );
            value, averageValue: Check(|amount| amount.ensure(amount.quantity().sign() > 0, "must be positive"));
            averageUtilization: POSITIVE;
        }
        "autoscaling.v2.HorizontalPodAutoscalerBehavior" {
            scaleUp, scaleDown: Nested;
        }
        "autoscaling.v2.HPAScalingRules" {
            tolerance: Dropped;
            stabilizationWindowSeconds:
                Holds(|seconds| seconds.int() >= 0, "must be greater than or equal to zero"),
                Holds(|seconds| seconds.int() <= 3600, "must be less than or equal to 3600");
            selectPolicy: Default(&"Max"), OneOf(&["Disabled", "Max", "Min"]);
        }
        "autoscaling.v2.HPAScalingPolicy" {
            type: OneOf(&["Percent", "Pods"]);
            value: ABOVE_ZERO;
            periodSeconds: ABOVE_ZERO, Holds(|seconds| seconds.int() <= 1800, "must be less than or equal to 1800");
        }
        "autoscaling.v2.HorizontalPodAutoscalerStatus" {
            currentReplicas, desiredReplicas: NonNegative;
            currentMetrics: Unchecked;
        }
    },
};

fn cpu_metric(utilization: i64) -> Value {
    let target = map! { "type": "Utilization", "averageUtilization": utilization };
    map! { "type": "Resource", "resource": map! { "name": "cpu", "target": target } }
}

fn default_metrics(spec: &mut Value) {
    spec.set_default("metrics", vec![cpu_metric(80)]);
}

fn default_behavior(behavior: &mut Value) {
    let policy = |kind: &str, amount: i64| map! { "type": kind, "value": amount, "periodSeconds": 15 };
    behavior.set_default("scaleUp.stabilizationWindowSeconds", 0);
    behavior.set_default("scaleUp.policies", vec![policy("Pods", 4), policy("Percent", 100)]);
    behavior.set_default("scaleDown.policies", vec![policy("Percent", 100)]);
}

fn is_at_least_min(most: &Cursor<'_>) {
    most.ensure(most.int() >= most.parent().at("minReplicas").int(), "must be greater than or equal to `minReplicas`");
}

fn names_a_group(target: &Cursor<'_>) {
    let version = target.get("apiVersion");
    let groupless =
        skeg_core::split_api_version(version.text()).0.is_empty() && version.text().matches('/').count() < 2;
    version.ensure(!groupless || target.get("kind").is("ReplicationController"), "apiVersion must specify API group");
}

fn can_scale_from_zero(metrics: &Cursor<'_>) {
    let needs_no_pod = metrics.items().any(|metric| metric.get("type").is_any(&["Object", "External"]));
    if metrics.parent().at("minReplicas").int() == 0 && !needs_no_pod {
        metrics.forbidden("must specify at least one Object or External metric to support scaling to zero replicas");
    }
}

fn check_source(metric: &Cursor<'_>) {
    let fields = SOURCES.map(|(_, field)| field);
    let present = metric.set_among(&fields);
    present.clone().take(1).for_each(|source| source.validate());
    let wanted = SOURCES.iter().find(|(kind, _)| metric.get("type").is(kind)).map(|(_, field)| *field);
    if let Some(wanted) = wanted {
        metric.get(wanted).require("must populate information for the given metric source");
    }
    if present.clone().count() > 1 {
        let others = present.filter(|source| Some(source.name()) != wanted);
        others.for_each(|other| other.forbidden("must populate the given metric source only"));
    }
}

fn check_container_resource(name: &Cursor<'_>) {
    check_container_resource_name(&name.member(name.text()).reported_at(*name.path()));
}

fn has_value_or_average(target: &Cursor<'_>) {
    if !target.get("value").is_set() {
        target.get("averageValue").require("must set either a target value or averageValue");
    }
}

fn has_one_value(target: &Cursor<'_>) {
    if !target.get("value").is_set() {
        target.get("averageValue").require("must set either a target value for metric or a per-pod target");
    } else if target.get("averageValue").is_set() {
        target.get("value").forbidden("may not set both a target value for metric and a per-pod target");
    }
}

fn has_one_average(target: &Cursor<'_>) {
    let (amount, utilization) = (target.get("averageValue"), target.get("averageUtilization"));
    if !amount.is_set() {
        utilization.require("must set either a target raw value or a target utilization");
    } else if utilization.is_set() {
        amount.forbidden("may not set both a target raw value and a target utilization");
    }
}
