use crate::testing::{assert_creates, created, edited, row, write, yaml};

use skeg_core::Value;

use super::v1::{from_v2, to_v2};

fn autoscaler(changes: &str) -> Value {
    let spec = "{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 3}";
    edited(&yaml(&format!("{{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {spec}}}")), changes)
}

#[test]
fn a_metric_has_the_source_and_the_target_of_its_type() {
    assert_creates(
        &autoscaler(""),
        &[
            ("spec.minReplicas: 4", "Invalid spec.maxReplicas"),
            ("spec.minReplicas: 0", "Invalid spec.minReplicas, Forbidden spec.metrics"),
            ("spec.scaleTargetRef.apiVersion: v1", "Invalid spec.scaleTargetRef.apiVersion"),
            ("spec.metrics: [{type: Pods}]", "Required spec.metrics[0].pods"),
            (
                "spec.metrics: [{type: Resource, resource: {name: cpu, target: {type: Value}}}]",
                "Required spec.metrics[0].resource.target.averageUtilization",
            ),
            (
                "spec.behavior.scaleUp.policies: [{type: Pods, value: 1, periodSeconds: 1801}]",
                "Invalid spec.behavior.scaleUp.policies[0].periodSeconds",
            ),
        ],
    );
}

#[test]
fn version_one_is_defaulted_checked_and_shown_as_version_two() {
    let older = autoscaler("apiVersion: autoscaling/v1");
    assert_eq!(created(&older).at("spec.targetCPUUtilizationPercentage"), &Value::Int(80));
    assert_creates(
        &older,
        &[("spec.targetCPUUtilizationPercentage: 0", "Invalid spec.metrics[0].resource.target.averageUtilization")],
    );
    assert_eq!(row(&created(&older)), "sample|Deployment/a|cpu: <unknown>/80%|1|3|0|<unknown>");
}

#[test]
fn nothing_is_lost_on_the_way_through_version_one() {
    let old = created(&autoscaler(
        "spec.behavior.scaleDown.selectPolicy: Min, spec.metrics: [\
         {type: Pods, pods: {metric: {name: a, selector: {matchLabels: {b: c}}}, target: {type: AverageValue, averageValue: 1k}}}, \
         {type: Object, object: {describedObject: {kind: A, name: a}, metric: {name: a}, target: {type: Value, value: '2'}}}, \
         {type: External, external: {metric: {name: a, selector: {}}, target: {type: Value, value: '3'}}}, \
         {type: ContainerResource, containerResource: {name: cpu, container: a, target: {type: Utilization, averageUtilization: 4}}}, \
         {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 5}}}]",
    ));
    let status = "status.conditions: [{type: A, status: 'True'}], status.currentMetrics: \
                  [{type: Resource, resource: {name: cpu, current: {averageValue: 1m, averageUtilization: 6}}}]";
    let full = write(edited(&old, status), Some(&old), "status").0;
    let older = from_v2(full.clone());
    assert_eq!(older.at("status.currentCPUUtilizationPercentage"), &Value::Int(6));
    assert_eq!(to_v2(older), full);
}

#[test]
fn an_annotation_that_cannot_be_read_is_dropped() {
    for text in ["{", "7", r#"[{"pods": {"targetAverageValue": "much"}}]"#] {
        let changes = format!(
            "apiVersion: autoscaling/v1, metadata.annotations: {{autoscaling.alpha.kubernetes.io/metrics: '{text}'}}"
        );
        assert_eq!(created(&autoscaler(&changes)), created(&autoscaler("apiVersion: autoscaling/v1")));
    }
}
