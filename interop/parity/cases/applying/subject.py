"""One object, and what managers do to it."""

import copy

from interop.client import Json, Object, Reply
from interop.parity.api import Api
from interop.parity.kit.objects import Objects, container, workload_spec
from interop.parity.kit.views import ABSENT, changed, owned, owners_of
from interop.parity.observation import Keep

MAIN = ["f:spec", "f:template", "f:spec", "f:containers", 'k:{"name":"main"}']
REPLICAS = owners_of(["f:spec", "f:replicas"], "spec.replicas")
LONG_AGO = "2001-01-01T00:00:00Z"


def tracked(*paths: str) -> Keep:
    """Who owns what, but not since when, and the values at `paths`."""

    def keep(body: Json) -> Json:
        kept = owned(*paths)(body)
        if kept["managedFields"] != ABSENT:
            kept["managedFields"] = [changed(entry, "time", ABSENT) for entry in kept["managedFields"]]
        return kept

    return keep


class Subject:
    """One object, called "a", and what managers do to it. Spare keywords are its fields."""

    def __init__(self, api: Api, kind: str, keep: Keep | None) -> None:
        self.api, self.objects = api, Objects(api, kind, keep)
        self.path = f"{self.objects.path}/a"

    def apply(
        self,
        manager: str,
        meta: Object | None = None,
        *,
        to: str = "",
        force: bool = False,
        query: Object | None = None,
        keep: Keep | None = None,
        **fields: Json,
    ) -> Reply:
        query = ({"force": "true"} if force else {}) | (query or {})
        return self.objects.apply(manager, self.objects.part("a", meta, **fields), to, keep, **query)

    def create(self, manager: str, meta: Object | None = None, **fields: Json) -> Reply:
        return self.objects.create(self.objects.new("a", meta, **fields), fieldManager=manager)

    def patch(self, manager: str, body: Json, kind: str = "merge", to: str = "") -> Reply:
        return self.objects.patch(f"a/{to}".rstrip("/"), body, kind, fieldManager=manager)

    def update(self, manager: str, path: str, value: Json) -> Reply:
        return self.objects.put("a", changed(self.read(), path, value), fieldManager=manager)

    def send(self, text: Json, **query: Json) -> Reply:
        return self.objects.patch("a", text, "apply", **query)

    def age(self) -> Object:
        """Backdates every entry. Alone that would count as no change, so a label goes with it."""
        entries = [entry | {"time": LONG_AGO} for entry in self.read()["metadata"]["managedFields"]]
        return self.objects.edit("a", {"metadata": {"managedFields": entries, "labels": {"aged": "yes"}}})

    def get(self, keep: Keep | None = None) -> Reply:
        return self.objects.get("a", keep)

    def read(self) -> Object:
        return self.objects.read("a")


def config_map(api: Api, *paths: str) -> Subject:
    return Subject(api, "ConfigMap", tracked(*paths or ["data"]))


def deployment(api: Api, keep: Keep) -> Subject:
    return Subject(api, "Deployment", keep)


def in_pod(**fields: Json) -> Object:
    return {"template": {"spec": fields}}


def in_main(**fields: Json) -> Object:
    return in_pod(containers=[{"name": "main"} | fields])


def with_main(**fields: Json) -> Object:
    return workload_spec(container("main", **fields))


def managers(body: Object) -> list[str]:
    return sorted(entry["manager"] for entry in body["metadata"].get("managedFields", []))


SPEC = tracked("spec")


def overlay(base: Json, extra: Json) -> Json:
    """Merges maps by key and lists of named items by name."""
    if isinstance(base, dict) and isinstance(extra, dict):
        return base | {key: overlay(base.get(key), value) for key, value in extra.items()}
    if all(
        isinstance(side, list) and all(isinstance(item, dict) and "name" in item for item in side)
        for side in (base, extra)
    ):
        return list(overlay(*({item["name"]: item for item in side} for side in (base, extra))).values())
    return copy.deepcopy(extra)
