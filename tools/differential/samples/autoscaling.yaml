_target: &target {apiVersion: apps/v1, kind: StatefulSet, name: ledger}
_metric: &metric {name: entries, selector: {matchLabels: {book: main}}}

HorizontalPodAutoscaler:
  apiVersion: autoscaling/v2
  spec:
    scaleTargetRef: *target
    minReplicas: 3
    maxReplicas: 8
    metrics:
    - {type: ContainerResource, containerResource: {name: memory, container: main, target: {type: AverageValue, averageValue: 1Gi}}}
    - {type: Object, object: {describedObject: *target, metric: *metric, target: {type: Value, value: "40"}}}
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 55}}}
    behavior:
      scaleUp: {stabilizationWindowSeconds: 30, selectPolicy: Max, policies: [{type: Pods, value: 2, periodSeconds: 20}], tolerance: 50m}
      scaleDown: {selectPolicy: Disabled}
  status:
    observedGeneration: 1
    lastScaleTime: "2020-06-07T08:09:10Z"
    currentReplicas: 4
    desiredReplicas: 5
    currentMetrics:
    - {type: ContainerResource, containerResource: {name: memory, container: main, current: {averageValue: 2Gi, averageUtilization: 9}}}
    - {type: Object, object: {describedObject: *target, metric: *metric, current: {value: "41", averageValue: "3"}}}
    - {type: Resource, resource: {name: cpu, current: {averageValue: 200m, averageUtilization: 60}}}
    conditions: [{type: AbleToScale, status: "True", reason: Ready, message: Fine, lastTransitionTime: "2020-06-07T08:09:10Z"}]
HorizontalPodAutoscaler:external:
  apiVersion: autoscaling/v2
  spec:
    scaleTargetRef: {apiVersion: v1, kind: ReplicationController, name: ledger}
    maxReplicas: 8
    metrics:
    - {type: External, external: {metric: *metric, target: {type: AverageValue, averageValue: "6"}}}
    - {type: Pods, pods: {metric: *metric, target: {type: AverageValue, averageValue: "6"}}}
  status:
    desiredReplicas: 1
    currentMetrics:
    - {type: External, external: {metric: *metric, current: {value: "9", averageValue: "7"}}}
    - {type: Pods, pods: {metric: *metric, current: {averageValue: "7"}}}
HorizontalPodAutoscaler:memory:
  apiVersion: autoscaling/v2
  spec:
    scaleTargetRef: *target
    maxReplicas: 8
    metrics:
    - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
    - {type: External, external: {metric: {name: queue}, target: {type: Value, value: "6"}}}
HorizontalPodAutoscaler:v1:
  apiVersion: autoscaling/v1
  spec: {scaleTargetRef: *target, minReplicas: 3, maxReplicas: 8, targetCPUUtilizationPercentage: 55}
  status: {currentReplicas: 4, desiredReplicas: 5, currentCPUUtilizationPercentage: 60, lastScaleTime: "2020-06-07T08:09:10Z"}
HorizontalPodAutoscaler:annotated:
  apiVersion: autoscaling/v1
  metadata:
    annotations:
      autoscaling.alpha.kubernetes.io/metrics: >-
        [{"type":"Pods","pods":{"metricName":"entries","targetAverageValue":"6","selector":{"matchLabels":{"a":"b"}}}},
        {"type":"Object","object":{"target":{"kind":"Job","name":"a","apiVersion":"batch/v1"},"metricName":"b","targetValue":"1","averageValue":"2"}},
        {"type":"External","external":{"metricName":"queue","metricSelector":{},"targetValue":"6"}},
        {"type":"ContainerResource","containerResource":{"name":"cpu","container":"a","targetAverageUtilization":5}}]
      autoscaling.alpha.kubernetes.io/behavior: >-
        {"ScaleUp":{"StabilizationWindowSeconds":0,"SelectPolicy":"Max","Policies":[{"Type":"Pods","Value":4,"PeriodSeconds":15}]}}
  spec: {scaleTargetRef: *target, maxReplicas: 8}
