apiVersion: v1
kind: Namespace
metadata:
  name: network-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: network-operator
  namespace: network-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: network-operator
rules:
  # The finalizer is added and removed with a patch.
  - apiGroups: [samplecrd.k8s.io]
    resources: [networks]
    verbs: [list, watch, patch]
  - apiGroups: [samplecrd.k8s.io]
    resources: [networks/status]
    verbs: [patch]
  # Some clusters demand this of whoever sets blockOwnerDeletion in an owner reference.
  - apiGroups: [samplecrd.k8s.io]
    resources: [networks/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: network-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: network-operator
subjects:
  - kind: ServiceAccount
    name: network-operator
    namespace: network-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: leader-election
  namespace: network-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: leader-election
  namespace: network-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: leader-election
subjects:
  - kind: ServiceAccount
    name: network-operator
    namespace: network-system
