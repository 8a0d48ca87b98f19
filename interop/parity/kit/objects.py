"""Small valid objects of common kinds, and the requests for them."""

import copy
from collections.abc import Sequence

import yaml

from interop.client import JSON, Json, Object, Reply
from interop.parity.api import Api
from interop.parity.kit.schemas import ANYTHING, definition
from interop.parity.kit.views import EVENT, bare, names, version
from interop.parity.observation import Keep

HOLD = "example.com/hold"
POD = "spec.template.spec"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def container(name: str, **fields: Json) -> Object:
    return {"name": name, "image": f"example.com/{name}:1"} | fields


def pod_spec(*containers: Object, **fields: Json) -> Object:
    return {"containers": list(containers) or [container("main")], "automountServiceAccountToken": False} | fields


def workload_spec(*containers: Object, pod: Object | None = None, **fields: Json) -> Object:
    labels = {"app": "demo"}
    template = {"metadata": {"labels": labels}, "spec": pod_spec(*containers, **pod or {})}
    return {"selector": {"matchLabels": dict(labels)}, "template": template} | fields


# kind: (apiVersion, resource, namespaced, the least that makes an object valid)
KINDS = {
    "ConfigMap": ("v1", "configmaps", True, {}),
    "Secret": ("v1", "secrets", True, {}),
    "Pod": ("v1", "pods", True, {"spec": pod_spec()}),
    "Namespace": ("v1", "namespaces", False, {}),
    "Deployment": ("apps/v1", "deployments", True, {"spec": workload_spec()}),
    "Lease": ("coordination.k8s.io/v1", "leases", True, {}),
    "ClusterRole": ("rbac.authorization.k8s.io/v1", "clusterroles", False, {}),
}


class Objects:
    """The objects of one kind in the case's namespace. Spare keywords are query parameters."""

    def __init__(self, api: Api, kind: str, keep: Keep | None = bare, namespace: str | None = None) -> None:
        self.api, self.kind, self.keep = api, kind, keep
        self.api_version, resource, self.namespaced, self._least = KINDS[kind]
        root = "/api/v1" if self.api_version == "v1" else f"/apis/{self.api_version}"
        self.everywhere = self.path = f"{root}/{resource}"
        if self.namespaced:
            self.path = f"{root}/namespaces/{namespace or api.ns}/{resource}"

    def part(self, name: str | None, meta: Object | None = None, **fields: Json) -> Object:
        """An object with these fields and no others."""
        metadata = ({"name": name} if name else {}) | (meta or {})
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata} | fields

    def new(self, name: str | None, meta: Object | None = None, **fields: Json) -> Object:
        """A valid object."""
        return self.part(name, meta, **copy.deepcopy(self._least) | fields)

    def given(self, name: str, meta: Object | None = None, **fields: Json) -> Json:
        """Creates an object, unrecorded."""
        body = self.api.setup(self.path, self.new(name, meta, **fields)).json
        if self.kind == "Pod":  # no kubelet confirms the end of a scheduled pod
            self.api.later_delete(f"{self.path}/{name}?gracePeriodSeconds=0")
        return body

    def edit(self, name: str, patch: Object) -> Object:
        """Merge-patches an object, unrecorded."""
        return self._quietly(self.api.patch(f"{self.path}/{name}", patch, record=False))

    def remove(self, name: str) -> Object:
        """Deletes an object, unrecorded."""
        return self._quietly(self.api.delete(f"{self.path}/{name}", record=False))

    def read(self, name: str = "", **query: Json) -> Object:
        """Reads an object or the list, unrecorded."""
        path = f"{self.path}/{name}".rstrip("/")
        return self._quietly(self.api.get(path, query=query, record=False))

    def settle(self, last_written: Object) -> None:
        """Waits until reads that may be stale have seen this write."""
        self.api.until(lambda: version(last_written) in map(version, self.read(resourceVersion="0")["items"]))

    def create(self, body: Json, keep: Keep | None = None, **query: Json) -> Reply:
        if not self.namespaced and isinstance(body, dict) and "name" in body["metadata"]:
            self.api.later_delete(f"{self.path}/{body['metadata']['name']}")
        return self.api.post(self.path, body, query=query, keep=keep or self.keep)

    def get(self, name: str, keep: Keep | None = None, **query: Json) -> Reply:
        return self.api.get(f"{self.path}/{name}", query=query, keep=keep or self.keep)

    def list(self, keep: Keep = names, **query: Json) -> Reply:
        return self.api.get(self.path, query=query, keep=keep)

    def put(self, name: str, body: Object, keep: Keep | None = None, **query: Json) -> Reply:
        return self.api.put(f"{self.path}/{name}", body, query=query, keep=keep or self.keep)

    def patch(self, name: str, body: Json, kind: str = "merge", keep: Keep | None = None, **query: Json) -> Reply:
        return self.api.patch(f"{self.path}/{name}", body, kind, query=query, keep=keep or self.keep)

    def apply(
        self, manager: str, body: Object, subresource: str = "", keep: Keep | None = None, **query: Json
    ) -> Reply:
        name = body["metadata"]["name"]
        if not self.namespaced:
            self.api.later_delete(f"{self.path}/{name}")
        return self.patch(f"{name}/{subresource}".rstrip("/"), body, "apply", keep, fieldManager=manager, **query)

    def delete(self, name: str, options: Object | None = None, keep: Keep | None = None, **query: Json) -> Reply:
        return self.api.delete(f"{self.path}/{name}".rstrip("/"), options, query=query, keep=keep or self.keep)

    def watch(self, count: int, keep: Keep | None = EVENT, accept: str = JSON, **query: Json) -> Sequence[Json]:
        return self.api.watch(self.path, count, query=query, accept=accept, keep=keep)

    def _quietly(self, reply: Reply) -> Object:
        assert reply.code < 300, f"set-up: {self.path}: {reply}"
        return dict(reply.json)


def manifest(*objects: Object) -> str:
    return yaml.safe_dump_all(objects)


class CustomObjects(Objects):
    """The objects of a kind that the case installs. Spare keywords go into its only version."""

    def __init__(
        self, api: Api, kind: str, spec: Object = ANYTHING, scope: str = "Namespaced", keep: Keep = bare, **served: Json
    ) -> None:
        api.install_crd(definition(api, spec, kind=kind, scope=scope, status=ANYTHING, **served))
        self.api, self.kind, self.keep, self._least = api, kind, keep, {}
        self.api_version, self.namespaced = f"{api.group}/v1", scope == "Namespaced"
        root, plural = f"/apis/{self.api_version}", kind.lower() + "s"
        self.everywhere = f"{root}/{plural}"
        self.path = f"{root}/namespaces/{api.ns}/{plural}" if self.namespaced else self.everywhere
        api.until(lambda: api.get(self.path, query={"resourceVersion": "0"}, record=False).code == 200)


def env(**values: str) -> list[Object]:
    return [{"name": name, "value": value} for name, value in values.items()]
