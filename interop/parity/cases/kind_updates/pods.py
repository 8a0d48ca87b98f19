"""Binding, graceful deletion and eviction."""

from interop.client import Json, Object
from interop.parity.api import DRY, Api
from interop.parity.kit.kinds import create, near, set_status, steady_object, stored
from interop.parity.kit.samples import SAMPLES, edited
from interop.parity.registry import case


def bind(api: Api, path: str, node: str) -> None:
    body = {
        "apiVersion": "v1",
        "kind": "Binding",
        "target": {"kind": "Node", "name": node},
        "metadata": {"name": f"sample-{api.id}", "annotations": {"placed-by": "hand"}},
    }
    api.post(f"{path}/binding", body)


def evict(api: Api, path: str, query: Object | None = None, **fields: Json) -> None:
    body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": f"sample-{api.id}"}}
    api.post(f"{path}/eviction", body | fields, query=query)


def guarded_pod(api: Api, allowed: int, phase: str = "Running") -> tuple[str, str]:
    """A ready pod on a node, under a budget that allows so many disruptions."""
    path, _ = create(api, edited(SAMPLES["Pod:web"], {"spec.nodeName": "node-a"}), record=False)
    set_status(api, path, {"phase": phase, "conditions": [{"type": "Ready", "status": "True"}]})
    budget, _ = create(api, SAMPLES["PodDisruptionBudget"], record=False)
    set_status(
        api,
        budget,
        {
            "observedGeneration": 1,
            "disruptionsAllowed": allowed,
            "expectedPods": 2,
            "currentHealthy": 1 + allowed,
            "desiredHealthy": 1,
        },
    )
    return path, budget


@case
def binding_places_a_pod_once(api: Api) -> None:
    with stored(api, SAMPLES["Pod:minimal"]) as path:
        bind(api, path, "node-a")
        api.get(path, keep=near(["spec.nodeName", "status.conditions", "metadata.annotations"]))
        bind(api, path, "node-b")


@case
def binding_a_gated_pod_is_refused(api: Api) -> None:
    with stored(api, SAMPLES["Pod:placed"]) as path:
        bind(api, path, "node-a")


@case
def deleting_a_placed_pod_is_graceful(api: Api) -> None:
    keep = near(["metadata.deletionTimestamp"])
    with stored(api, edited(SAMPLES["Pod:web"], {"spec.nodeName": "node-a"})) as path:
        api.delete(path, keep=keep)
        for seconds in (100, 10, 0):
            api.delete(path, {"gracePeriodSeconds": seconds}, keep=keep)
        api.get(path)


@case
def eviction_without_a_budget_deletes_the_pod(api: Api) -> None:
    with stored(api, SAMPLES["Pod:minimal"]) as path:
        evict(api, path, query=DRY)
        evict(api, path)
        evict(api, path)


@case
def eviction_spends_the_budget(api: Api) -> None:
    path, budget = guarded_pod(api, allowed=1)
    evict(api, path)
    api.get(path, keep=near(["metadata.deletionTimestamp", "status.conditions"]))
    api.get(budget, keep=lambda body: steady_object(body)["status"])


@case
def eviction_beyond_the_budget_is_refused(api: Api) -> None:
    path, _ = guarded_pod(api, allowed=0)
    evict(api, path)


@case
def eviction_of_a_finished_pod_ignores_the_budget(api: Api) -> None:
    path, _ = guarded_pod(api, allowed=0, phase="Succeeded")
    evict(api, path)
    api.get(path)


@case
def eviction_honours_preconditions(api: Api) -> None:
    with stored(api, SAMPLES["Pod:minimal"]) as path:
        evict(api, path, deleteOptions={"preconditions": {"uid": "another"}})
        evict(api, path, deleteOptions={"preconditions": {"uid": api.get(path, record=False)["metadata"]["uid"]}})
