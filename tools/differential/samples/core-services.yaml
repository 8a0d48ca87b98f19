_version: &v {apiVersion: v1}

Service:
  <<: *v
  metadata: {annotations: {service.kubernetes.io/topology-mode: Auto, service.kubernetes.io/topology-aware-hints: Auto}}
  spec:
    type: ClusterIP
    selector: {example.org/app: ledger}
    ports:
    - {name: api, port: 7000, targetPort: api, protocol: TCP, appProtocol: example.org/ledger}
    - {name: sync, port: 7000, targetPort: 7001, protocol: SCTP}
    externalIPs: [203.0.113.8]
    externalTrafficPolicy: Cluster
    sessionAffinity: ClientIP
    sessionAffinityConfig: {clientIP: {timeoutSeconds: 90}}
    internalTrafficPolicy: Local
    ipFamilyPolicy: SingleStack
    ipFamilies: [IPv4]
    trafficDistribution: PreferSameNode
    publishNotReadyAddresses: true
Service:headless:
  <<: *v
  spec: {clusterIP: None, clusterIPs: [None], selector: {app: ledger}, sessionAffinity: None, ipFamilyPolicy: PreferDualStack}
Service:no-selector:
  <<: *v
  spec: {clusterIP: None, ports: [{port: 7000}], ipFamilies: [IPv6, IPv4], ipFamilyPolicy: RequireDualStack}
Service:node-port: {<<: *v, spec: {type: NodePort, ports: [{name: a, port: 7000}, {name: b, port: 7001, protocol: UDP}]}}
Service:chosen:
  <<: *v
  differential: {store: false}
  metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: 203.0.113.0/24}}
  spec:
    type: LoadBalancer
    clusterIP: 10.0.0.33
    clusterIPs: [10.0.0.33]
    externalTrafficPolicy: Local
    healthCheckNodePort: 30004
    ports: [{name: a, port: 7000, nodePort: 30002}, {name: b, port: 7001, nodePort: 30003}]
Service:balanced:
  <<: *v
  spec:
    type: LoadBalancer
    ports: [{port: 7000}]
    externalTrafficPolicy: Local
    loadBalancerIP: 203.0.113.9
    loadBalancerClass: example.org/shelf
    loadBalancerSourceRanges: [203.0.113.0/25]
    allocateLoadBalancerNodePorts: false
  status:
    loadBalancer:
      ingress: [{ip: 203.0.113.9, ipMode: Proxy, ports: [{port: 7000, protocol: TCP, error: Busy}]}, {hostname: door.example.org}]
    conditions: [{type: Open, status: "True", reason: Opened, message: Fine, lastTransitionTime: "2020-06-07T08:09:10Z"}]
Service:external: {<<: *v, spec: {type: ExternalName, externalName: ledger.example.org}}

Endpoints:
  <<: *v
  subsets:
  - addresses:
    - {ip: 203.0.113.21, hostname: one, nodeName: shelf, targetRef: {kind: Pod, namespace: default, name: one}}
    - {ip: "2001:db8::21"}
    notReadyAddresses: [{ip: 203.0.113.22}]
    ports: [{name: api, port: 7000, protocol: TCP, appProtocol: http}, {name: sync, port: 7001, protocol: UDP}]
  - addresses: [{ip: 203.0.113.23}]
    ports: [{port: 7000}]
Endpoints:managed:
  <<: *v
  metadata: {labels: {endpoints.kubernetes.io/managed-by: endpoint-controller}}
  subsets: [{addresses: [{ip: 203.0.113.21}]}]
