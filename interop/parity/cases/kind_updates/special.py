"""Updates that have rules of their own in one kind."""

from interop.parity.api import DRY, Api
from interop.parity.kit.kinds import change, near, set_status, steady_object, stored
from interop.parity.kit.samples import SAMPLES, edited
from interop.parity.registry import case


@case
def scale_can_be_patched_and_refuses_a_stale_version(api: Api) -> None:
    with stored(api, SAMPLES["Deployment:minimal"]) as path:
        stale = api.get(f"{path}/scale", record=False).json
        api.patch(f"{path}/scale", {"spec": {"replicas": 4}})
        api.put(f"{path}/scale", stale | {"spec": {"replicas": 2}})
        api.note(
            "owners",
            {
                "managedFields": [
                    entry
                    for entry in api.get(path, record=False)["metadata"]["managedFields"]
                    if entry.get("subresource")
                ]
            },
        )


@case
def finalize_lets_a_terminating_namespace_go(api: Api) -> None:
    with stored(api, edited(SAMPLES["Namespace:minimal"], {"spec.finalizers": ["example.com/keep"]})) as path:
        api.delete(path, keep=near(["spec.finalizers", "status.phase"]))
        api.get(path, keep=lambda body: body["status"]["phase"])
        api.put(
            f"{path}/finalize",
            {"metadata": {"name": f"sample-{api.id}"}, "spec": {"finalizers": []}},
            keep=lambda body: body["status"]["phase"],
        )
        api.get(path)


@case
def claim_grows_where_its_class_allows(api: Api) -> None:
    with (
        stored(api, SAMPLES["StorageClass"]),
        stored(api, edited(SAMPLES["PersistentVolumeClaim:minimal"], {"spec.storageClassName": "sample-$id"})) as path,
    ):
        set_status(api, path, {"phase": "Bound", "capacity": {"storage": "1Gi"}})
        larger = {"spec.resources.requests.storage": "2Gi"}
        api.until(lambda: change(api, path, larger, query=DRY, record=False).code == 200)
        change(api, path, larger)


@case
def autoscaler_keeps_its_metrics_through_a_v1_update(api: Api) -> None:
    with stored(api, SAMPLES["HorizontalPodAutoscaler"]) as path:
        older = path.replace("/v2/", "/v1/")
        change(api, older, {"spec.targetCPUUtilizationPercentage": 50}, keep=steady_object)
        api.get(path, keep=steady_object)


@case
def event_is_served_in_both_groups(api: Api) -> None:
    with stored(api, SAMPLES["Event"]) as path:
        api.get(path.replace("/api/v1/", "/apis/events.k8s.io/v1/"), keep=steady_object)
