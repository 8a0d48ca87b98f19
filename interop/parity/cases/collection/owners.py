"""Owners and dependents, and ways to wait for the controller that cleans up after them."""

import secrets
import uuid
from collections.abc import Callable
from typing import Self

from interop.client import Json, Object, Reply
from interop.parity.api import Api
from interop.parity.kit.custom import Custom
from interop.parity.kit.objects import HOLD, Objects
from interop.parity.kit.views import nothing

PATIENCE = 120  # the reference server's collector looks for new resources every 30 s
HELD = {"finalizers": [HOLD]}


def unused_uid() -> str:
    return str(uuid.uuid4())


def ref(owner: Object, **fields: Json) -> Object:
    return {
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": owner["metadata"]["name"],
        "uid": owner["metadata"]["uid"],
    } | fields


def owned_by(*owners: Object, **fields: Json) -> Object:
    return {"ownerReferences": [ref(owner, **fields) for owner in owners]}


def state(body: Object) -> Json:
    """What collection changes about an object."""
    if body.get("kind") == "Status":
        return body["status"]
    meta = body["metadata"]
    return {
        "deleting": "deletionTimestamp" in meta,
        "finalizers": sorted(meta.get("finalizers", [])),
        "owners": [owner["name"] for owner in meta.get("ownerReferences", [])],
    }


def states(body: Object) -> Object:
    return {item["metadata"]["name"]: state(item) for item in body["items"]}


def eventually(api: Api, path: str, holds: Callable[[Json], bool]) -> None:
    """Waits until `holds` accepts the object's state, which is None once it is gone."""

    def ready() -> bool:
        reply = api.get(path, record=False)
        return reply.code in (200, 404) and holds(state(reply.json) if reply.code == 200 else None)

    api.until(ready, PATIENCE)


class Collected(Objects):
    """Objects of which only the state is recorded."""

    def __init__(self, api: Api, kind: str = "ConfigMap", namespace: str | None = None) -> None:
        super().__init__(api, kind, state, namespace)

    @classmethod
    def custom(cls, kind: Custom) -> Self:
        """The objects of an installed CRD."""
        objects = cls(kind.api)
        objects.kind, objects.api_version, objects.path = kind.kind, f"{kind.api.group}/{kind.version}", kind.path()
        return objects

    def wait_until_gone(self, *names: str) -> None:
        for name in names:
            eventually(self.api, f"{self.path}/{name}", lambda now: now is None)

    def wait_until(self, name: str, **wanted: Json) -> None:
        eventually(self.api, f"{self.path}/{name}", lambda now: now is None or now | wanted == now)

    def wait_for_collector(self) -> None:
        """Waits until the collector has seen every write to this kind, by giving it one more object to remove."""
        name = f"{self.api.id}-{secrets.token_hex(3)}"
        absent = {"apiVersion": self.api_version, "kind": self.kind, "name": f"{name}-owner", "uid": unused_uid()}
        self.given(name, {"ownerReferences": [absent]})
        self.wait_until_gone(name)

    def collect(self, name: str, policy: str | None = None) -> Reply:
        """Deletes an object. Only the code is recorded."""
        return self.delete(name, {"propagationPolicy": policy} if policy else None, nothing)

    def release(self, name: str) -> None:
        self.edit(name, {"metadata": {"finalizers": None}})

    def note(self) -> None:
        self.list(states)
