# Apply this with `kubectl apply --server-side --field-manager=webhook`: it adds to the Deployment in ../workload.yaml.
# The Secret network-webhook must hold a certificate for network-webhook.network-system.svc.
apiVersion: v1
kind: Service
metadata:
  name: network-webhook
  namespace: network-system
spec:
  selector:
    app: network-operator
  ports:
    - port: 443
      targetPort: webhook
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: network-operator
  namespace: network-system
spec:
  template:
    spec:
      containers:
        - name: operator
          env:
            - name: WEBHOOK_ADDRESS
              value: 0.0.0.0:9443
            - name: WEBHOOK_CERTIFICATES
              value: /certificates
          ports:
            - name: webhook
              containerPort: 9443
          volumeMounts:
            - name: certificates
              mountPath: /certificates
              readOnly: true
      volumes:
        - name: certificates
          secret:
            secretName: network-webhook
