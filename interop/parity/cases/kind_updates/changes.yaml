# For each sample, an update or a series of them. See `updates` in objects.py.

Pod:minimal:
  image: {container.image: "web:2"}
  env: {container.env: [{name: A, value: b}]}
  resources: {container.resources.requests.cpu: 100m}
  second-container: {spec.containers.1: {name: extra, image: extra}}
  node-name: {spec.nodeName: node-a}
  deadline-only-shrinks: [{spec.activeDeadlineSeconds: 60}, {spec.activeDeadlineSeconds: 30}, {spec.activeDeadlineSeconds: 90}]
  tolerations-only-grow: [{spec.tolerations.2: {key: spot, operator: Exists}}, {spec.tolerations.2: null}]
  debug-container:
  - {spec.ephemeralContainers: [{name: debug, image: tools}]}
  - {via: ephemeralcontainers, spec.ephemeralContainers: [{name: debug, image: tools, targetContainerName: main}], container.image: other}
  - {via: ephemeralcontainers, spec.ephemeralContainers: []}
  debug-container-mistakes:
  - {via: ephemeralcontainers, spec.ephemeralContainers: [{name: main, image: tools}]}
  - {via: ephemeralcontainers, spec.ephemeralContainers: [{name: debug, image: tools, ports: [{containerPort: 80}]}]}
  - {via: ephemeralcontainers, spec.ephemeralContainers: [{name: debug, image: tools, targetContainerName: absent}]}
  status-addresses:
  - {via: status, status.podIP: 192.0.2.5}
  - {via: status, status.podIPs: [{ip: 192.0.2.5}, {ip: 192.0.2.6}]}
  - {via: status, status.podIP: nowhere, status.podIPs: null}
  status-class: [{via: status, status.qosClass: null}, {via: status, status.qosClass: Guaranteed}]
  resize-out-of-best-effort: {via: resize, container.resources.requests.cpu: 100m}
Pod:web:
  resize:
  - {via: resize, container.resources.requests.cpu: 500m, container.image: other}
  - {via: resize, container.resources.limits.cpu: null}
  - {via: resize, container.resources.limits.ephemeral-storage: 1Gi}
Pod:placed:
  gates:
  - {spec.nodeSelector.zone: north}
  - {spec.schedulingGates.1: {name: more}}
  - {spec.schedulingGates: null}
  - {spec.nodeSelector.rack: one}
Deployment:minimal:
  template-and-replicas: [{pod.containers.0.image: "web:2"}, {spec.replicas: 4}, {spec.replicas: 4}, {spec.replicas: null}]
  selector: {spec.selector.matchLabels.app: other, spec.template.metadata.labels.app: other}
  to-recreate: [{spec.strategy.type: Recreate}, {spec.strategy: {type: Recreate}}]
  status-counts:
  - {via: status, status: {replicas: 1, readyReplicas: 2}}
  - {via: status, status: {replicas: 2, readyReplicas: 1, availableReplicas: 2}}
  - {via: status, status: {collisionCount: 2}}
  - {via: status, status: {collisionCount: 1}}
StatefulSet:
  mutable: {spec.replicas: 5, spec.ordinals.start: 0, spec.minReadySeconds: 1, pod.containers.0.image: "store:8"}
  claim-size: {spec.volumeClaimTemplates.0.spec.resources.requests.storage: 5Gi}
  service-and-policy: [{spec.serviceName: other}, {spec.podManagementPolicy: OrderedReady}]
DaemonSet:minimal:
  template-generation: [{spec.minReadySeconds: 5, metadata.annotations.a: b}, {pod.containers.0.image: "web:2", metadata.annotations.a: c}]
  selector: {spec.selector.matchLabels.app: other, spec.template.metadata.labels.app: other}
ReplicaSet:minimal:
  selector: {spec.selector.matchLabels.app: other, spec.template.metadata.labels.app: other}
ReplicationController:
  selector: {spec.selector.app: other, spec.template.metadata.labels.app: other}
ControllerRevision:
  revision-and-data: [{revision: 4}, {data.spec.replicas: 3}]
Job:minimal:
  template: {pod.containers.0.image: "web:2"}
  counts: [{spec.parallelism: 3, spec.backoffLimit: 1}, {spec.completions: 3}]
  placement-while-suspended:
  - {via: create, spec.suspend: true}
  - {pod.nodeSelector.zone: north}
  - {spec.suspend: false}
  - {pod.nodeSelector.zone: south}
  status-complete:
  - {via: status, status: {conditions: [{type: Complete, status: "True"}]}}
  - via: status
    status: {succeeded: 1, startTime: "2019-03-01T10:00:00Z", completionTime: "2019-03-01T10:05:00Z",
             conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]}
  - {via: status, status.succeeded: 0}
Job:
  elastic: [{spec.completions: 9}, {spec.completions: 9, spec.parallelism: 9}]
CronJob:minimal:
  schedule-and-template: [{spec.schedule: "@daily", spec.jobTemplate.spec.template.spec.containers.0.image: b}, {spec.schedule: daily}]
HorizontalPodAutoscaler:minimal:
  target: [{spec.scaleTargetRef.name: other}, {via: status, status.desiredReplicas: -1}]
PodDisruptionBudget:
  bound: [{spec.minAvailable: null, spec.maxUnavailable: 1}, {via: status, status.disruptionsAllowed: -1}]
Service:minimal:
  cluster-ip: [{spec.clusterIP: 10.0.0.73, spec.clusterIPs: null}, {spec.clusterIP: None, spec.clusterIPs: null}]
  to-node-port-and-back: [{spec.type: NodePort}, {spec.ports.0.port: 81}, {spec.type: ClusterIP, spec.ports.0.port: 82}]
  to-external-name-and-back: [{spec.type: ExternalName, spec.externalName: db.example.com}, {spec.type: ClusterIP}]
  status-without-balancer: {via: status, status.loadBalancer.ingress: [{ip: 192.0.2.80}]}
Service:
  affinity-off: {spec.sessionAffinity: None, spec.sessionAffinityConfig.clientIP.timeoutSeconds: 600}
Service:balanced:
  class: {spec.loadBalancerClass: example.com/other}
  to-cluster-policy: {spec.externalTrafficPolicy: Cluster}
  status-address: [{via: status, status.loadBalancer.ingress: [{hostname: 192.0.2.80}]}, {via: status, status.loadBalancer.ingress: [{ip: edge}]}]
EndpointSlice:minimal:
  address-type: [{endpoints: [{addresses: [192.0.2.1]}]}, {addressType: IPv6, endpoints: null}]
IngressClass:minimal:
  controller: {spec.controller: example.com/other}
NetworkPolicy:minimal:
  egress-added-later: {spec.egress: [{}], spec.policyTypes.0: Ingress}
ConfigMap:minimal:
  immutable: [{immutable: true, data.a: b}, {data.a: c}, {immutable: false}, {metadata.labels.a: b}]
Secret:
  type: {type: example.com/other}
  immutable: [{immutable: true, stringData.user: grace, data.password: null}, {stringData.user: grace}, {stringData.user: ada}]
Namespace:minimal:
  name-label: {metadata.labels: {team: shop}}
  finalizers:
  - {spec.finalizers: []}
  - {via: finalize, spec.finalizers: [kubernetes, example.com/keep]}
  - {via: finalize, spec.finalizers: [keep]}
  - {via: finalize, spec.finalizers: [kubernetes]}
  status-phase: {via: status, status.phase: Terminating}
ResourceQuota:
  scopes: [{spec.hard.pods: "20"}, {spec.scopes: [Terminating]}]
Event:
  count: {count: 5, message: Again}
Event:v1:
  series-only: [{series.count: 3}, {note: Now four}]
Node:minimal:
  set-once: [{spec.podCIDR: 10.244.2.0/24, spec.providerID: a}, {spec.podCIDR: 10.244.3.0/24}, {spec.providerID: b}]
PriorityClass:
  value: [{description: Other}, {value: 5}, {preemptionPolicy: PreemptLowerPriority}]
RuntimeClass:minimal:
  handler: {handler: crun}
CertificateSigningRequest:
  spec: {spec.usages: [any]}
  approval:
  - {via: status, status.conditions: [{type: Approved, status: "True"}]}
  - {via: approval, status.conditions: [{type: Approved, status: "True", reason: Known}]}
  - {via: approval, status.conditions.1: {type: Denied, status: "True"}}
  - {via: approval, status.conditions: []}
  - {via: status, status.certificate: bm90IFBFTQ==}
RoleBinding:
  role: [{subjects.1: null}, {roleRef.name: other}]
ClusterRoleBinding:
  role: {roleRef.name: other}
PersistentVolumeClaim:minimal:
  grow-unbound: {spec.resources.requests.storage: 2Gi}
  set-once: [{spec.volumeName: a, spec.storageClassName: a}, {spec.volumeName: b}, {spec.storageClassName: b}]
  resize-bound:
  - {via: status, status: {phase: Bound, capacity: {storage: 1Gi}}}
  - {spec.resources.requests.storage: 2Gi}
  - {spec.resources.requests.storage: 500Mi}
PersistentVolume:minimal:
  source: [{spec.capacity.storage: 2Gi, spec.persistentVolumeReclaimPolicy: Delete}, {spec.hostPath.path: /other}, {spec.volumeMode: Block}]
StorageClass:
  fixed-fields: [{allowVolumeExpansion: false}, {parameters.tier: hdd}, {reclaimPolicy: Delete}, {volumeBindingMode: Immediate}]
CSIDriver:
  attach: [{spec.podInfoOnMount: false}, {spec.attachRequired: true}]
CSINode:
  node-id: {spec.drivers.0.nodeID: i-18}
VolumeAttributesClass:
  parameters: {parameters.iops: "1"}
ResourceClaim:
  spec: {spec.devices.requests.0.exactly.count: 3}
ResourceSlice:
  pool: [{spec.pool.generation: 3}, {spec.pool.name: other}]
