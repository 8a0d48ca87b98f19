_version: &v {apiVersion: discovery.k8s.io/v1}

EndpointSlice:
  <<: *v
  metadata: {labels: {kubernetes.io/service-name: ledger}}
  addressType: IPv4
  ports: [{name: api, port: 7000, protocol: TCP, appProtocol: http}, {name: sync}]
  endpoints:
  - addresses: [203.0.113.21, 203.0.113.22]
    conditions: {ready: true, serving: true, terminating: false}
    hostname: one
    nodeName: shelf
    zone: cellar
    targetRef: {kind: Pod, name: one}
    deprecatedTopology: {kubernetes.io/hostname: shelf}
    hints: {forZones: [{name: cellar}], forNodes: [{name: shelf}]}
EndpointSlice:v6:
  <<: *v
  metadata: {labels: {endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io}}
  addressType: IPv6
  endpoints: [{addresses: ["2001:db8::21"]}]
EndpointSlice:names: {<<: *v, addressType: FQDN, endpoints: [{addresses: [ledger.example.org]}]}
