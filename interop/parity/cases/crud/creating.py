"""Creating and reading objects, and dry runs."""

import re

from interop.parity.api import Api
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import pick, version
from interop.parity.registry import case

OTHER_UID = "00000000-0000-4000-8000-000000000000"


@case
def life_cycle(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    created = maps.create(maps.new("a", data={"key": "1"})).json
    maps.get("a")
    updated = maps.put("a", created | {"data": {"key": "2"}}).json
    api.note("version moved", version(created) != version(updated))
    api.note("same uid", created["metadata"]["uid"] == updated["metadata"]["uid"])
    maps.delete("a")
    maps.get("a")


@case
def life_cycle_of_a_cluster_scoped_kind(api: Api) -> None:
    roles = Objects(api, "ClusterRole")
    rule = {"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}
    created = roles.create(roles.new(api.id, {"namespace": "dropped"}, rules=[rule])).json
    roles.put(api.id, created | {"rules": []})
    roles.delete(api.id)
    roles.get(api.id)


@case
def create_twice(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.create(maps.new("a"))
    maps.create(maps.new("a"))


@case
def create_again_gives_a_new_uid(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    first = maps.given("a")
    maps.remove("a")
    api.note("same uid", maps.create(maps.new("a"))["metadata"]["uid"] == first["metadata"]["uid"])


@case
def create_overwrites_fields_that_the_server_owns(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    created = maps.create(
        maps.new(
            "a",
            {
                "uid": OTHER_UID,
                "creationTimestamp": "2001-01-01T00:00:00Z",
                "selfLink": "/x",
                "deletionTimestamp": "2002-01-01T00:00:00Z",
                "deletionGracePeriodSeconds": 5,
            },
        )
    )
    api.note("uid kept", created["metadata"]["uid"] == OTHER_UID)


@case
def create_with_a_resource_version_fails(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.create(maps.new("a", {"resourceVersion": "5"}))
    maps.get("a")


@case
def create_in_a_missing_namespace(api: Api) -> None:
    maps = Objects(api, "ConfigMap", namespace=f"missing-{api.id}")
    maps.create(maps.new("a"))
    maps.get("a")
    maps.list()


@case
def kind_and_api_version_come_from_the_path(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.create({"metadata": {"name": "a"}})
    maps.create(maps.new("b") | {"kind": "Secret"})
    maps.create(maps.new("c") | {"apiVersion": "v2"})


@case
def generate_name_adds_five_characters(api: Api) -> None:
    maps = Objects(api, "ConfigMap", pick("metadata.generateName"))
    made = [maps.create(maps.new(None, {"generateName": "run-"}))["metadata"]["name"] for _ in range(2)]
    api.note("form", [bool(re.fullmatch("run-[a-z0-9]{5}", name)) for name in made])
    api.note("distinct", len(set(made)))


@case
def generate_name_cuts_a_long_prefix(api: Api) -> None:
    maps = Objects(api, "ConfigMap", lambda body: len(body["metadata"]["name"]))
    maps.create(maps.new(None, {"generateName": "p" * 100}))


@case
def name_wins_over_generate_name(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.create(maps.new("a", {"generateName": "run-"}))
    maps.create(maps.new(None))


@case
def dry_run_create_stores_nothing(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.create(maps.new("a", data={"key": "1"}), dryRun="All")
    maps.get("a")


@case
def dry_run_update_and_delete_store_nothing(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    created = maps.given("a", data={"key": "1"})
    tried = maps.put("a", created | {"data": {"key": "2"}}, dryRun="All").json
    api.note("version moved", version(tried) != version(created))
    maps.delete("a", dryRun="All")
    maps.delete("a", {"dryRun": ["All"]})
    maps.get("a")


@case
def dry_run_still_finds_errors(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a")
    maps.create(maps.new("a"), dryRun="All")
    maps.create(maps.new("Bad Name"), dryRun="All")
    maps.create(maps.new("b"), dryRun="true")
