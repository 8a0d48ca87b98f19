# shellcheck shell=bash disable=SC2154 # Sourced by ../run.
# kubectl drives examples/embedded, across a restart.

export KUBECONFIG=$scratch/library/kubeconfig
book=$interop/../examples/embedded/book.yaml
borrow=/apis/library.example.com/v1/namespaces/default/books/dispossessed/borrow

open_library() {
  rm -f "$KUBECONFIG"
  background library "$(dirname "$skeg")/library-server" "$scratch/library"
  eventually "" test -f "$KUBECONFIG"
}

# refused WORDS COMMAND...: the command fails, and says so in these words.
refused() {
  local said
  if said=$("${@:2}" 2>&1); then false; else grep -F "$1" <<<"$said"; fi
}

open_library
kubectl apply -f "$book"
kubectl wait book/dispossessed --for=jsonpath='{.status.available}'=1 --timeout=120s
kubectl explain book.spec.isbn | grep -F "Thirteen digits"
kubectl get books | grep -E '^dispossessed +L +1$'
refused "must be a valid ISBN-13" kubectl patch book dispossessed --type=merge -p '{"spec": {"isbn": "1"}}'
refused "doesn't have a resource type" kubectl get pods
refused "the server's own code defines this kind" kubectl delete crd books.library.example.com

refused Forbidden kubectl --as=ann create --raw $borrow -f /dev/null
kubectl create role reader --verb=create --resource=books.library.example.com/borrow
kubectl create rolebinding reader --role=reader --user=ann
kubectl --as=ann create --raw $borrow -f /dev/null
eventually ann kubectl get book dispossessed -o jsonpath='{.status.lent[*]}'

stop_children
open_library
eventually ann kubectl get loans -o jsonpath='{.items[*].spec.reader}'
kubectl delete -f "$book"
eventually "" kubectl get loans -o name
