PriorityClass:
  {apiVersion: scheduling.k8s.io/v1, value: 70, globalDefault: false, preemptionPolicy: PreemptLowerPriority, description: Audits}
PriorityClass:system:
  apiVersion: scheduling.k8s.io/v1
  differential: {store: false}
  metadata: {name: system-node-critical}
  value: 2000001000
  globalDefault: true
