"""Garbage collection."""

from interop.parity.api import Api
from interop.parity.cases.collection.owners import HELD, Collected, owned_by, ref, unused_uid
from interop.parity.kit.custom import Custom
from interop.parity.kit.objects import HOLD
from interop.parity.registry import case


@case
def dependents_of_any_kind_follow_their_owner_by_default(api: Api) -> None:
    deployments, maps, pods = Collected(api, "Deployment"), Collected(api), Collected(api, "Pod")
    owner = deployments.given("owner")
    maps.given("dependent", owned_by(owner))
    maps.given("unrelated")
    pods.given("dependent", owned_by(owner, controller=True))
    deployments.delete("owner")
    maps.wait_until_gone("dependent")
    pods.wait_until_gone("dependent")
    maps.note()
    pods.note()


@case
def background_deletion_runs_down_a_chain_and_never_up(api: Api) -> None:
    maps = Collected(api)
    link = maps.given("a")
    for name in "bcd":
        link = maps.given(name, owned_by(link))
    maps.collect("b", "Background")
    maps.wait_until_gone("c", "d")
    maps.note()


@case
def orphaned_dependents_stay_and_lose_the_reference(api: Api) -> None:
    maps = Collected(api)
    child = maps.given("child", owned_by(maps.given("owner")))
    maps.given("grandchild", owned_by(child))
    maps.delete("owner", {"propagationPolicy": "Orphan"})
    maps.wait_until_gone("owner")
    maps.wait_for_collector()
    maps.note()


@case
def foreground_deletion_removes_dependents_before_the_owner(api: Api) -> None:
    maps = Collected(api)
    child = maps.given("child", owned_by(maps.given("owner"), blockOwnerDeletion=True))
    start = maps.given("grandchild", owned_by(child, blockOwnerDeletion=True))["metadata"]["resourceVersion"]
    maps.delete("owner", {"propagationPolicy": "Foreground"})
    maps.wait_until_gone("owner")
    events = api.watch(maps.path, 50, query={"resourceVersion": start, "timeoutSeconds": 1}, record=False)
    api.note(
        "deleted, in order", [event["object"]["metadata"]["name"] for event in events if event["type"] == "DELETED"]
    )


@case
def blocking_dependent_with_a_finalizer_holds_a_foreground_owner(api: Api) -> None:
    maps = Collected(api)
    maps.given("child", owned_by(maps.given("owner"), blockOwnerDeletion=True) | HELD)
    maps.collect("owner", "Foreground")
    maps.wait_until("child", deleting=True, finalizers=[HOLD])
    maps.wait_for_collector()
    maps.note()
    maps.release("child")
    maps.wait_until_gone("owner")
    maps.note()


@case
def dependent_that_does_not_block_lets_a_foreground_owner_go(api: Api) -> None:
    maps = Collected(api)
    maps.given("child", owned_by(maps.given("owner")) | HELD)
    maps.collect("owner", "Foreground")
    maps.wait_until_gone("owner")
    maps.wait_until("child", deleting=True, finalizers=[HOLD])
    maps.note()
    maps.release("child")


@case
def dependent_with_a_finalizer_shields_its_own_dependents(api: Api) -> None:
    maps = Collected(api)
    child = maps.given("child", owned_by(maps.given("owner")) | HELD)
    maps.given("grandchild", owned_by(child))
    maps.collect("owner")
    maps.wait_until("child", deleting=True)
    maps.wait_for_collector()
    maps.note()
    maps.release("child")
    maps.wait_until_gone("grandchild")
    maps.note()


@case
def owner_held_by_a_finalizer_keeps_its_dependents(api: Api) -> None:
    maps = Collected(api)
    maps.given("child", owned_by(maps.given("owner", HELD)))
    maps.collect("owner", "Background")
    maps.wait_for_collector()
    maps.note()
    maps.release("owner")
    maps.wait_until_gone("child")
    maps.note()


@case
def dependent_goes_with_its_last_owner_and_forgets_the_earlier_ones(api: Api) -> None:
    maps = Collected(api)
    maps.given("child", owned_by(maps.given("first"), maps.given("second")))
    maps.collect("first")
    maps.wait_until("child", owners=["second"])
    maps.note()
    maps.collect("second")
    maps.wait_until_gone("child")
    maps.note()


@case
def owner_that_never_existed_or_has_another_uid_counts_as_deleted(api: Api) -> None:
    maps = Collected(api)
    owner = maps.given("owner")
    maps.given("real", owned_by(owner))
    maps.create(maps.new("of-nobody", owned_by(owner, name="nobody", uid=unused_uid())))
    maps.create(maps.new("of-a-namesake", owned_by(owner, uid=unused_uid())))
    maps.wait_until_gone("of-nobody", "of-a-namesake")
    maps.note()


@case
def owner_of_an_unknown_kind_never_counts_as_deleted(api: Api) -> None:
    maps = Collected(api)
    unknown = {"apiVersion": f"{api.group}/v1", "kind": "Widget", "name": "unknown", "uid": unused_uid()}
    maps.given("child", {"ownerReferences": [unknown]})
    maps.wait_for_collector()
    maps.note()


@case
def references_count_as_they_are_when_the_owner_is_deleted(api: Api) -> None:
    maps = Collected(api)
    owner = maps.given("owner")
    maps.given("released", owned_by(owner))
    maps.given("adopted")
    maps.edit("released", {"metadata": {"ownerReferences": None}})
    maps.edit("adopted", {"metadata": {"ownerReferences": [ref(owner)]}})
    maps.collect("owner")
    maps.wait_until_gone("adopted")
    maps.wait_for_collector()
    maps.note()


@case
def dry_run_deletion_collects_nothing(api: Api) -> None:
    maps = Collected(api)
    maps.given("child", owned_by(maps.given("owner"), blockOwnerDeletion=True))
    maps.delete("owner", propagationPolicy="Foreground", dryRun="All")
    maps.delete("owner", dryRun="All")
    maps.wait_for_collector()
    maps.note()


@case
def cluster_scoped_owner_takes_dependents_of_either_scope(api: Api) -> None:
    roles, maps = Collected(api, "ClusterRole"), Collected(api)
    owner = roles.given(f"{api.id}-owner")
    roles.given(f"{api.id}-child", owned_by(owner))
    maps.given("child", owned_by(owner))
    maps.wait_for_collector()
    maps.note()
    roles.collect(f"{api.id}-owner")
    roles.wait_until_gone(f"{api.id}-child")
    maps.wait_until_gone("child")
    roles.get(f"{api.id}-child")
    maps.note()


@case
def custom_resources_own_and_are_owned(api: Api) -> None:
    widgets, maps = Collected.custom(Custom(api)), Collected(api)
    widgets.wait_for_collector()
    middle = maps.given("middle", owned_by(widgets.given("top"), controller=True))
    widgets.given("bottom", owned_by(middle))
    widgets.given("unrelated")
    maps.wait_for_collector()
    maps.note()
    widgets.collect("top")
    widgets.wait_until_gone("bottom")
    maps.note()
    widgets.note()
