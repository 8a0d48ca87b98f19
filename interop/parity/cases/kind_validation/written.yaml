# For each sample, changes that may or may not be mistakes, and that no rule would generate.

Pod:minimal:
  requests-over-limits: {container.resources: {requests: {cpu: "2"}, limits: {cpu: "1"}}}
  gpu-request-without-limit: {container.resources.requests: {example.com/gpu: "1"}}
  half-a-gpu: {container.resources.limits: {example.com/gpu: 500m}}
  millibytes: {container.resources.requests.memory: 128m}
  container-over-pod-limit: {spec.resources.limits.cpu: "1", container.resources.limits.cpu: "2"}
  mount-without-volume: {container.volumeMounts: [{name: data, mountPath: /data}]}
  two-volume-sources: {spec.volumes: [{name: data, emptyDir: {}, secret: {secretName: data}}]}
  value-and-value-from: {container.env: [{name: A, value: b, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}
  env-from-one-label: {container.env: [{name: A, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}]}
  env-from-all-labels: {container.env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}]}
  env-name-with-equals: {container.env: [{name: A=b}]}
  two-probe-handlers: {container.livenessProbe: {exec: {command: [ok]}, tcpSocket: {port: 80}}}
  liveness-needs-two-successes: {container.livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}}
  probe-on-init-container: {spec.initContainers: [{name: init, image: a, readinessProbe: {tcpSocket: {port: 80}}}]}
  init-container-shares-name: {spec.initContainers: [{name: main, image: a}]}
  long-port-name: {container.ports: [{name: prometheus-metrics, containerPort: 9090}]}
  host-network-other-port: {spec.hostNetwork: true, container.ports: [{containerPort: 80, hostPort: 8080}]}
  no-dns-at-all: {spec.dnsPolicy: None}
  exists-with-value: {spec.tolerations: [{key: a, operator: Exists, value: b}]}
  seconds-without-no-execute: {spec.tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 5}]}
  unknown-priority-class: {spec.priorityClassName: absent-$id}
  own-priority: {spec.priority: 100}
  unknown-runtime-class: {spec.runtimeClassName: absent-$id}
  ephemeral-container: {spec.ephemeralContainers: [{name: debug, image: a}]}
  gated-but-placed: {spec.nodeName: node-a, spec.schedulingGates: [{name: wait}]}
  windows-with-user-id: {spec.os.name: windows, spec.securityContext.runAsUser: 1000}
  sleep-outlasts-grace: {container.lifecycle.preStop.sleep.seconds: 60}
  undeclared-claim: {container.resources.claims: [{name: gpu}]}
  old-os-label: {spec.nodeSelector: {beta.kubernetes.io/os: linux}}
  untagged-image: {container.image: web}
Deployment:minimal:
  selector-misses-template: {spec.selector.matchLabels.app: other}
  empty-selector: {spec.selector: {}}
  restart-never: {pod.restartPolicy: Never}
  pod-deadline: {pod.activeDeadlineSeconds: 60}
  recreate-with-rolling-update: {spec.strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}
  no-room-to-roll: {spec.strategy.rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}
  deadline-before-ready: {spec.minReadySeconds: 60, spec.progressDeadlineSeconds: 30}
  mount-without-volume: {pod.containers.0.volumeMounts: [{name: data, mountPath: /data}]}
  requests-over-limits: {pod.containers.0.resources: {requests: {memory: 2Gi}, limits: {memory: 1Gi}}}
  unknown-priority-class: {pod.priorityClassName: absent-$id}
  unquoted-env-number: {pod.containers.0.env: [{name: PORT, value: 8080}]}
  repeated-env: {pod.containers.0.env: [{name: A, value: b}, {name: A, value: c}]}
StatefulSet:minimal:
  selector-misses-template: {spec.selector.matchLabels.app: other}
  on-delete-with-partition: {spec.updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}}
  container-without-image: {pod.containers.0.image: null}
  rolling-update-alone: {spec.updateStrategy.type: RollingUpdate}
DaemonSet:minimal:
  surge-and-unavailable: {spec.updateStrategy.rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}
  restart-on-failure: {pod.restartPolicy: OnFailure}
  replicas: {spec.replicas: 3}
Job:minimal:
  default-restart-policy: {pod.restartPolicy: null}
  own-selector: {spec.selector.matchLabels.app: web, spec.template.metadata.labels.app: web}
  indexed-without-completions: {spec.completionMode: Indexed, spec.parallelism: 2}
  per-index-limit-without-indexes: {spec.backoffLimitPerIndex: 1}
  managed-by-bare-name: {spec.managedBy: queue}
CronJob:minimal:
  six-fields: {spec.schedule: "0 0 2 * * *"}
  minute-60: {spec.schedule: "60 * * * *"}
  sunday-as-7: {spec.schedule: "0 0 * * 7"}
  named-days: {spec.schedule: "30 6 ? jan-mar MON,fri"}
  every: {spec.schedule: "@every 90m"}
  reboot: {spec.schedule: "@reboot"}
  zone-in-schedule: {spec.schedule: "TZ=UTC 0 0 * * *"}
  local-zone: {spec.timeZone: Local}
  name-53-long: {metadata.name: $idxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}
HorizontalPodAutoscaler:minimal:
  min-over-max: {spec.minReplicas: 6}
  type-names-another-source: {spec.metrics: [{type: Pods, resource: {name: cpu, target: {type: Utilization, averageUtilization: 5}}}]}
PodDisruptionBudget:minimal:
  both-bounds: {spec.minAvailable: 1, spec.maxUnavailable: 1}
Service:minimal:
  unnamed-second-port: {spec.ports.1: {port: 443}}
  same-port-twice: {spec.ports: [{name: a, port: 80}, {name: b, port: 80}]}
  same-port-other-protocol: {spec.ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}]}
  node-port-on-cluster-ip: {spec.ports.0.nodePort: 30072}
  node-port-out-of-range: {spec.type: NodePort, spec.ports.0.nodePort: 8080}
  address-out-of-range: {spec.clusterIP: 192.0.2.9}
  headless-node-port: {spec.type: NodePort, spec.clusterIP: None}
  headless-without-ports: {spec.clusterIP: None, spec.ports: null}
  external-policy-on-cluster-ip: {spec.externalTrafficPolicy: Local}
  source-ranges-on-cluster-ip: {spec.loadBalancerSourceRanges: [198.51.100.0/24]}
  ipv6: {spec.ipFamilies: [IPv6]}
  dual-stack-required: {spec.ipFamilyPolicy: RequireDualStack}
  match-labels-as-selector: {spec.selector.matchLabels.app: web}
  external-name-is-url: {spec.type: ExternalName, spec.externalName: "https://db.example.com"}
Ingress:
  address-as-host: {spec.rules.0.host: 192.0.2.9}
  wildcard-host: {spec.rules.0.host: "*.example.com"}
  inner-wildcard: {spec.rules.0.host: "shop.*.example.com"}
  port-name-and-number: {spec.rules.0.http.paths.0.backend.service.port.name: http}
  class-twice: {metadata.annotations: {kubernetes.io/ingress.class: other}}
NetworkPolicy:
  except-outside-block: {spec.egress.0.to.0.ipBlock.except: [192.0.2.0/25]}
  block-and-selector: {spec.egress.0.to.0.podSelector: {}}
  range-from-named-port: {spec.ingress.0.ports.0.endPort: 90}
ConfigMap:minimal:
  key-in-both-maps: {data.a: b, binaryData.a: Yg==}
  path-as-key: {data: {conf/app: b}}
  unquoted-number: {data.port: 8080}
Secret:minimal:
  not-base64: {data.password: hunter2!}
  basic-auth-without-keys: {type: kubernetes.io/basic-auth}
  token-without-account: {type: kubernetes.io/service-account-token}
  own-type: {type: example.com/licence}
PersistentVolumeClaim:minimal:
  once-per-pod-and-more: {spec.accessModes: [ReadWriteOncePod, ReadOnlyMany]}
  source-from-reference: {spec.dataSourceRef: {kind: PersistentVolumeClaim, name: old}, spec.dataSource: null}
PersistentVolume:minimal:
  two-sources: {spec.nfs: {server: files.example.com, path: /exports}}
  local-without-affinity: {spec.hostPath: null, spec.local.path: /disk}
LimitRange:
  min-over-max: {spec.limits.0.min.cpu: "3"}
ResourceQuota:minimal:
  opposite-scopes: {spec.scopes: [BestEffort, NotBestEffort]}
  object-count: {spec.hard: {count/deployments.apps: "5"}}
Role:minimal:
  url-rule: {rules: [{nonResourceURLs: [/healthz], verbs: [get]}]}
ClusterRole:minimal:
  aggregates-nothing: {aggregationRule: {}}
ClusterRoleBinding:minimal:
  to-a-role: {roleRef.kind: Role}
PriorityClass:minimal:
  system-prefix: {metadata.name: system-$id}
  system-value: {value: 1000000001}
ValidatingWebhookConfiguration:
  all-and-one-operation: {webhooks.0.rules.0.operations: ["*", CREATE]}
  side-effects: {webhooks.0.sideEffects: Some}
ValidatingAdmissionPolicyBinding:minimal:
  deny-and-warn: {spec.validationActions: [Deny, Warn]}
