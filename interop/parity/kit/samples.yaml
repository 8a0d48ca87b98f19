# A valid object of every built-in kind. See samples.py.

_request: &request LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTk1FRUNBUUF3RGpFTU1Bb0dBMVVFQXd3RFlXUmhNQ293QlFZREsyVndBeUVBR1NLUGFFYVAxRGs3NWFMMwpvWlROcWQ0Wk93VEsyaUFxY3BxM0JQaEJyYlNnQURBRkJnTXJaWEFEUVFDcEpOSi9sVFNkTEZMdit0L2t6VWhSCnpDQ3FtSThZeXZYb2hwZWdPVng5aGt2a0ZIN0YxNlBkbm9EUUFJUTVJc0lLUmtBclRrLzVHZTFkQ1NKSVZWc0YKLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
_app: &app {app: web}
_selector: &selector {matchLabels: *app}
_pod: &pod {containers: [{name: main, image: "registry.example.com/web:1.4"}]}
_template: &template {metadata: {labels: *app}, spec: *pod}
_once: &once {spec: {<<: *pod, restartPolicy: Never}}
_claim: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
_hook: &hook {name: check.example.com, clientConfig: {url: "https://127.0.0.1"}, sideEffects: None,
              admissionReviewVersions: [v1]}
_rule: &rule {apiGroups: [$id.example.com], apiVersions: [v1], resources: [widgets, widgets/scale],
              operations: [CREATE, UPDATE], scope: Namespaced}
_target: &target {apiVersion: apps/v1, kind: Deployment, name: web}

Pod:minimal: {spec: *pod}
Pod:web:
  metadata: {labels: {app: web, app.kubernetes.io/version: 1.4.2}, annotations: {example.com/scrape: "true"}}
  spec:
    serviceAccountName: web
    terminationGracePeriodSeconds: 45
    restartPolicy: Always
    imagePullSecrets: [{name: registry}]
    readinessGates: [{conditionType: example.com/in-rotation}]
    containers:
    - name: server
      image: registry.example.com/web:1.4.2
      imagePullPolicy: Always
      args: [--listen, ":8080"]
      workingDir: /srv
      terminationMessagePolicy: FallbackToLogsOnError
      ports: [{name: http, containerPort: 8080}, {name: stats, containerPort: 8125, protocol: UDP, hostPort: 8125}]
      env:
      - {name: LOG_LEVEL, value: info}
      - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
      - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
      - {name: PASSWORD, valueFrom: {secretKeyRef: {name: database, key: password}}}
      - {name: THEME, valueFrom: {configMapKeyRef: {name: settings, key: theme, optional: true}}}
      envFrom: [{prefix: APP_, configMapRef: {name: settings}}, {secretRef: {name: keys}}]
      resources: {requests: {cpu: "0.25", memory: 128Mi}, limits: {cpu: 1000m, memory: 0.5Gi}}
      livenessProbe: {httpGet: {path: /healthz, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]},
                      initialDelaySeconds: 5, periodSeconds: 20, terminationGracePeriodSeconds: 10}
      readinessProbe: {tcpSocket: {port: 8080}, successThreshold: 2, timeoutSeconds: 3}
      startupProbe: {grpc: {port: 9090}, failureThreshold: 30}
      lifecycle: {postStart: {exec: {command: [/bin/warm]}}, preStop: {sleep: {seconds: 5}}}
Pod:storage:
  spec:
    serviceAccountName: database
    containers:
    - name: database
      image: registry.example.com/database
      volumeMounts:
      - {name: data, mountPath: /var/lib/data, subPath: current}
      - {name: settings, mountPath: /etc/database, readOnly: true, recursiveReadOnly: IfPossible}
      - {name: logs, mountPath: /var/log/host, mountPropagation: HostToContainer}
      volumeDevices: [{name: raw, devicePath: /dev/xvda}]
    volumes:
    - {name: data, persistentVolumeClaim: {claimName: data}}
    - {name: raw, ephemeral: {volumeClaimTemplate: {spec: *claim}}}
    - {name: settings, configMap: {name: settings, items: [{key: main.conf, path: conf/main.conf, mode: 256}]}}
    - {name: tls, secret: {secretName: tls, defaultMode: 288}}
    - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
    - {name: logs, hostPath: {path: /var/log, type: Directory}}
    - {name: shared, nfs: {server: files.example.com, path: /exports}}
    - {name: vault, csi: {driver: secrets.example.com, readOnly: true}}
    - {name: about, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
    - name: identity
      projected:
        sources:
        - serviceAccountToken: {path: token, audience: vault, expirationSeconds: 7200}
        - configMap: {name: roots, items: [{key: ca.crt, path: ca.crt}]}
Pod:placed:
  metadata: {labels: *app}
  spec:
    <<: *pod
    priorityClassName: system-cluster-critical
    schedulerName: packing
    nodeSelector: {kubernetes.io/os: linux}
    schedulingGates: [{name: example.com/quota}]
    tolerations:
    - {key: dedicated, operator: Equal, value: web, effect: NoSchedule}
    - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}]}]
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 20, preference: {matchExpressions: [{key: spot, operator: DoesNotExist}]}}
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: *selector, topologyKey: kubernetes.io/hostname, namespaces: [shop]}
    topologySpreadConstraints:
    - {maxSkew: 1, minDomains: 2, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
       labelSelector: {matchLabels: {tier: front}}, matchLabelKeys: [app], nodeTaintsPolicy: Honor}
Pod:hardened:
  spec:
    hostname: worker
    subdomain: workers
    activeDeadlineSeconds: 3600
    restartPolicy: OnFailure
    automountServiceAccountToken: false
    shareProcessNamespace: true
    os: {name: linux}
    dnsPolicy: None
    dnsConfig: {nameservers: [192.0.2.53], searches: [corp.example.com], options: [{name: ndots, value: "2"}]}
    hostAliases: [{ip: 192.0.2.7, hostnames: [legacy.example.com]}]
    securityContext:
      {runAsUser: 1000, runAsGroup: 3000, runAsNonRoot: true, fsGroup: 2000, fsGroupChangePolicy: OnRootMismatch,
       supplementalGroups: [4000], seccompProfile: {type: RuntimeDefault},
       sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]}
    initContainers:
    - {name: migrate, image: "registry.example.com/migrate:latest", command: [migrate, up]}
    - {name: mesh, image: "registry.example.com/mesh:2", restartPolicy: Always,
       startupProbe: {httpGet: {port: 15021}}, resources: {limits: {cpu: 100m, memory: 64Mi}}}
    containers:
    - name: worker
      image: registry.example.com/worker:3
      resources: {limits: {cpu: "2", memory: 1Gi, example.com/gpu: "1", hugepages-2Mi: 100Mi}}
      resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
      securityContext:
        {allowPrivilegeEscalation: false, privileged: false, readOnlyRootFilesystem: true, runAsUser: 1001,
         capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}, appArmorProfile: {type: RuntimeDefault},
         seccompProfile: {type: Localhost, localhostProfile: profiles/worker.json}}
PodTemplate:minimal: {template: {spec: *pod}}
PodTemplate:
  template:
    metadata: {labels: *app}
    spec: {hostNetwork: true, containers: [{name: main, image: web, ports: [{containerPort: 80}],
                                            resources: {limits: {cpu: 500m}}}]}

Deployment:minimal: {spec: {selector: *selector, template: *template}}
Deployment:
  metadata: {labels: *app, annotations: {kubernetes.io/change-cause: first release}}
  spec:
    replicas: 3
    minReadySeconds: 10
    revisionHistoryLimit: 5
    progressDeadlineSeconds: 300
    paused: false
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 10%}}
    selector: {matchLabels: *app, matchExpressions: [{key: track, operator: NotIn, values: [canary]}]}
    template:
      metadata: {labels: {app: web, track: stable}}
      spec:
        restartPolicy: Always
        containers: [{name: main, image: "registry.example.com/web:1.4", ports: [{containerPort: 8080}],
                      resources: {limits: {memory: 256Mi}}}]
StatefulSet:minimal: {spec: {selector: *selector, template: *template}}
StatefulSet:
  spec:
    serviceName: web
    replicas: 3
    minReadySeconds: 5
    revisionHistoryLimit: 3
    podManagementPolicy: Parallel
    ordinals: {start: 1}
    updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
    persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
    selector: *selector
    template:
      metadata: {labels: *app}
      spec: {containers: [{name: main, image: "store:7", volumeMounts: [{name: data, mountPath: /data}]}]}
    volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]
DaemonSet:minimal: {spec: {selector: *selector, template: *template}}
DaemonSet:
  spec:
    minReadySeconds: 15
    revisionHistoryLimit: 2
    updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 20%, maxSurge: 0}}
    selector: *selector
    template: {metadata: {labels: *app}, spec: {<<: *pod, hostPID: true, nodeSelector: {role: edge}}}
ReplicaSet:minimal: {spec: {selector: *selector, template: *template}}
ReplicaSet: {spec: {replicas: 4, minReadySeconds: 3, selector: *selector, template: *template}}
ReplicationController:minimal: {spec: {template: *template}}
ReplicationController: {spec: {replicas: 2, minReadySeconds: 3, selector: *app, template: *template}}
ControllerRevision:minimal: {data: {}, revision: 0}
ControllerRevision: {metadata: {labels: *app}, revision: 3, data: {spec: {replicas: 2}}}
Job:minimal: {spec: {template: *once}}
Job:
  spec:
    completionMode: Indexed
    completions: 8
    parallelism: 2
    backoffLimitPerIndex: 1
    maxFailedIndexes: 3
    activeDeadlineSeconds: 600
    ttlSecondsAfterFinished: 100
    suspend: false
    podReplacementPolicy: Failed
    podFailurePolicy:
      rules:
      - {action: FailIndex, onExitCodes: {containerName: main, operator: In, values: [3, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
    successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 2}]}
    template: *once
CronJob:minimal: {spec: {schedule: "@hourly", jobTemplate: {spec: {template: *once}}}}
CronJob:
  spec:
    schedule: "*/15 2 * * 1-5"
    timeZone: Europe/Oslo
    concurrencyPolicy: Forbid
    startingDeadlineSeconds: 120
    successfulJobsHistoryLimit: 5
    failedJobsHistoryLimit: 2
    suspend: true
    jobTemplate: {metadata: {labels: *app}, spec: {backoffLimit: 2, template: *once}}
HorizontalPodAutoscaler:minimal: {spec: {scaleTargetRef: *target, maxReplicas: 5}}
HorizontalPodAutoscaler:v1:
  apiVersion: autoscaling/v1
  spec: {scaleTargetRef: *target, minReplicas: 2, maxReplicas: 5, targetCPUUtilizationPercentage: 60}
HorizontalPodAutoscaler:
  spec:
    scaleTargetRef: *target
    minReplicas: 2
    maxReplicas: 10
    metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 500m}}}
    - {type: External, external: {metric: {name: backlog}, target: {type: Value, value: "30"}}}
    behavior:
      scaleDown: {stabilizationWindowSeconds: 120, selectPolicy: Min,
                  policies: [{type: Percent, value: 10, periodSeconds: 60}]}
PodDisruptionBudget:minimal: {}
PodDisruptionBudget: {spec: {minAvailable: 50%, selector: *selector, unhealthyPodEvictionPolicy: AlwaysAllow}}

Service:minimal: {spec: {ports: [{port: 80}]}}
Service:
  spec:
    type: ClusterIP
    selector: *app
    ports:
    - {name: http, port: 80, targetPort: http, appProtocol: kubernetes.io/h2c}
    - {name: dns, port: 53, targetPort: 5353, protocol: UDP}
    sessionAffinity: ClientIP
    sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
    internalTrafficPolicy: Local
    ipFamilyPolicy: PreferDualStack
    ipFamilies: [IPv4]
    trafficDistribution: PreferClose
Service:headless: {spec: {clusterIP: None, selector: *app, publishNotReadyAddresses: true, ports: [{port: 5432}]}}
Service:node-port: {spec: {type: NodePort, selector: *app, externalIPs: [192.0.2.20], ports: [{port: 443, targetPort: 8443}]}}
Service:balanced:
  spec:
    {type: LoadBalancer, selector: *app, ports: [{name: https, port: 443}], externalTrafficPolicy: Local,
     loadBalancerClass: example.com/edge, loadBalancerSourceRanges: [198.51.100.0/24],
     allocateLoadBalancerNodePorts: true}
Service:external: {spec: {type: ExternalName, externalName: db.example.com}}
Endpoints:minimal: {}
Endpoints:
  subsets:
  - addresses: [{ip: 192.0.2.11, hostname: web-0, nodeName: node-a, targetRef: {kind: Pod, name: web-0}}]
    notReadyAddresses: [{ip: 192.0.2.12}]
    ports: [{name: http, port: 8080}, {name: dns, port: 53, protocol: UDP}]
EndpointSlice:minimal: {addressType: IPv4}
EndpointSlice:
  metadata: {labels: {kubernetes.io/service-name: web}}
  addressType: IPv4
  ports: [{name: http, port: 8080, appProtocol: http}, {port: 53, protocol: UDP}]
  endpoints:
  - {addresses: [192.0.2.11], conditions: {ready: true}, hostname: web-0, nodeName: node-a, zone: north,
     hints: {forZones: [{name: north}]}}
Ingress:minimal: {spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
Ingress:
  spec:
    ingressClassName: edge
    tls: [{hosts: [shop.example.com], secretName: shop-tls}]
    rules:
    - host: shop.example.com
      http:
        paths:
        - {path: /api, pathType: Prefix, backend: {service: {name: api, port: {number: 8080}}}}
        - {path: /login, pathType: Exact, backend: {service: {name: login, port: {name: http}}}}
        - {path: /img, pathType: ImplementationSpecific,
           backend: {resource: {apiGroup: example.com, kind: Bucket, name: images}}}
IngressClass:minimal: {spec: {controller: example.com/edge}}
IngressClass:
  spec: {controller: example.com/edge,
         parameters: {apiGroup: example.com, kind: Settings, name: edge, scope: Namespace, namespace: ingress}}
NetworkPolicy:minimal: {}
NetworkPolicy:
  spec:
    podSelector: *selector
    policyTypes: [Ingress, Egress]
    ingress:
    - from: [{namespaceSelector: {matchLabels: {team: shop}}, podSelector: {matchLabels: {role: front}}}]
      ports: [{port: http}]
    egress:
    - to: [{ipBlock: {cidr: 198.51.100.0/24, except: [198.51.100.128/25]}}]
      ports: [{protocol: UDP, port: 5000, endPort: 5100}]
IPAddress:minimal: {metadata: {name: 192.0.2.40}, spec: {parentRef: {resource: services, name: web}}}
IPAddress:
  metadata: {name: "2001:db8::40"}
  spec: {parentRef: {group: example.com, resource: gateways, namespace: edge, name: public}}
ServiceCIDR:minimal: {spec: {cidrs: [10.200.0.0/24]}}
ServiceCIDR: {spec: {cidrs: [10.201.0.0/20, "2001:db8:1::/112"]}}

ConfigMap:minimal: {}
ConfigMap:
  metadata: {labels: *app, annotations: {example.com/owner: shop}, finalizers: [example.com/keep]}
  data: {theme: dark, app.properties: "retries=3\n"}
  binaryData: {logo: iVBORw0K}
  immutable: false
Secret:minimal: {}
Secret: {type: Opaque, data: {user: YWRh, password: b2xk}, stringData: {password: new}, immutable: false}
Secret:tls: {type: kubernetes.io/tls, stringData: {tls.crt: certificate, tls.key: key}}
Secret:registry: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{"auths":{}}'}}
ServiceAccount:minimal: {}
ServiceAccount:
  {automountServiceAccountToken: false, imagePullSecrets: [{name: registry}], secrets: [{name: token, namespace: other}]}
Namespace:minimal: {}
Namespace:
  metadata: {labels: {team: shop, pod-security.kubernetes.io/warn: baseline}}
  spec: {finalizers: [kubernetes]}
LimitRange:minimal: {}
LimitRange:
  spec:
    limits:
    - {type: Container, max: {cpu: "2", memory: 1Gi}, min: {cpu: 50m}, default: {cpu: 500m},
       defaultRequest: {cpu: 250m}, maxLimitRequestRatio: {cpu: "4"}}
    - {type: PersistentVolumeClaim, max: {storage: 10Gi}}
ResourceQuota:minimal: {}
ResourceQuota:
  spec:
    hard: {pods: "10", requests.cpu: 4000m, limits.memory: 8Gi}
    scopes: [NotTerminating]
    scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [batch]}]}
Lease:minimal: {}
Lease:
  spec: {holderIdentity: manager-1, leaseDurationSeconds: 15, leaseTransitions: 2,
         acquireTime: "2019-03-01T10:00:00.000000Z", renewTime: "2019-03-01T11:00:05.250000+01:00"}
Event:minimal: {involvedObject: {namespace: $ns}}
Event:
  {involvedObject: {apiVersion: v1, kind: Pod, namespace: $ns, name: web-0, fieldPath: "spec.containers{main}"},
   type: Warning, reason: BackOff, message: It keeps stopping, count: 4, source: {component: kubelet, host: node-a},
   firstTimestamp: "2019-03-01T10:00:00Z", lastTimestamp: "2019-03-01T10:05:00Z"}
Event:v1:
  {apiVersion: events.k8s.io/v1, eventTime: "2019-03-01T10:00:00.000000Z", type: Normal, reason: Scaled,
   action: Scale, note: Now three, reportingController: example.com/scaler, reportingInstance: scaler-1,
   regarding: {kind: Deployment, namespace: $ns, name: web},
   series: {count: 2, lastObservedTime: "2019-03-01T10:01:00.000000Z"}}
Node:minimal: {}
Node:
  metadata: {labels: {node-role.kubernetes.io/worker: ""}}
  spec: {podCIDR: 10.244.1.0/24, providerID: "metal://rack-1/7", unschedulable: true,
         taints: [{key: dedicated, value: web, effect: NoSchedule}]}
  status: {capacity: {cpu: "8", memory: 32Gi, pods: "110"}, addresses: [{type: InternalIP, address: 192.0.2.30}]}
PriorityClass:minimal: {}
PriorityClass: {value: 1000, preemptionPolicy: Never, description: Nightly work}
RuntimeClass:minimal: {handler: runc}
RuntimeClass:
  handler: sandbox
  overhead: {podFixed: {cpu: 250m, memory: 120Mi}}
  scheduling: {nodeSelector: {sandbox: "yes"}, tolerations: [{key: sandbox, operator: Exists, effect: NoSchedule}]}
CertificateSigningRequest:minimal: {spec: {request: *request, signerName: example.com/signer, usages: [any]}}
CertificateSigningRequest:
  spec: {request: *request, signerName: kubernetes.io/kube-apiserver-client, expirationSeconds: 86400,
         usages: [digital signature, client auth]}

Role:minimal: {}
Role:
  rules:
  - {apiGroups: [""], resources: [pods, pods/status], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments], resourceNames: [web], verbs: [patch]}
ClusterRole:minimal: {}
ClusterRole: {rules: [{apiGroups: ["*"], resources: [widgets], verbs: ["*"]}, {nonResourceURLs: [/metrics], verbs: [get]}]}
RoleBinding:minimal: {roleRef: {kind: Role, name: reader}}
RoleBinding:
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader-$id}
  subjects: [{kind: ServiceAccount, name: web}, {kind: User, name: ada-$id},
             {apiGroup: rbac.authorization.k8s.io, kind: Group, name: shop-$id}]
ClusterRoleBinding:minimal: {roleRef: {kind: ClusterRole, name: reader-$id}}
ClusterRoleBinding:
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader-$id}
  subjects: [{kind: ServiceAccount, name: web, namespace: shop-$id}, {kind: Group, name: shop-$id}]

PersistentVolumeClaim:minimal: {spec: *claim}
PersistentVolumeClaim:
  spec:
    {accessModes: [ReadWriteOnce, ReadOnlyMany], resources: {requests: {storage: 1536Mi}}, volumeMode: Block,
     storageClassName: fast-$id, selector: {matchLabels: {disk: ssd}},
     dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}}
PersistentVolume:minimal: {spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}
PersistentVolume:
  spec:
    capacity: {storage: 100Gi}
    accessModes: [ReadWriteMany]
    persistentVolumeReclaimPolicy: Delete
    storageClassName: fast
    volumeMode: Filesystem
    mountOptions: [noatime]
    claimRef: {namespace: shop, name: data}
    csi: {driver: disk.example.com, volumeHandle: vol-17, fsType: ext4,
          nodeStageSecretRef: {name: disk, namespace: storage}}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [north]}]}]}}
StorageClass:minimal: {provisioner: disk.example.com}
StorageClass:
  {provisioner: disk.example.com, parameters: {tier: ssd}, reclaimPolicy: Retain, allowVolumeExpansion: true,
   volumeBindingMode: WaitForFirstConsumer, mountOptions: [discard],
   allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [north, south]}]}]}
CSIDriver:minimal: {spec: {}}
CSIDriver:
  spec: {attachRequired: false, podInfoOnMount: true, fsGroupPolicy: File, storageCapacity: true,
         volumeLifecycleModes: [Persistent, Ephemeral], tokenRequests: [{audience: vault, expirationSeconds: 3600}]}
CSINode:minimal: {spec: {drivers: []}}
CSINode: {spec: {drivers: [{name: disk.example.com, nodeID: i-17, topologyKeys: [zone], allocatable: {count: 24}}]}}
CSIStorageCapacity:minimal: {storageClassName: fast}
CSIStorageCapacity:
  {storageClassName: fast, capacity: 2048Gi, maximumVolumeSize: 500Gi, nodeTopology: {matchLabels: {zone: north}}}
VolumeAttachment:minimal: {spec: {attacher: disk.example.com, nodeName: node-a, source: {persistentVolumeName: data}}}
VolumeAttachment:
  spec:
    attacher: disk.example.com
    nodeName: node-a
    source: {inlineVolumeSpec: {accessModes: [ReadWriteOnce], csi: {driver: disk.example.com, volumeHandle: vol-17}}}
VolumeAttributesClass:minimal: {driverName: disk.example.com, parameters: {iops: "500"}}
VolumeAttributesClass: {metadata: {labels: *app}, driverName: disk.example.com, parameters: {iops: "9000", tier: gold}}

DeviceClass:minimal: {spec: {}}
DeviceClass:
  spec:
    selectors: [{cel: {expression: 'device.driver == "gpu.example.com"'}}]
    config: [{opaque: {driver: gpu.example.com, parameters: {sharing: none}}}]
ResourceClaim:minimal: {spec: {}}
ResourceClaim:
  spec:
    devices:
      requests:
      - {name: gpu, exactly: {deviceClassName: gpu, allocationMode: ExactCount, count: 2}}
      - {name: nic, firstAvailable: [{name: fast, deviceClassName: rdma}, {name: slow, deviceClassName: ethernet}]}
      constraints: [{requests: [gpu, nic], matchAttribute: example.com/numa}]
ResourceClaimTemplate:minimal: {spec: {spec: {}}}
ResourceClaimTemplate:
  spec: {metadata: {labels: *app}, spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}
ResourceSlice:minimal: {spec: {driver: gpu.example.com, allNodes: true, pool: {name: shared, resourceSliceCount: 1}}}
ResourceSlice:
  spec:
    driver: gpu.example.com
    nodeName: node-a
    pool: {name: node-a, generation: 2, resourceSliceCount: 1}
    devices: [{name: gpu-0, attributes: {model: {string: large}, firmware: {version: 1.2.3}},
               capacity: {memory: {value: 80Gi}}}]

ValidatingWebhookConfiguration:minimal: {webhooks: [*hook]}
ValidatingWebhookConfiguration:
  webhooks:
  - {<<: *hook, rules: [*rule], failurePolicy: Ignore, matchPolicy: Exact, timeoutSeconds: 5,
     namespaceSelector: {matchExpressions: [{key: checked, operator: Exists}]},
     matchConditions: [{name: not-system, expression: "!request.userInfo.username.startsWith('system:')"}]}
MutatingWebhookConfiguration:minimal: {webhooks: [*hook]}
MutatingWebhookConfiguration:
  webhooks: [{<<: *hook, rules: [*rule], reinvocationPolicy: IfNeeded, objectSelector: *selector}]
ValidatingAdmissionPolicy:minimal: {spec: {matchConstraints: {resourceRules: [*rule]}, validations: [{expression: "true"}]}}
ValidatingAdmissionPolicy:
  spec:
    failurePolicy: Ignore
    matchConstraints: {resourceRules: [*rule]}
    variables: [{name: size, expression: object.spec.size}]
    validations: [{expression: variables.size <= 5, message: Too large, reason: Forbidden}]
    auditAnnotations: [{key: size, valueExpression: string(variables.size)}]
ValidatingAdmissionPolicyBinding:minimal: {spec: {policyName: absent-$id, validationActions: [Deny]}}
ValidatingAdmissionPolicyBinding:
  spec: {policyName: absent-$id, validationActions: [Warn, Audit], matchResources: {objectSelector: *selector},
         paramRef: {name: limits, namespace: policy, parameterNotFoundAction: Allow}}
