# For each sample, the field selectors to look for it with.

Pod:web: [spec.nodeName=, status.phase=Pending, status.phase!=Pending, spec.restartPolicy=Always, spec.serviceAccountName=web,
          spec.schedulerName=default-scheduler, spec.hostNetwork=false, status.podIP=, spec.priority=0]
Service:headless: [spec.type=ClusterIP, spec.clusterIP=None, spec.type=NodePort, spec.externalName=a]
Secret:tls: [type=kubernetes.io/tls, type=Opaque, immutable=true]
Event: ["involvedObject.kind=Pod,involvedObject.name=web-0", involvedObject.namespace=$ns, reason=BackOff, type=Normal,
        source=kubelet, regarding.name=web-0]
Event:v1: [regarding.name=web, reportingController=example.com/scaler, type=Warning, involvedObject.name=web]
Node: [spec.unschedulable=true, spec.unschedulable=false, spec.podCIDR=a]
Namespace: [status.phase=Active, status.phase=Terminating, metadata.namespace=a]
Job:minimal: [status.successful=0, status.successful=1, status.succeeded=0]
ReplicationController: [status.replicas=0, spec.replicas=2]
ReplicaSet: [status.replicas=0, metadata.name=sample-$id]
Deployment: [metadata.namespace=$ns, status.replicas=0]
CertificateSigningRequest: [spec.signerName=kubernetes.io/kube-apiserver-client, spec.signerName=example.com/a]
ResourceSlice: [spec.nodeName=node-a, spec.driver=other, spec.pool.name=node-a]
