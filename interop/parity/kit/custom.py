"""An installed CRD, and the requests for its objects."""

from collections.abc import Callable
from typing import Unpack

from interop.client import JSON, Json, Object, Reply
from interop.parity.api import CRDS, DRY, Api
from interop.parity.kit.custom_views import content
from interop.parity.kit.media import AGGREGATED
from interop.parity.kit.schemas import BOOLEAN, crd_version, definition
from interop.parity.observation import Keep
from interop.parity.verbs import Options


def wait_for_condition(api: Api, name: str, kind: str, status: str = "True") -> None:
    def holds() -> bool:
        conditions = api.get(f"{CRDS}/{name}", record=False)["status"].get("conditions") or []
        return any(c["type"] == kind and c["status"] == status for c in conditions)

    api.until(holds)


def discovered(api: Api, path: str, holds: Callable[[Json], object] = bool, accept: str = JSON) -> Json:
    """Waits for a discovery document to satisfy `holds`, and returns it."""

    def ready() -> Json:
        reply = api.get(path, accept=accept, record=False)
        return reply.code == 200 and holds(reply.json) and reply.json

    return api.until(ready, 40)


def aggregated_group(api: Api, versions: int = 1) -> Json:
    """Waits for aggregated discovery to list resources in so many versions of the case's group."""

    def own(body: Object) -> Json:
        groups = (g for g in body["items"] if g["metadata"]["name"] == api.group and len(g["versions"]) == versions)
        return next((g for g in groups if all(v.get("resources") for v in g["versions"])), None)

    return own(discovered(api, "/apis", own, AGGREGATED))


class Custom:
    """An installed CRD. Takes the arguments of `definition`; `via` picks a version for one call."""

    def __init__(self, api: Api, *arguments: Object, **options: Json) -> None:
        self.api, self.crd = api, definition(api, *arguments, **options)
        spec = self.crd["spec"]
        self.name, self.kind = self.crd["metadata"]["name"], spec["names"]["kind"]
        served = [v["name"] for v in spec["versions"] if v["served"]]
        self.version = served[0]
        self._changes = 0
        self._namespace = f"/namespaces/{api.ns}" if spec["scope"] == "Namespaced" else ""
        api.install_crd(self.crd)
        wait_for_condition(api, self.name, "Established")
        # The reference server may answer 503 to the first write, while it sets the resource up again.
        api.until(lambda: api.post(self.path(), "{", query=DRY, record=False).code != 503)
        for name in served:
            self.wait_until_served(name)

    def wait_until_served(self, via: str) -> None:
        query = {"resourceVersion": "0"}
        self.api.until(lambda: self.api.get(self.path(via=via), query=query, record=False).code == 200)

    def path(self, name: str | None = None, via: str | None = None) -> str:
        plural = self.crd["spec"]["names"]["plural"]
        base = f"/apis/{self.api.group}/{via or self.version}{self._namespace}/{plural}"
        return f"{base}/{name}" if name else base

    def new(
        self, name: str, spec: Json = None, via: str | None = None, *, metadata: Object | None = None, **top: Json
    ) -> Object:
        body = {
            "apiVersion": f"{self.api.group}/{via or self.version}",
            "kind": self.kind,
            "metadata": {"name": name} | (metadata or {}),
        }
        return body | ({} if spec is None else {"spec": spec}) | top

    def create(
        self,
        name: str,
        spec: Object | None = None,
        via: str | None = None,
        *,
        keep: Keep | None = content,
        query: Object | None = None,
        record: bool = True,
        **top: Json,
    ) -> Reply:
        body = self.new(name, spec, via, **top)
        reply = self.api.post(self.path(via=via), body, keep=keep, query=query, record=record)
        assert record or reply.code == 201, f"set-up: create {name}: {reply}"
        return reply

    def get(self, name: str, via: str | None = None, **options: Unpack[Options]) -> Reply:
        options.setdefault("keep", content)
        return self.api.get(self.path(name, via), **options)

    def patch(
        self, name: str, body: Json, kind: str = "merge", via: str | None = None, **options: Unpack[Options]
    ) -> Reply:
        options.setdefault("keep", content)
        return self.api.patch(self.path(name, via), body, kind, **options)

    def set(self, name: str, /, **spec: Json) -> Reply:
        return self.patch(name, {"spec": spec})

    def apply(
        self,
        manager: str,
        name: str,
        spec: Object,
        via: str | None = None,
        *,
        force: bool = False,
        keep: Keep | None = None,
        **top: Json,
    ) -> Reply:
        query = {"fieldManager": manager} | ({"force": "true"} if force else {})
        return self.patch(name, self.new(name.split("/")[0], spec, via, **top), "apply", via, query=query, keep=keep)

    def redefine(self, **spec: Json) -> None:
        reply = self.api.patch(f"{CRDS}/{self.name}", {"spec": spec}, record=False)
        assert reply.code == 200, f"set-up: change the CRD: {reply}"

    def change_schema(self, spec: Object) -> None:
        """Replaces v1's schema, and waits until a marker field that it adds is no longer pruned."""
        self._changes += 1
        marker, changed = f"marker{self._changes}", crd_version("v1", spec)
        changed["schema"]["openAPIV3Schema"]["properties"][marker] = BOOLEAN
        self.redefine(versions=[changed])
        probe = self.new("probe") | {marker: True}
        self.api.until(lambda: marker in self.api.post(self.path(), probe, query=DRY, record=False).json)
        self.wait_until_served("v1")
