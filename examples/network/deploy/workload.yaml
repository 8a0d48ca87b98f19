apiVersion: apps/v1
kind: Deployment
metadata:
  name: network-operator
  namespace: network-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app: network-operator
  template:
    metadata:
      labels:
        app: network-operator
    spec:
      serviceAccountName: network-operator
      containers:
        - name: operator
          # No image is published: build one that runs the binary, and name it here.
          image: network-operator:0.1.0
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
