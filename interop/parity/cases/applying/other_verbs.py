"""managedFields under the other verbs, and the move from client-side apply."""

import json

from interop.client import Json
from interop.parity.api import Api
from interop.parity.cases.applying.subject import Subject, config_map, deployment, managers, tracked, with_main
from interop.parity.kit.custom_views import says
from interop.parity.kit.objects import LAST_APPLIED, manifest, workload_spec
from interop.parity.kit.views import ABSENT, owned, owners_of
from interop.parity.registry import case


@case
def create_owns_defaults_and_containers_of_fields(api: Api) -> None:
    deployment(api, tracked()).create(
        "one",
        {"labels": {"tier": "web"}, "finalizers": ["x.io/a"]},
        spec=with_main(ports=[{"containerPort": 80}]),
        status={"replicas": 1},
    )


@case
def updates_by_one_manager_add_up_in_one_entry(api: Api) -> None:
    subject = config_map(api)
    subject.create("one", data={"a": "1"})
    subject.patch("one", {"data": {"b": "1"}})
    subject.update("one", "metadata.labels", {"tier": "web"})
    subject.patch("one", {"data": None})


@case
def object_created_without_fields_is_not_tracked_until_applied(api: Api) -> None:
    subject = config_map(api)
    subject.create("one")
    subject.patch("one", {"data": {"a": "1"}})
    subject.apply("two", data={"b": "2"})


@case
def manager_defaults_to_the_start_of_the_user_agent(api: Api) -> None:
    subject = config_map(api)
    subject.objects.given("a", data={"first": ""})
    for key, agent in enumerate(("operator/v1.2 (linux/amd64) kubernetes/abc", "no slash here", "u" * 200)):
        api.patch(subject.path, {"data": {str(key): ""}}, headers={"User-Agent": agent}, keep=managers)
    api.patch(subject.path, {"data": {"last": ""}}, query={"fieldManager": "named"}, keep=managers)


@case
def update_that_omits_or_garbles_managed_fields_keeps_them(api: Api) -> None:
    subject = config_map(api)
    entry = subject.apply("one", data={"a": "1"})["metadata"]["managedFields"][0]
    for value in (ABSENT, None, [entry | {"manager": "other", "operation": "Guess"}]):
        subject.update("two", "metadata.managedFields", value)


@case
def empty_list_clears_managed_fields(api: Api) -> None:
    subject = config_map(api)
    subject.apply("one", data={"a": "1"})
    subject.update("two", "metadata.managedFields", [])


@case
def one_empty_entry_clears_managed_fields_until_the_next_apply(api: Api) -> None:
    subject = config_map(api)
    subject.apply("one", data={"a": "1"})
    subject.patch("two", {"metadata": {"managedFields": [{}]}})
    subject.patch("two", {"data": {"b": "2"}})
    says(api, subject.apply("one", data={"a": "3"}), "before-first-apply")
    subject.apply("one", data={"c": "3"})


@case
def rewriting_managed_fields_hands_fields_to_an_applier(api: Api) -> None:
    subject = config_map(api)
    entry = subject.create("old", data={"a": "1", "b": "1"})["metadata"]["managedFields"][0]
    subject.patch(
        "tool",
        [
            {
                "op": "replace",
                "path": "/metadata/managedFields",
                "value": [entry | {"manager": "new", "operation": "Apply"}],
            }
        ],
        "json",
    )
    subject.apply("new", data={"a": "2"})


@case
def subresources_cannot_rewrite_managed_fields(api: Api) -> None:
    subject = deployment(api, managers)
    subject.apply("one", spec=workload_spec())
    subject.patch("two", {"metadata": {"managedFields": [{}]}, "status": {"replicas": 1}}, to="status")


@case
def applied_body_may_not_carry_managed_fields(api: Api) -> None:
    subject = config_map(api)
    entries = subject.apply("one", data={"a": "1"})["metadata"]["managedFields"]
    values: list[Json] = [entries, [], None]
    for value in values:
        subject.apply("one", {"managedFields": value}, data={"a": "2"})


@case
def entry_time_moves_only_when_its_manager_changes_a_value(api: Api) -> None:
    subject = Subject(api, "ConfigMap", owned())
    subject.apply("one", data={"a": "1"})
    subject.age()
    subject.apply("one", data={"a": "1"})
    subject.apply("sharer", data={"a": "1"})
    subject.patch("two", {"data": {"b": "2"}})
    subject.apply("one", data={"a": "1", "c": "3"})


@case
def only_ten_update_entries_are_kept(api: Api) -> None:
    subject = Subject(api, "ConfigMap", managers)
    subject.apply("applier", data={"a": "1"})
    for number in range(10, 22):
        subject.patch(f"m{number}", {"data": {f"k{number}": ""}})
    subject.get(owners_of(["f:data", "f:k10"]))


def applied_on_the_client(api: Api, **data: Json) -> Subject:
    def keep(body: Json) -> Json:
        annotation = body["metadata"]["annotations"][LAST_APPLIED]
        return tracked("data")(body) | {"last applied": json.loads(annotation)}

    subject = Subject(api, "ConfigMap", keep)
    last = json.dumps(subject.objects.part("a", data=data))
    subject.create("kubectl-client-side-apply", {"annotations": {LAST_APPLIED: last}}, data=data)
    return subject


@case
def only_kubectl_inherits_last_applied_fields_and_refreshes_the_annotation(api: Api) -> None:
    subject = applied_on_the_client(api, a="1", b="1")
    subject.apply("other", data={"a": "2"})
    subject.apply("kubectl", data={"a": "2"})


@case
def kubectl_conflicts_where_the_object_has_left_last_applied(api: Api) -> None:
    subject = applied_on_the_client(api, a="1", b="1")
    subject.patch("editor", {"data": {"b": "edited", "c": "edited"}})
    subject.apply("kubectl", data={"a": "2", "b": "2", "c": "2"})


@case
def kubectl_moves_from_client_side_to_server_side(api: Api) -> None:
    subject = Subject(api, "ConfigMap", owners_of(["f:data", "f:a"], "data"))
    api.kubectl("apply", "-f", "-", stdin=manifest(subject.objects.part("a", data={"a": "1", "b": "1"})))
    api.kubectl("apply", "--server-side", "-f", "-", stdin=manifest(subject.objects.part("a", data={"a": "2"})))
    subject.get()
