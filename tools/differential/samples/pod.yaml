_main: &main {name: app, image: "registry.example.org/ledger:3"}

Pod:
  apiVersion: v1
  differential: {via: [resize, ephemeralcontainers]}
  metadata:
    labels: {app: ledger}
    annotations: {controller.kubernetes.io/pod-deletion-cost: "-5"}
    finalizers: [example.org/audit]
    ownerReferences: [{apiVersion: example.org/v1, kind: Ledger, name: ledger, uid: "17", controller: true}]
  spec:
    serviceAccountName: clerk
    activeDeadlineSeconds: 900
    terminationGracePeriodSeconds: 40
    restartPolicy: OnFailure
    readinessGates: [{conditionType: example.org/warm}]
    imagePullSecrets: [{name: registry}]
    resourceClaims: [{name: card, resourceClaimName: shared}, {name: link, resourceClaimTemplateName: own}]
    initContainers:
    - name: seed
      image: seed
      ports: [{containerPort: 70, hostPort: 7070}]
      resources: {requests: {cpu: 50m}}
    - name: proxy
      image: "proxy:latest"
      restartPolicy: Always
      resources: {limits: {cpu: 100m, memory: 64Mi}}
      readinessProbe: {exec: {command: [ready]}}
      lifecycle: {preStop: {sleep: {seconds: 3}}}
    containers:
    - <<: *main
      imagePullPolicy: Never
      terminationMessagePolicy: FallbackToLogsOnError
      ports:
      - {name: api, containerPort: 7000, hostPort: 7001, hostIP: 192.0.2.4, protocol: TCP}
      - {name: gossip, containerPort: 7000, protocol: UDP}
      env:
      - {name: MODE, value: strict}
      - {name: NODE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: spec.nodeName}}}
      - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
      - {name: CORES, valueFrom: {resourceFieldRef: {containerName: app, resource: limits.cpu, divisor: 1m}}}
      - {name: KEY, valueFrom: {secretKeyRef: {name: keys, key: signing, optional: true}}}
      - {name: URL, valueFrom: {configMapKeyRef: {name: places, key: bank.url}}}
      envFrom: [{prefix: L_, configMapRef: {name: places}}, {secretRef: {name: keys}}]
      resources:
        requests: {cpu: 200m, memory: 128Mi, ephemeral-storage: 1Gi, hugepages-2Mi: 4Mi, example.org/card: "1"}
        limits: {cpu: "2", memory: 256Mi, ephemeral-storage: 2Gi, hugepages-2Mi: 4Mi, example.org/card: "1"}
      resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
      livenessProbe:
        httpGet: {path: /live, port: api, scheme: HTTPS, httpHeaders: [{name: X-From, value: kubelet}]}
        initialDelaySeconds: 2
        timeoutSeconds: 3
        periodSeconds: 4
        successThreshold: 1
        failureThreshold: 5
        terminationGracePeriodSeconds: 6
      readinessProbe: {tcpSocket: {port: 7000}, successThreshold: 2}
      startupProbe: {grpc: {port: 7002, service: ledger}}
      lifecycle: {postStart: {exec: {command: [warm]}}, preStop: {httpGet: {port: 7000}}}
  status:
    phase: Running
    observedGeneration: 1
    nominatedNodeName: north-2
    hostIP: 192.0.2.4
    hostIPs: [{ip: 192.0.2.4}, {ip: "2001:db8::4"}]
    podIP: 198.51.100.8
    podIPs: [{ip: 198.51.100.8}, {ip: "2001:db8::8"}]
    startTime: "2020-06-07T08:09:10Z"
    conditions:
    - {type: Ready, status: "True", observedGeneration: 1}
    - {type: example.org/warm, status: "False", reason: Cold}
    resourceClaimStatuses: [{name: link, resourceClaimName: own-1}]
    initContainerStatuses:
    - {name: seed, state: {terminated: {exitCode: 0, reason: Completed}}}
    - {name: proxy, started: true, ready: true, restartCount: 1, state: {running: {}}}
    containerStatuses:
    - name: app
      ready: true
      restartCount: 2
      state: {running: {startedAt: "2020-06-07T08:09:20Z"}}
      lastState: {terminated: {exitCode: 137, signal: 9, finishedAt: "2020-06-07T08:09:15Z"}}
      resources: {requests: {cpu: 200m}}
      allocatedResources: {cpu: 200m}
      user: {linux: {uid: 1000, gid: 1000, supplementalGroups: [20]}}

Pod:files:
  apiVersion: v1
  spec:
    serviceAccountName: clerk
    containers:
    - <<: *main
      volumeMounts:
      - {name: work, mountPath: /work, subPath: today, mountPropagation: HostToContainer}
      - {name: host, mountPath: /host, subPathExpr: $(NODE), readOnly: true, recursiveReadOnly: Enabled}
      volumeDevices: [{name: books, devicePath: /dev/books}]
    volumes:
    - {name: work, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
    - {name: host, hostPath: {path: /var/ledger, type: Directory}}
    - {name: books, persistentVolumeClaim: {claimName: books, readOnly: true}}
    - name: keys
      secret: {secretName: keys, defaultMode: 256, items: [{key: a, path: keys/a, mode: 256}, {key: b, path: keys/b}]}
    - {name: places, configMap: {name: places, defaultMode: 288, items: [{key: bank.url, path: bank}]}}
    - name: self
      downwardAPI:
        defaultMode: 288
        items:
        - {path: labels, mode: 288, fieldRef: {fieldPath: metadata.labels}}
        - {path: memory, resourceFieldRef: {containerName: app, resource: requests.memory, divisor: 1Mi}}
    - name: all
      projected:
        defaultMode: 288
        sources:
        - serviceAccountToken: {audience: bank, expirationSeconds: 1200, path: token}
        - secret: {name: keys, items: [{key: a, path: a}]}
        - configMap: {name: places, items: [{key: b, path: b}]}
        - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
    - name: spill
      ephemeral:
        volumeClaimTemplate:
          metadata: {labels: {use: spill}, annotations: {note: short-lived}}
          spec: {accessModes: [ReadWriteOnce], storageClassName: quick, resources: {requests: {storage: 2Gi}}}
    - {name: vault, csi: {driver: vault.example.org, nodePublishSecretRef: {name: keys}, volumeAttributes: {a: b}}}

Pod:disks:
  apiVersion: v1
  differential: {store: false}
  spec:
    containers: [*main]
    volumes:
    - {name: nfs, nfs: {server: files.example.org, path: /books}}
    - {name: git, gitRepo: {repository: books.git, directory: books}}
    - {name: gce, gcePersistentDisk: {pdName: books, partition: 2}}
    - {name: aws, awsElasticBlockStore: {volumeID: vol-1, partition: 2}}
    - name: iscsi
      iscsi:
        targetPortal: "192.0.2.30:3260"
        iqn: iqn.2020-06.org.example:books
        lun: 3
        initiatorName: eui.0123456789ABCDEF
        chapAuthSession: true
        secretRef: {name: chap}
    - {name: gluster, glusterfs: {endpoints: bricks, path: books}}
    - {name: flocker, flocker: {datasetName: books}}
    - {name: flocker-id, flocker: {datasetUUID: "41"}}
    - {name: rbd, rbd: {monitors: ["192.0.2.31:6789"], image: books, pool: slow}}
    - {name: cinder, cinder: {volumeID: books, secretRef: {name: keys}}}
    - {name: ceph, cephfs: {monitors: ["192.0.2.31:6789"]}}
    - {name: quobyte, quobyte: {registry: "registry.example.org:7861", volume: books, tenant: ledger}}
    - {name: fc, fc: {targetWWNs: [500a0982991b8dc5], lun: 2}}
    - {name: fc-id, fc: {wwids: [3600508b4]}}
    - {name: flex, flexVolume: {driver: example.org/books, options: {example.org/size: small}}}
    - {name: share, azureFile: {secretName: keys, shareName: books}}
    - {name: azure, azureDisk: {diskName: books, diskURI: /subscriptions/1, kind: Managed, cachingMode: None}}
    - {name: blob, azureDisk: {diskName: books, diskURI: "https://books.example.org/a.vhd"}}
    - {name: vsphere, vsphereVolume: {volumePath: books.vmdk}}
    - {name: photon, photonPersistentDisk: {pdID: books}}
    - {name: portworx, portworxVolume: {volumeID: books}}
    - {name: os, storageos: {volumeName: books, volumeNamespace: ledger, secretRef: {name: keys}}}
    - {name: scale, scaleIO: {gateway: gate.example.org, system: main, volumeName: books, secretRef: {name: keys}}}

Pod:placed:
  apiVersion: v1
  metadata: {labels: {app: ledger, shard: a}}
  spec:
    containers: [*main]
    schedulingGates: [{name: example.org/budget}, {name: review}]
    schedulerName: tidy
    priorityClassName: urgent
    priority: 7
    preemptionPolicy: Never
    runtimeClassName: boxed
    overhead: {cpu: 10m, memory: 8Mi}
    nodeSelector: {disk: quick, beta.kubernetes.io/arch: arm64}
    tolerations:
    - {key: books, operator: Equal, value: only, effect: NoSchedule}
    - {key: flaky, operator: Exists, effect: NoExecute, tolerationSeconds: 20}
    topologySpreadConstraints:
    - maxSkew: 2
      minDomains: 3
      topologyKey: rack
      whenUnsatisfiable: DoNotSchedule
      nodeAffinityPolicy: Honor
      nodeTaintsPolicy: Ignore
      labelSelector: {matchLabels: {app: ledger}}
      matchLabelKeys: [shard]
    - {maxSkew: 1, topologyKey: row, whenUnsatisfiable: ScheduleAnyway}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchExpressions: [{key: row, operator: In, values: [a]}, {key: cores, operator: Gt, values: ["4"]}]
            matchFields: [{key: metadata.name, operator: NotIn, values: [north-1]}]
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 9, preference: {matchExpressions: [{key: age, operator: NotIn, values: [old]}, {key: spare, operator: Exists}]}}
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: rack
          labelSelector: {matchExpressions: [{key: role, operator: In, values: [cache]}]}
          namespaces: [books]
          namespaceSelector: {matchLabels: {team: money}}
          matchLabelKeys: [shard]
          mismatchLabelKeys: [app]
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 50, podAffinityTerm: {topologyKey: row, labelSelector: {matchLabels: {app: ledger}}}}

Pod:confined:
  apiVersion: v1
  metadata:
    annotations:
      seccomp.security.alpha.kubernetes.io/pod: localhost/ledger.json
      container.seccomp.security.alpha.kubernetes.io/app: runtime/default
      container.apparmor.security.beta.kubernetes.io/app: localhost/ledger
      container.apparmor.security.beta.kubernetes.io/side: unconfined
  spec:
    os: {name: linux}
    hostUsers: false
    shareProcessNamespace: true
    hostname: ledger
    subdomain: books
    dnsPolicy: None
    dnsConfig: {nameservers: [192.0.2.53], searches: [_books.example.org.], options: [{name: ndots, value: "2"}]}
    hostAliases: [{ip: 192.0.2.9, hostnames: [bank.example.org]}]
    securityContext:
      runAsUser: 1000
      runAsGroup: 1000
      fsGroup: 2000
      fsGroupChangePolicy: OnRootMismatch
      supplementalGroups: [20]
      supplementalGroupsPolicy: Strict
      seLinuxChangePolicy: Recursive
      seLinuxOptions: {level: s0}
      sysctls: [{name: net.core.somaxconn, value: "64"}, {name: kernel/shmmax, value: "1"}]
      seccompProfile: {type: Localhost, localhostProfile: ledger.json}
      appArmorProfile: {type: RuntimeDefault}
    containers:
    - <<: *main
      securityContext:
        runAsUser: 1001
        runAsGroup: 1001
        privileged: false
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        procMount: Unmasked
        capabilities: {add: [NET_RAW], drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
        appArmorProfile: {type: Localhost, localhostProfile: ledger}
    - {name: side, image: "side:1"}

Pod:host:
  apiVersion: v1
  differential: {via: [resize, ephemeralcontainers]}
  metadata:
    annotations:
      kubernetes.io/config.mirror: "41"
      scheduler.alpha.kubernetes.io/critical-pod: ""
      scheduler.alpha.kubernetes.io/tolerations: '[{"key": "books", "operator": "Exists"}]'
  spec:
    nodeName: north-1
    hostNetwork: true
    hostPID: true
    hostIPC: true
    restartPolicy: Never
    dnsPolicy: ClusterFirstWithHostNet
    volumes: [{name: root, hostPath: {path: /}}]
    containers:
    - <<: *main
      ports: [{containerPort: 9100}, {containerPort: 9101, hostPort: 9101}]
      securityContext: {privileged: true, capabilities: {add: [CAP_SYS_ADMIN]}}
      volumeMounts: [{name: root, mountPath: /root, mountPropagation: Bidirectional}]
  status:
    phase: Failed
    containerStatuses: [{name: app, state: {terminated: {exitCode: 2}}}]

Pod:windows:
  apiVersion: v1
  differential: {via: [resize]}
  spec:
    os: {name: windows}
    hostNetwork: true
    securityContext: {windowsOptions: {hostProcess: true, runAsUserName: 'BOOKS\clerk', gmsaCredentialSpecName: clerk}}
    containers:
    - <<: *main
      securityContext: {windowsOptions: {hostProcess: true, runAsUserName: clerk, gmsaCredentialSpec: "{}"}}
    - {name: side, image: "side:1"}

Pod:pooled:
  apiVersion: v1
  differential: {via: [resize]}
  spec:
    resources: {requests: {cpu: "2"}, limits: {cpu: "4", memory: 1Gi, hugepages-2Mi: 8Mi}}
    initContainers: [{name: seed, image: "seed:1", resources: {requests: {cpu: "1", memory: 512Mi}}}]
    containers:
    - {<<: *main, resources: {requests: {cpu: 500m}, limits: {cpu: "1", memory: 256Mi, hugepages-2Mi: 4Mi}}}

Pod:claiming:
  apiVersion: v1
  differential: {via: [resize]}
  spec:
    resourceClaims: [{name: card, resourceClaimName: shared}, {name: link, resourceClaimTemplateName: own}]
    containers: [{<<: *main, resources: {claims: [{name: card, request: first}, {name: link}]}}]

Pod:debugged:
  apiVersion: v1
  differential: {store: false}
  spec:
    containers: [*main]
    volumes: [{name: work}]
    ephemeralContainers:
    - name: shell
      image: "tools:1"
      targetContainerName: app
      restartPolicy: Never
      env: [{name: MODE, value: loud}]
      volumeMounts: [{name: work, mountPath: /work}]
      securityContext: {runAsUser: 0}

Pod:gated-features:
  apiVersion: v1
  spec:
    hostnameOverride: ledger.example.org
    volumes:
    - {name: model, image: {reference: "model:1"}}
    - {name: work, emptyDir: {}}
    - name: trust
      projected:
        sources:
        - clusterTrustBundle: {name: roots, path: roots.pem}
        - podCertificate: {signerName: example.org/pods, keyType: ED25519, keyPath: key.pem}
    containers:
    - <<: *main
      restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [3]}}]
      lifecycle: {stopSignal: SIGINT}
      volumeMounts: [{name: model, mountPath: /model}]

PodTemplate:
  apiVersion: v1
  template:
    metadata:
      labels: {app: ledger}
      annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default, note: kept}
    spec:
      hostNetwork: true
      terminationGracePeriodSeconds: 5
      serviceAccount: clerk
      containers:
      - <<: *main
        ports: [{containerPort: 7000}]
        resources: {limits: {cpu: "1"}}
        securityContext: {appArmorProfile: {type: RuntimeDefault}}
