_version: &v {apiVersion: networking.k8s.io/v1}

Ingress:
  <<: *v
  spec:
    ingressClassName: door
    defaultBackend: {resource: {apiGroup: example.org, kind: Shelf, name: lost}}
    tls: [{hosts: [books.example.org, "*.example.org"], secretName: pin}]
    rules:
    - host: books.example.org
      http:
        paths:
        - {path: /ledger, pathType: Prefix, backend: {service: {name: ledger, port: {number: 7000}}}}
        - {path: /seal, pathType: ImplementationSpecific, backend: {resource: {kind: Shelf, name: seals}}}
    - host: "*.example.org"
      http: {paths: [{path: /all, pathType: Exact, backend: {service: {name: ledger, port: {name: api}}}}]}
  status: {loadBalancer: {ingress: [{ip: 203.0.113.9, ports: [{port: 443, protocol: TCP}]}, {hostname: door.example.org}]}}
Ingress:annotated:
  <<: *v
  metadata: {annotations: {kubernetes.io/ingress.class: gate}}
  spec: {defaultBackend: {service: {name: ledger, port: {number: 7000}}}}
IngressClass:
  <<: *v
  metadata: {annotations: {ingressclass.kubernetes.io/is-default-class: "false"}}
  spec:
    controller: example.org/door
    parameters: {apiGroup: example.org, kind: Door, name: front, scope: Namespace, namespace: books}
IngressClass:cluster: {<<: *v, spec: {controller: example.org/door, parameters: {kind: Door, name: front, scope: Cluster}}}
NetworkPolicy:
  <<: *v
  spec:
    podSelector: {matchLabels: {example.org/app: ledger}, matchExpressions: [{key: tier, operator: NotIn, values: [front]}]}
    policyTypes: [Egress, Ingress]
    ingress:
    - from: &peers
      - {namespaceSelector: {matchLabels: {team: books}}, podSelector: {matchLabels: {app: clerk}}}
      - ipBlock: {cidr: 192.0.2.0/23, except: [192.0.3.0/25]}
      ports: &ports [{protocol: SCTP, port: 7000, endPort: 7009}, {port: api}]
    egress: [{to: *peers, ports: *ports}]
IPAddress:
  <<: *v
  differential: {store: false}
  metadata: {name: 203.0.113.77}
  spec: {parentRef: {group: example.org, resource: doors, namespace: books, name: front}}
IPAddress:stored:
  <<: *v
  metadata: {name: "2001:db8::77"}
  spec: {parentRef: {group: example.org, resource: doors, name: back}}
ServiceCIDR:
  <<: *v
  differential: {store: false}
  spec: {cidrs: [10.77.0.0/24, "2001:db8:77::/112"]}
  status: {conditions: [{type: Ready, status: "True", reason: Free, message: Fine, lastTransitionTime: "2020-06-07T08:09:10Z"}]}
ServiceCIDR:stored:
  <<: *v
  spec: {cidrs: ["2001:db8:78::/112"]}
  status: {conditions: [{type: Ready, status: "False", reason: Busy, message: Wait, lastTransitionTime: "2020-06-07T08:09:10Z"}]}
