"""Preconditions, finalizers, grace periods and whole collections."""

from interop.parity.api import Api
from interop.parity.cases.crud.creating import OTHER_UID
from interop.parity.kit.objects import HOLD, Objects, pod_spec
from interop.parity.kit.views import ABSENT, changed, names, nothing, pick, version
from interop.parity.registry import case

DELETION = pick("kind", "metadata.deletionTimestamp", "metadata.deletionGracePeriodSeconds", "metadata.finalizers")


@case
def delete_preconditions(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    old = maps.given("a")
    new = maps.edit("a", {"data": {"key": "1"}})
    maps.delete("a", {"preconditions": {"uid": OTHER_UID}})
    maps.delete("a", {"preconditions": {"resourceVersion": version(old)}})
    maps.delete("a", {"preconditions": {"uid": new["metadata"]["uid"], "resourceVersion": version(new)}})


@case
def bad_delete_options(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a")
    maps.delete("a", {"propagationPolicy": "Sideways"})
    maps.delete("a", {"propagationPolicy": "Orphan", "orphanDependents": True})
    maps.delete("a", gracePeriodSeconds="soon")
    maps.get("a", nothing)


@case
def finalizer_holds_a_deleted_object(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a", {"finalizers": [HOLD]})
    marked = maps.delete("a").json
    api.note("second delete wrote", version(maps.delete("a").json) != version(marked))
    maps.create(maps.new("a"))
    maps.put("a", changed(marked, "metadata.finalizers", []))
    maps.get("a")


@case
def terminating_object_takes_edits_but_no_new_finalizer(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a", {"finalizers": [HOLD]})
    body = maps.remove("a")
    maps.put("a", changed(body, "metadata.finalizers", [HOLD, "example.com/more"]))
    maps.put("a", changed(body, "metadata.deletionTimestamp", ABSENT) | {"data": {"key": "1"}})
    maps.edit("a", {"metadata": {"finalizers": None}})


@case
def marking_for_deletion_moves_the_generation(api: Api) -> None:
    deployments = Objects(api, "Deployment", pick("metadata.generation"))
    deployments.given("a", {"finalizers": [HOLD]})
    deployments.delete("a")
    deployments.edit("a", {"metadata": {"finalizers": None}})


@case
def unscheduled_pod_goes_at_once(api: Api) -> None:
    pods = Objects(api, "Pod", DELETION)
    pods.given("a")
    pods.delete("a", {"gracePeriodSeconds": 60})
    pods.get("a")


@case
def scheduled_pod_gets_its_grace_period(api: Api) -> None:
    pods = Objects(api, "Pod", DELETION)
    pods.given("a", spec=pod_spec(nodeName=api.id, terminationGracePeriodSeconds=45))
    pods.delete("a")
    pods.get("a")
    pods.delete("a", {"gracePeriodSeconds": 0})
    pods.get("a")


@case
def grace_period_only_shrinks(api: Api) -> None:
    pods = Objects(api, "Pod", DELETION)
    pods.given("a", spec=pod_spec(nodeName=api.id))
    for seconds in (300, 600, 120):
        pods.delete("a", gracePeriodSeconds=seconds)


@case
def delete_collection_by_label(api: Api) -> None:
    secrets = Objects(api, "Secret")
    for name, tier in (("a", "web"), ("b", "db"), ("c", "web")):
        secrets.given(name, {"labels": {"tier": tier}})
    secrets.delete("", labelSelector="tier=web")
    secrets.list()


@case
def delete_collection_honours_dry_run_and_finalizers(api: Api) -> None:
    secrets = Objects(api, "Secret", names)
    secrets.given("a")
    secrets.given("b", {"finalizers": [HOLD]})
    secrets.delete("", dryRun="All")
    secrets.list()
    secrets.delete("")
    secrets.list(pick("items.*.metadata.name", "items.*.metadata.deletionTimestamp"))
    secrets.edit("b", {"metadata": {"finalizers": None}})
