# shellcheck shell=bash
# Sourced by the scripts beside it: a scratch folder, child processes that end with the script, and the toolchains.

set -euo pipefail

interop=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${SKEG_INTEROP_CACHE:-$interop/../target/interop}
scratch=$(mktemp -d)
children=()
trap 'stop_children; rm -rf "$scratch"' EXIT
mkdir -p "$cache" && cache=$(cd "$cache" && pwd)

# No client may find the cluster of whoever runs this.
unset USE_EXISTING_CLUSTER TEST_ASSET_ETCD TEST_ASSET_KUBE_APISERVER KUBERNETES_SERVICE_HOST SKEG_CONTROLLERS
export KUBECONFIG=$scratch/kubeconfig KUBECACHEDIR=$scratch/kubectl

# Leaving out debug information shortens the build of client-go, which is most of a cold run.
export GOFLAGS="-buildvcs=false -gcflags=all=-dwarf=false -ldflags=-w"

# background NAME COMMAND...: its output goes to $scratch/NAME.log.
background() {
  "${@:2}" >"$scratch/$1.log" 2>&1 &
  children+=($!)
}

stop_children() {
  ((${#children[@]})) || return 0
  kill "${children[@]}" 2>/dev/null || true
  wait "${children[@]}" || true
  children=()
}

# eventually WANTED COMMAND...: waits until the command prints exactly that.
eventually() {
  local deadline=$((SECONDS + 120)) got
  until got=$("${@:2}" 2>&1) && [[ $got == "$1" ]]; do
    ((SECONDS < deadline)) || { printf '%s\nprinted: %s\nwanted:  %s\n' "${*:2}" "$got" "$1" >&2; return 1; }
    sleep 0.2
  done
}

# Not a function, so that a background server is the child that gets the signal.
servers=(env PYTHONPATH="$interop/.." python3 -P -m interop.servers)

# start_server FOLDER ARGUMENT...: runs servers.py in the background, and waits for FOLDER/kubeconfig.
start_server() {
  rm -f "$1/kubeconfig"
  background server "${servers[@]}" "${@:2}" "$1"
  until [[ -f $1/kubeconfig ]]; do
    kill -0 $! 2>/dev/null || { cat "$scratch/server.log" >&2; return 1; }
    sleep 0.1
  done
}

# Prints the folder of the real kube-apiserver, etcd, kube-controller-manager, kube-scheduler, kubectl and helm.
kubernetes_tools() {
  "${servers[@]}" tools
}

# python_with FILE: installs the requirements in python/FILE, and prints the folder of their programs.
python_with() {
  [[ -x $cache/venv/bin/pip ]] || python3 -m venv "$cache/venv" >&2 || return
  "$cache/venv/bin/pip" install -q --disable-pip-version-check --no-compile -r "$interop/python/$1" >&2 || return
  echo "$cache/venv/bin"
}

# Compiles the Java program, and prints its class path.
java_classes() {
  [[ $cache/classpath -nt $interop/java/pom.xml ]] || mvn -B -q -f "$interop/java/pom.xml" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath \
    -Dmdep.outputFile="$cache/classpath" -Dmdep.regenerateFile=true >&2 || return
  javac -Xlint:all,-classfile,-path -proc:none -Werror -cp "$(<"$cache/classpath")" -d "$scratch/classes" \
    "$interop"/java/*.java >&2 || return
  echo "$scratch/classes:$(<"$cache/classpath")"
}

# shellcheck disable=SC2034
suites=(client cache manager builder controller controllerutil handler source cluster webhook)

# Prints the folder of one of controller-runtime's suites, in Go's read-only module cache.
suite_folder() {
  go -C "$interop/go" mod download sigs.k8s.io/controller-runtime || return
  echo "$(go -C "$interop/go" list -m -f '{{.Dir}}' sigs.k8s.io/controller-runtime)/pkg/${1/#controllerutil/controller/controllerutil}"
}

build_suite() {
  go -C "$(suite_folder "$1")" test -vet=off -c -o "$cache/$1.test"
}

# run_suite SUITE ASSETS
run_suite() {
  (cd "$(suite_folder "$1")" && KUBEBUILDER_ASSETS=$2 "$cache/$1.test" -test.timeout=20m -ginkgo.no-color)
}
