"""Conflicts, shared fields, and fields that a manager drops."""

from interop.client import Object
from interop.parity.api import Api
from interop.parity.cases.applying.subject import REPLICAS, config_map, deployment, in_pod, tracked
from interop.parity.kit.custom_views import says
from interop.parity.kit.objects import POD, container, workload_spec
from interop.parity.kit.views import ABSENT, pick
from interop.parity.registry import case


@case
def another_value_conflicts_until_forced(api: Api) -> None:
    subject = config_map(api)
    subject.apply("first-owner", data={"a": "1", "b": "1"})
    says(api, subject.apply("two", data={"a": "2", "c": "2"}), "first-owner")
    subject.apply("two", data={"a": "2", "c": "2"}, force=True)
    subject.apply("first-owner", data={"a": "1", "b": "1"})


@case
def conflict_names_every_field_and_manager(api: Api) -> None:
    subject = config_map(api, "data", "metadata.labels")
    subject.apply("alpha", {"labels": {"example.com/tier": "web"}}, data={"a": "1"})
    subject.apply("beta", data={"b": "1"})
    subject.apply("gamma", data={"c": "1"})
    wanted: Object = {"meta": {"labels": {"example.com/tier": "db"}}, "data": {"a": "2", "b": "2", "c": "1"}}
    says(api, subject.apply("late", **wanted), "alpha", "beta", "gamma")
    subject.apply("late", **wanted, force=True)


@case
def conflicts_with_an_update_even_by_the_same_manager(api: Api) -> None:
    subject = config_map(api)
    subject.create("one", data={"a": "1"})
    subject.apply("two", data={"a": "2"})
    subject.apply("one", data={"a": "2"})
    subject.apply("one", data={"a": "2"}, force=True)


@case
def updates_and_patches_take_fields_without_conflict(api: Api) -> None:
    subject = config_map(api)
    subject.apply("one", data=dict.fromkeys("abcde", "1"))
    subject.update("put", "data.a", "2")
    subject.patch("merge", {"data": {"b": "2", "e": "1"}})
    subject.patch("json", [{"op": "replace", "path": "/data/c", "value": "2"}], "json")
    subject.patch("strategic", {"data": {"d": "2"}}, "strategic-merge")


@case
def field_removed_by_an_update_has_no_owner(api: Api) -> None:
    subject = config_map(api)
    subject.apply("one", data={"a": "1", "b": "1"})
    subject.update("two", "data.a", ABSENT)
    subject.apply("three", data={"a": "3"})


@case
def equal_values_are_shared_and_then_neither_may_change_them(api: Api) -> None:
    subject = config_map(api)
    subject.apply("one", data={"a": "1"})
    subject.apply("two", data={"a": "1"})
    subject.apply("one", data={"a": "2"})
    subject.apply("one", data={"a": "2"}, force=True)


@case
def shared_field_stays_until_its_last_owner_drops_it(api: Api) -> None:
    subject = config_map(api)
    for manager in ("one", "two"):
        subject.apply(manager, data={"a": "1"})
    for manager in ("one", "two"):
        subject.apply(manager)


@case
def dropped_field_is_removed_and_others_are_left(api: Api) -> None:
    subject = config_map(api, "data", "metadata.labels")
    subject.apply("one", {"labels": {"tier": "web"}}, data={"a": "1", "b": "1"})
    subject.patch("two", {"data": {"c": "2"}})
    subject.apply("one", data={"b": "1"})


@case
def dropped_field_returns_to_its_default_which_nobody_owns(api: Api) -> None:
    subject = deployment(api, REPLICAS)
    subject.apply("one", spec=workload_spec(replicas=5))
    subject.apply("one", spec=workload_spec())
    subject.apply("two", spec={"replicas": 2})


@case
def dropped_field_stays_if_an_update_set_it_too(api: Api) -> None:
    subject = config_map(api)
    subject.create("creator", data={"a": "1"})
    subject.apply("one", data={"a": "1", "b": "1"})
    subject.apply("one")


@case
def dropping_a_required_field_is_invalid(api: Api) -> None:
    subject = deployment(api, pick(f"{POD}.containers.*.image"))
    subject.apply("one", spec=workload_spec())
    subject.apply("one", spec=workload_spec({"name": "main"}))


@case
def dropped_item_goes_with_what_an_update_added_to_it(api: Api) -> None:
    subject = deployment(api, tracked(f"{POD}.containers.*.name"))
    subject.apply("one", spec=workload_spec(container("main"), container("side")))
    subject.patch("two", {"spec": in_pod(containers=[{"name": "side", "workingDir": "/w"}])}, "strategic-merge")
    subject.apply("one", spec=workload_spec())


@case
def dropped_item_stays_if_another_applier_lists_it(api: Api) -> None:
    subject = deployment(api, tracked(f"{POD}.containers.*.name", f"{POD}.containers.*.workingDir"))
    subject.apply("one", spec=workload_spec(container("main"), container("side", workingDir="/w")))
    subject.apply("two", spec=in_pod(containers=[container("side")]))
    subject.apply("one", spec=workload_spec())
