apiVersion: v1
kind: Namespace
metadata:
  name: widget-operator-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "widget-operator"
  namespace: widget-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "widget-operator"
rules:
  - apiGroups: ["group.example"]
    resources: ["widgets"]
    verbs: [get, list, watch]
  - apiGroups: ["group.example"]
    resources: [widgets/status]
    verbs: [patch]
  # Some clusters demand this of whoever sets blockOwnerDeletion in an owner reference.
  - apiGroups: ["group.example"]
    resources: [widgets/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "widget-operator"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "widget-operator"
subjects:
  - kind: ServiceAccount
    name: "widget-operator"
    namespace: widget-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: leader-election
  namespace: widget-operator-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: leader-election
  namespace: widget-operator-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: leader-election
subjects:
  - kind: ServiceAccount
    name: "widget-operator"
    namespace: widget-operator-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "widget-operator"
  namespace: widget-operator-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app: "widget-operator"
  template:
    metadata:
      labels:
        app: "widget-operator"
    spec:
      serviceAccountName: "widget-operator"
      containers:
        - name: operator
          # Build an image that runs the binary, and name it here.
          image: widget-operator:0.1.0
          env:
            - name: HEALTH_ADDRESS
              value: 0.0.0.0:8080
          ports:
            - name: health
              containerPort: 8080
          livenessProbe:
            httpGet: {path: /healthz, port: health}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
