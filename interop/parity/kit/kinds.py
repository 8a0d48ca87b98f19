"""The requests that the kind_* areas make with samples, and what they keep of the answers."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Unpack

from interop.client import Json, Object, Reply
from interop.parity.api import DRY, Api
from interop.parity.kit.samples import DRY_ONLY, FieldPath, collection, edited, filled, split
from interop.parity.observation import Keep
from interop.parity.verbs import Options

LIMITED = "kubernetes.io/limit-ranger"
SERVICE_IP = re.compile(r"\b10\.0\.\d+\.\d+\b")


def steady_object(obj: Object) -> Object:
    """The object without managedFields, allocated values, the requester's identity and wording."""
    obj = edited(obj, {"metadata.managedFields": None})
    spec, annotations = obj.get("spec", {}), obj["metadata"].get("annotations", {})
    for condition in (obj.get("status") or {}).get("conditions") or []:
        condition["~message"] = condition.pop("message", "")
    for key in [key for key in annotations if key.startswith("autoscaling.alpha.kubernetes.io/")]:
        annotations[key] = {"~value": annotations[key]}  # how v1 stows v2's fields is the server's own affair
    if LIMITED in annotations:
        annotations[LIMITED] = {"~value": annotations[LIMITED]}
    if obj["kind"] == "Service":
        spec |= json.loads(SERVICE_IP.sub("<service ip>", json.dumps(spec)))
        for holder in [spec, *spec.get("ports", [])]:
            for key in holder.keys() & {"nodePort", "healthCheckNodePort"}:
                holder[key] = "<node port>" if 30000 <= holder[key] <= 32767 else holder[key]
    if obj["kind"] == "CertificateSigningRequest":
        obj = edited(obj, dict.fromkeys(["spec.username", "spec.uid", "spec.groups", "spec.extra"]))
    return obj


def around(obj: Json, path: str | FieldPath) -> Json:
    """A field, with the scalars that share its parent."""
    *parents, last = split(path)
    while isinstance(last, int):
        last = parents.pop()
    for step in parents:
        try:
            obj = obj[step]
        except (KeyError, IndexError, TypeError):
            return None
    return obj and {k: v for k, v in obj.items() if k == last or not isinstance(v, (dict, list))}


def near(paths: Iterable[str | FieldPath]) -> Keep:
    """A `keep` for the generation and the surroundings of each path."""

    def keep(obj: Object) -> Object:
        obj = steady_object(obj)
        fields = {".".join(map(str, split(path))): around(obj, path) for path in paths}
        return {"generation": obj["metadata"].get("generation")} | fields

    return keep


def dry_run(api: Api, obj: Object, **options: Unpack[Options]) -> Reply:
    options["query"] = DRY
    return api.post(collection(api, obj, "default"), filled(api, obj, "default"), **options)


def create(api: Api, obj: Object, **options: Unpack[Options]) -> tuple[str, Reply]:
    assert obj["kind"] not in DRY_ONLY
    obj = filled(api, obj)
    options.setdefault("keep", steady_object)
    reply = api.post(collection(api, obj), obj, **options)
    path = f"{collection(api, obj)}/{obj['metadata']['name']}"
    if reply.code == 201:
        api.later_delete(path + "?gracePeriodSeconds=0&propagationPolicy=Background")
    return path, reply


@contextmanager
def stored(api: Api, obj: Object, **options: Unpack[Options]) -> Iterator[str]:
    """Creates an object and yields its path. Afterwards drops finalizers that nothing else would."""
    options.setdefault("record", False)
    path, reply = create(api, obj, **options)
    assert reply.code == 201, f"set-up: {reply}"
    try:
        yield path
    finally:
        if reply["metadata"].get("finalizers"):
            api.patch(path, {"metadata": {"finalizers": None}}, record=False)


def change(api: Api, path: str, changes: Object, via: str = "", **options: Unpack[Options]) -> Reply:
    """Reads an object, changes it and puts it back, through the subresource `via` if given."""
    changes = filled(api, changes)
    obj = edited(api.get(path, record=False).json, changes)
    options.setdefault("keep", near(changes))
    return api.put(f"{path}/{via}".rstrip("/"), obj, **options)


def set_status(api: Api, path: str, status: Object) -> None:
    reply = api.patch(f"{path}/status", {"status": status}, record=False)
    assert reply.code == 200, f"set-up: {reply}"
