_version: &v {apiVersion: batch/v1}
_pod: &pod {restartPolicy: Never, containers: [{name: sum, image: "ledger:3"}]}

Job:
  <<: *v
  spec:
    parallelism: 3
    completions: 9
    completionMode: Indexed
    activeDeadlineSeconds: 300
    backoffLimit: 4
    backoffLimitPerIndex: 2
    maxFailedIndexes: 5
    ttlSecondsAfterFinished: 60
    managedBy: example.org/queue
    podReplacementPolicy: Failed
    podFailurePolicy:
      rules:
      - {action: FailIndex, onExitCodes: {containerName: sum, operator: In, values: [2, 9]}}
      - {action: Count, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
    successPolicy: {rules: [{succeededIndexes: "1,3-6", succeededCount: 3}]}
    template: {metadata: {labels: {app: ledger}}, spec: *pod}
  status:
    startTime: "2020-06-07T08:09:10Z"
    active: 3
    ready: 2
    terminating: 1
    succeeded: 2
    failed: 1
    completedIndexes: 0-1
    failedIndexes: "4"
    uncountedTerminatedPods: {succeeded: [a], failed: [b]}
    conditions: [{type: FailureTarget, status: "True"}]
Job:suspended:
  <<: *v
  spec:
    suspend: true
    template:
      spec:
        <<: *pod
        restartPolicy: OnFailure
        nodeSelector: {disk: quick}
        tolerations: [{key: books, operator: Exists}]
        schedulingGates: [{name: review}]
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 9, preference: {matchExpressions: [{key: spare, operator: Exists}]}}
Job:complete:
  <<: *v
  metadata: {labels: {team: money}}
  spec:
    manualSelector: true
    selector: {matchLabels: {run: $id}}
    template: {metadata: {labels: {run: $id}}, spec: *pod}
  status:
    startTime: "2020-06-07T08:09:10Z"
    completionTime: "2020-06-07T08:19:10Z"
    succeeded: 1
    conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]
Job:failed:
  <<: *v
  spec: {parallelism: 2, completions: 2, completionMode: Indexed, template: {spec: *pod}}
  status:
    startTime: "2020-06-07T08:09:10Z"
    succeeded: 1
    failed: 7
    conditions: [{type: FailureTarget, status: "True"}, {type: Failed, status: "True"}]

CronJob:
  <<: *v
  spec:
    schedule: "5/20 1-4 * jan,jul mon"
    timeZone: Asia/Seoul
    startingDeadlineSeconds: 120
    concurrencyPolicy: Forbid
    suspend: true
    successfulJobsHistoryLimit: 2
    failedJobsHistoryLimit: 4
    jobTemplate:
      metadata: {labels: {app: ledger}}
      spec:
        completions: 4
        completionMode: Indexed
        manualSelector: false
        podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
        successPolicy: {rules: [{succeededCount: 2}]}
        template: {metadata: {labels: {app: ledger}}, spec: *pod}
  status:
    active: [{kind: Job, name: sum-1}]
    lastScheduleTime: "2020-06-07T08:09:10Z"
