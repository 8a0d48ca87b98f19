_version: &v {apiVersion: v1}

Namespace:
  <<: *v
  differential: {via: [finalize]}
  metadata: {labels: {example.org/team: books}}
  spec: {finalizers: [example.org/audit, kubernetes]}
  status:
    phase: Active
    conditions: [{type: Audited, status: "True", reason: Done, message: Fine, lastTransitionTime: "2020-06-07T08:09:10Z"}]
ConfigMap:
  <<: *v
  metadata:
    generateName: ledger-
    labels: {example.org/team: books}
    annotations: {example.org/note: kept}
    finalizers: [example.org/audit]
    ownerReferences:
    - {apiVersion: example.org/v1, kind: Ledger, name: main, uid: one, controller: true, blockOwnerDeletion: true}
  data: {ledger.conf: "currency = NOK", mode: strict}
  binaryData: {seal.bin: AAEC}
ConfigMap:immutable: {<<: *v, immutable: true, data: {seal.bin: text}, binaryData: {key.bin: AAEC}}
Secret: {<<: *v, type: Opaque, data: {pin.txt: MTIzNA==}, stringData: {user.txt: clerk}}
Secret:immutable: {<<: *v, immutable: true, data: {pin.txt: MTIzNA==}}
Secret:token:
  <<: *v
  metadata: {annotations: {kubernetes.io/service-account.name: clerk}}
  type: kubernetes.io/service-account-token
Secret:docker: {<<: *v, type: kubernetes.io/dockercfg, stringData: {.dockercfg: "{}"}}
Secret:docker-json: {<<: *v, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}"}}
Secret:basic: {<<: *v, type: kubernetes.io/basic-auth, stringData: {username: clerk}}
Secret:ssh: {<<: *v, type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: none}}
Secret:tls: {<<: *v, type: kubernetes.io/tls, stringData: {tls.crt: none, tls.key: none}}
ServiceAccount:
  <<: *v
  metadata: {annotations: {kubernetes.io/enforce-mountable-secrets: "true"}}
  automountServiceAccountToken: true
  imagePullSecrets: [{name: mirror}]
  secrets: [{apiVersion: v1, kind: Secret, name: pin, namespace: books, uid: one}]
ServiceAccount:plain: {<<: *v, metadata: {labels: {tier: back}}}

Node:
  <<: *v
  metadata:
    labels: {kubernetes.io/role: edge, node-role.kubernetes.io/control-plane: "", beta.kubernetes.io/os: linux}
    annotations:
      scheduler.alpha.kubernetes.io/taints: '[{"key":"old","effect":"NoSchedule"}]'
      scheduler.alpha.kubernetes.io/preferAvoidPods: "{}"
  spec:
    podCIDR: 10.88.3.0/24
    podCIDRs: [10.88.3.0/24, "2001:db8:3::/64"]
    providerID: shelf-4
    externalID: shelf
    unschedulable: true
    taints:
    - {key: example.org/cold, value: very, effect: NoExecute, timeAdded: "2020-06-07T08:09:10Z"}
    - {key: example.org/cold, effect: PreferNoSchedule}
    configSource: {configMap: {namespace: books, name: kubelet, kubeletConfigKey: config}}
  status:
    phase: Running
    capacity: {cpu: "2", memory: 4Gi, pods: "30", example.org/dongle: "1", hugepages-2Mi: 4Mi}
    allocatable: {cpu: 1900m, example.org/dongle: "1"}
    addresses: [{type: InternalIP, address: 203.0.113.4}, {type: ExternalIP, address: 203.0.113.5}]
    conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2020-06-07T08:09:10Z"}]
    daemonEndpoints: {kubeletEndpoint: {Port: 10250}}
    nodeInfo: {kubeletVersion: v1.34.0, osImage: Alpine, kernelVersion: 6.6.1, containerRuntimeVersion: crun, swap: {capacity: 1024}}
    images: [{names: [ledger], sizeBytes: 9}]
    volumesInUse: [one]
    volumesAttached: [{name: one, devicePath: /dev/vdb}]
    runtimeHandlers: [{name: crun, features: {userNamespaces: true, recursiveReadOnlyMounts: true}}]
    features: {supplementalGroupsPolicy: true}
    config:
      active: {configMap: {namespace: books, name: kubelet, kubeletConfigKey: config, uid: one, resourceVersion: "4"}}
Node:plain: {<<: *v, spec: {unschedulable: false}, status: {capacity: {cpu: "1"}}}

LimitRange:
  <<: *v
  spec:
    limits:
    - type: Container
      min: {memory: 16Mi, example.org/dongle: "1"}
      max: {memory: 2Gi, cpu: "3"}
      default: {memory: 1Gi, example.org/dongle: "1", hugepages-2Mi: 4Mi}
      defaultRequest: {memory: 64Mi, example.org/dongle: "1"}
      maxLimitRequestRatio: {memory: "16"}
    - {type: Pod, min: {cpu: 10m}, max: {cpu: "6"}, maxLimitRequestRatio: {cpu: "2"}}
    - {type: PersistentVolumeClaim, min: {storage: 1Mi}}
    - {type: example.org/Shelf, max: {example.org/width: "3"}}
ResourceQuota:
  <<: *v
  spec:
    hard: {requests.memory: 3Gi, limits.memory: 6Gi, cpu: "1", limits.cpu: "2", pods: "7", count/ledgers.example.org: "2"}
    scopes: [Terminating, NotBestEffort]
    scopeSelector:
      matchExpressions:
      - {scopeName: PriorityClass, operator: NotIn, values: [low]}
      - {scopeName: CrossNamespacePodAffinity, operator: Exists}
  status: {hard: {limits.cpu: "2", pods: "7", requests.memory: 3Gi}, used: {limits.cpu: 500m, pods: "1"}}
ResourceQuota:best-effort:
  <<: *v
  spec:
    hard: {pods: "7"}
    scopes: [BestEffort, NotTerminating]
    scopeSelector: {matchExpressions: [{scopeName: BestEffort, operator: Exists}, {scopeName: Terminating, operator: Exists}]}
ResourceQuota:storage:
  <<: *v
  spec:
    hard: {requests.storage: 9Gi, persistentvolumeclaims: "3"}
    scopeSelector:
      matchExpressions: [{scopeName: VolumeAttributesClass, operator: In, values: [gold]}, {scopeName: VolumeAttributesClass, operator: DoesNotExist}]
ResourceQuota:counts:
  <<: *v
  spec: {hard: {services.nodeports: "1", secrets: "4", requests.hugepages-2Mi: 4Mi, requests.example.org/dongle: "1"}}

Event:
  <<: *v
  involvedObject: {apiVersion: batch/v1, kind: Job, namespace: default, name: audit, uid: one, resourceVersion: "4", fieldPath: spec}
  related: {kind: Node, name: shelf}
  type: Normal
  reason: Counted
  message: All there
  count: 2
  source: {component: auditor, host: shelf}
  firstTimestamp: "2020-06-07T08:09:10Z"
  lastTimestamp: "2020-06-07T09:09:10Z"
Event:timed:
  <<: *v
  involvedObject: {kind: Node, name: shelf}
  eventTime: "2020-06-07T08:09:10.000000Z"
  series: {count: 3, lastObservedTime: "2020-06-07T09:09:10.000000Z"}
  action: Count
  reason: Counted
  message: All there
  reportingComponent: example.org/auditor
  reportingInstance: auditor-1
