# shellcheck shell=bash
# Sourced by ../run: the life of a release, with the real controller manager and scheduler acting on it.

export HELM_CACHE_HOME=$scratch/helm HELM_CONFIG_HOME=$scratch/helm HELM_DATA_HOME=$scratch/helm HELM_NAMESPACE=shop

# Each controller runs under its own service account and default role. No kubelet sends heartbeats for the node.
background controller-manager kube-controller-manager --kubeconfig="$KUBECONFIG" --secure-port=0 --leader-elect=false \
  --use-service-account-credentials --node-monitor-grace-period=1h --flex-volume-plugin-dir="$scratch/volumes"
background scheduler kube-scheduler --kubeconfig="$KUBECONFIG" --secure-port=0 --leader-elect=false
kubectl create -f "$interop/helm/node.yaml"

pods() {
  kubectl get pods -n shop -o 'jsonpath={range .items[*]}[{.spec.containers[0].image} {.spec.nodeName}]{end}'
}

helm install web "$interop/helm/chart" --create-namespace
eventually "[web:1 worker][web:1 worker]" pods
eventually web kubectl get endpointslices -n shop -o 'jsonpath={.items[*].metadata.ownerReferences[0].name}'

helm upgrade web "$interop/helm/chart" --set image=web:2,replicas=3
eventually "[web:2 worker][web:2 worker][web:2 worker]" pods

helm rollback web 1
eventually "[web:1 worker][web:1 worker]" pods
eventually "superseded superseded deployed" \
  kubectl get secrets -n shop -l owner=helm -o 'jsonpath={.items[*].metadata.labels.status}'

helm uninstall web
eventually "" kubectl get deployments,replicasets,pods,services,endpointslices,secrets -n shop -o name

kubectl delete namespace shop --wait=false
eventually "" kubectl get namespace shop --ignore-not-found -o name
