_version: &v {apiVersion: apps/v1}
_selector: &selector
  matchLabels: {app: ledger}
  matchExpressions: [{key: stage, operator: NotIn, values: [trial]}]
_template: &template
  metadata: {labels: {app: ledger, stage: live}, annotations: {note: kept}}
  spec: {restartPolicy: Always, containers: [{name: app, image: "ledger:3"}]}
_replicas: &replicas {replicas: 4, fullyLabeledReplicas: 4, readyReplicas: 3, availableReplicas: 2, observedGeneration: 1}

Deployment:
  <<: *v
  metadata: {labels: {app: ledger}, annotations: {note: kept}}
  spec:
    replicas: 4
    minReadySeconds: 5
    revisionHistoryLimit: 2
    progressDeadlineSeconds: 90
    paused: true
    selector: *selector
    template: *template
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 30%}}
  status:
    observedGeneration: 1
    replicas: 4
    updatedReplicas: 1
    readyReplicas: 3
    availableReplicas: 2
    unavailableReplicas: 2
    terminatingReplicas: 1
    collisionCount: 2
    conditions: [{type: Available, status: "True", reason: Enough}]
Deployment:recreate:
  <<: *v
  spec:
    selector: {matchLabels: {app: ledger}}
    strategy: {type: Recreate}
    template: {metadata: {labels: {app: ledger}}, spec: {containers: [{name: app, image: ledger}]}}

ReplicaSet:
  <<: *v
  spec: {replicas: 4, minReadySeconds: 5, selector: *selector, template: *template}
  status: {<<: *replicas, terminatingReplicas: 1}

ReplicationController:
  apiVersion: v1
  spec: {replicas: 4, minReadySeconds: 5, selector: {app: ledger}, template: *template}
  status: *replicas

StatefulSet:
  <<: *v
  spec:
    replicas: 4
    minReadySeconds: 5
    revisionHistoryLimit: 2
    serviceName: ledger
    podManagementPolicy: Parallel
    ordinals: {start: 2}
    persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
    updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 2}}
    selector: *selector
    template:
      metadata: {labels: {app: ledger}}
      spec:
        volumes: [{name: work, emptyDir: {}}]
        containers:
        - {name: app, image: "ledger:3", volumeMounts: [{name: books, mountPath: /books}, {name: work, mountPath: /work}]}
    volumeClaimTemplates:
    - metadata: {name: books, labels: {use: books}}
      spec: {accessModes: [ReadWriteOnce], storageClassName: quick, resources: {requests: {storage: 2Gi}}}
  status:
    observedGeneration: 1
    replicas: 4
    readyReplicas: 3
    currentReplicas: 3
    updatedReplicas: 1
    availableReplicas: 2
    collisionCount: 2
    currentRevision: ledger-1
StatefulSet:on-delete:
  <<: *v
  spec: {selector: *selector, template: *template, updateStrategy: {type: OnDelete}}

DaemonSet:
  <<: *v
  metadata: {annotations: {deprecated.daemonset.template.generation: "3"}}
  spec:
    minReadySeconds: 5
    revisionHistoryLimit: 2
    selector: *selector
    template: *template
    updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 20%, maxUnavailable: 0}}
  status:
    observedGeneration: 1
    currentNumberScheduled: 4
    desiredNumberScheduled: 5
    numberMisscheduled: 1
    numberReady: 3
    numberAvailable: 2
    numberUnavailable: 3
    updatedNumberScheduled: 1
    collisionCount: 2
DaemonSet:on-delete:
  <<: *v
  spec: {selector: *selector, template: *template, updateStrategy: {type: OnDelete}}

ControllerRevision:
  <<: *v
  metadata: {ownerReferences: [{apiVersion: example.org/v1, kind: Ledger, name: ledger, uid: "17", controller: true}]}
  revision: 6
  data: {spec: {paused: true}}
