"""What is checked in every kind: metadata, unknown fields, types and routes."""

import json

from interop.client import Object
from interop.parity.api import Api
from interop.parity.cases.crud.creating import OTHER_UID
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import nothing, pick
from interop.parity.registry import case


@case
def names_are_dns_subdomains(api: Api) -> None:
    maps = Objects(api, "ConfigMap", nothing)
    for name in ("a.b-c", "0", "n" * 253, "n" * 254, "Upper", "a_b", "-a", "a..b"):
        maps.create(maps.new(name))


@case
def name_rules_differ_by_kind(api: Api) -> None:
    for kind, name in (("Namespace", "a.b"), ("ClusterRole", "Any:Thing_"), ("ClusterRole", "a%")):
        objects = Objects(api, kind, pick("metadata.name"))
        objects.create(objects.new(name + api.id), dryRun="All")


@case
def labels_are_validated(api: Api) -> None:
    maps = Objects(api, "ConfigMap", pick("metadata.labels"))
    for labels in (
        {"example.com/A_b.c": "", "k": "v" * 63},
        {"k": "v" * 64},
        {"k": "two words"},
        {"a/b/c": "v"},
        {"Example.com/k": "v"},
        {"": "v"},
    ):
        maps.create(maps.new("a", {"labels": labels}), dryRun="All")


@case
def annotations_are_validated(api: Api) -> None:
    maps = Objects(api, "ConfigMap", nothing)
    for annotations in (
        {"Example.com/k": "any thing\n"},
        {"bad key": ""},
        {"k": "v" * (256 * 1024 - 1)},
        {"k": "v" * 256 * 1024},
    ):
        maps.create(maps.new("a", {"annotations": annotations}), dryRun="All")


@case
def finalizers_and_owners_are_validated(api: Api) -> None:
    maps = Objects(api, "ConfigMap", nothing)
    owner = {"apiVersion": "v1", "kind": "Pod", "name": "p", "uid": OTHER_UID, "controller": True}
    for meta in (
        {"finalizers": ["unqualified"]},
        {"finalizers": ["orphan", "foregroundDeletion"]},
        {"ownerReferences": [owner | {"uid": ""}]},
        {"ownerReferences": [owner, owner | {"name": "q", "uid": "other"}]},
    ):
        maps.create(maps.new("a", meta), dryRun="All")


@case
def every_error_is_reported_at_once(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.create(maps.new("Bad", {"labels": {"k": "!"}}, data={"no spaces": ""}))


@case
def unknown_fields_warn_by_default(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.create(maps.new("a", {"colour": "red"}, extra=1))
    maps.create(maps.new("b", extra=1), fieldValidation="Warn")


@case
def field_validation_ignore_and_strict(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.create(maps.new("a", extra=1), fieldValidation="Ignore")
    maps.create(maps.new("b", extra=1), fieldValidation="Strict")
    maps.put("a", maps.new("a", extra=1), fieldValidation="Strict")
    maps.create(maps.new("c"), fieldValidation="strict")


@case
def duplicate_keys(api: Api) -> None:
    maps = Objects(api, "ConfigMap", pick("data"))
    body = '{"metadata": {"name": "a"}, "data": {"key": "1", "key": "2"}}'
    for level in ("Ignore", "Warn", "Strict"):
        maps.create(body, fieldValidation=level, dryRun="All")


@case
def duplicate_objects_are_merged(api: Api) -> None:
    maps = Objects(api, "ConfigMap", pick("data"))
    maps.create('{"metadata": {"name": "a"}, "data": {"x": "1"}, "data": {"y": "2"}}')


@case
def keys_are_case_sensitive(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.create(maps.new("a", Data={"key": "1"}))
    maps.create({"metadata": {"Name": "b"}})


@case
def wrong_json_types(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    mistakes: list[Object] = [{"data": {"key": 1}}, {"data": []}, {"immutable": "true"}, {"metadata": "a"}]
    for fields in mistakes:
        maps.create(maps.new("a") | fields)


@case
def integers_must_be_whole_and_in_range(api: Api) -> None:
    leases = Objects(api, "Lease", pick("spec"))
    body = json.dumps(leases.new("a", spec={"leaseTransitions": "NUMBER"}))
    for number in ("2147483647", "2147483648", "1.5", "1.0", '"1"'):
        leases.create(body.replace('"NUMBER"', number), dryRun="All")


@case
def nulls_and_empty_maps_vanish(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.create(
        maps.new(
            "a",
            {"labels": None, "annotations": {}, "finalizers": []},
            data={"key": None},
            binaryData={},
            immutable=None,
        )
    )


@case
def missing_objects(api: Api) -> None:
    for kind in ("ConfigMap", "Deployment"):
        objects = Objects(api, kind)
        objects.get("a")
        objects.delete("a")


@case
def missing_routes(api: Api) -> None:
    Objects(api, "ConfigMap").given("a")
    api.get(f"/api/v1/namespaces/{api.ns}/widgets")
    api.get(f"/api/v1/namespaces/{api.ns}/configmaps/a/status")
    api.get(f"/apis/rbac.authorization.k8s.io/v1/namespaces/{api.ns}/clusterroles")
    api.get(f"/apis/{api.group}/v1/widgets")


@case
def methods_that_a_route_lacks(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a")
    api.post(f"{maps.path}/a", maps.new("a"))
    api.put(maps.path, maps.new("a"))
    api.post(maps.everywhere, maps.new("b", {"namespace": api.ns}))
    api.delete("/api/v1/namespaces", query={"labelSelector": api.id})
