"""The updates, status, scale, selectors and deletion of each sample."""

from interop.client import Json, Object
from interop.parity.api import DRY, Api
from interop.parity.kit.kinds import change, near, steady_object, stored
from interop.parity.kit.samples import DRY_ONLY, SAMPLES, collection, edited, filled, load, rows
from interop.parity.registry import register


def updates(api: Api, obj: Object, steps: Json) -> None:
    """Makes one change or several. `via` names a subresource; `via: create` changes the sample."""
    steps = [dict(step) for step in (steps if isinstance(steps, list) else [steps])]
    steps = [(step.pop("via", ""), step) for step in steps]
    if steps[0][0] == "create":
        obj = edited(obj, steps.pop(0)[1])
    with stored(api, obj) as path:
        for via, changes in steps:
            change(api, path, changes, via)


def life_cycle(api: Api, obj: Object) -> None:
    """Whether metadata moves the generation, what PUT may do, and what DELETE returns."""
    with stored(api, obj) as path:
        change(api, path, {"metadata.labels.stage": "one"})
        change(api, path, {"metadata.annotations.stage": "two"})
        change(api, path, {"metadata.resourceVersion": None, "metadata.labels.stage": "three"})
        if not api.get(path, record=False)["metadata"].get("finalizers"):
            absent = filled(api, edited(obj, {"metadata.name": "absent-$id"}))
            target = f"{collection(api, obj)}/absent-{api.id}"
            api.put(target, absent, query=DRY, keep=lambda body: body["kind"])
        api.delete(path, keep=lambda body: body if body["kind"] == "Status" else steady_object(body))


def isolation(api: Api, obj: Object, status: Object, changes: Object) -> None:
    """Status sent to create and update, then spec and metadata sent to the status subresource."""
    with stored(api, obj | {"status": status}, record=True, keep=near(["status"])) as path:
        change(api, path, {"status": status})
        stamps = {"metadata.labels.stage": "one", "metadata.annotations.stage": "one"}
        change(api, path, {"status": status} | changes | stamps, "status")


def scale(api: Api, obj: Object, counts: list[int]) -> None:
    with stored(api, obj) as path:
        if api.get(f"{path}/scale").code == 200:
            for count in counts:
                change(api, f"{path}/scale", {"spec.replicas": count}, keep=steady_object)
            api.get(path, keep=near(["spec.replicas"]))


def selectors(api: Api, obj: Object, fields: list[str]) -> None:
    """Which field selectors find the object."""

    def count(field: str) -> None:
        query = {"fieldSelector": field, "labelSelector": f"run={api.id}"}
        api.get(collection(api, obj), query=query, keep=lambda body: {field: len(body["items"])})

    with stored(api, edited(obj, {"metadata.labels.run": "$id"})):
        for field in filled(api, fields):
            count(field)


for name, obj, steps in rows(load(__file__, "changes.yaml")):
    register(__name__, name, updates, obj, steps)
for name, (status, changes) in load(__file__, "isolation.yaml").items():
    register(__name__, f"{SAMPLES[name]['kind']}=status-isolation", isolation, SAMPLES[name], status, changes)
for name, fields in load(__file__, "selectors.yaml").items():
    register(__name__, f"{name.removesuffix(':minimal')}=field-selectors", selectors, SAMPLES[name], fields)
for name, obj in SAMPLES.items():
    if name.endswith(":minimal") and obj["kind"] not in DRY_ONLY:
        register(__name__, f"{obj['kind']}=life-cycle", life_cycle, obj)
for name in ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"):
    register(__name__, f"{name}=scale", scale, SAMPLES[name], [7, 0, -1])
register(__name__, "DaemonSet=has-no-scale", scale, SAMPLES["DaemonSet"], [])
