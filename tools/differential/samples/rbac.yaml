_version: &v {apiVersion: rbac.authorization.k8s.io/v1}

Role:
  <<: *v
  rules:
  - {apiGroups: ["", batch], resources: [configmaps, jobs/status], resourceNames: [ledger], verbs: [get, update]}
Role:urls:
  <<: *v
  differential: {store: false}
  rules: [{nonResourceURLs: [/livez], verbs: [get]}]
ClusterRole:
  <<: *v
  rules:
  - {apiGroups: [example.org], resources: [ledgers], resourceNames: [main], verbs: [watch]}
  - {nonResourceURLs: [/livez], verbs: [get]}
  aggregationRule:
    clusterRoleSelectors:
    - matchLabels: {example.org/part-of: $id}
      matchExpressions: [{key: tier, operator: In, values: [back]}]
RoleBinding:
  <<: *v
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: $id}
  subjects: &subjects
  - {kind: ServiceAccount, name: clerk, namespace: books}
  - {apiGroup: rbac.authorization.k8s.io, kind: User, name: user-$id}
  - {kind: Group, name: group-$id}
RoleBinding:cluster:
  <<: *v
  roleRef: {kind: ClusterRole, name: $id}
ClusterRoleBinding:
  <<: *v
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $id}
  subjects: *subjects
