PodDisruptionBudget:
  apiVersion: policy/v1
  spec:
    minAvailable: 2
    unhealthyPodEvictionPolicy: IfHealthyBudget
    selector: {matchLabels: {example.org/app: $id}, matchExpressions: [{key: tier, operator: In, values: [back]}]}
  status:
    observedGeneration: 1
    disruptionsAllowed: 1
    currentHealthy: 3
    desiredHealthy: 2
    expectedPods: 3
    disruptedPods: {ledger-0: "2020-06-07T08:09:10Z"}
    conditions:
    - {type: DisruptionAllowed, status: "True", reason: Enough, message: Fine, observedGeneration: 1, lastTransitionTime: "2020-06-07T08:09:10Z"}
PodDisruptionBudget:percent: {apiVersion: policy/v1, spec: {maxUnavailable: 30%}}
