"""Subresources, and what all three styles share."""

import json
from collections.abc import Iterable

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.cases.patching.patches import op
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import DATA, nothing, pick, version
from interop.parity.registry import case


@case
def status_and_spec_are_patched_apart(api: Api) -> None:
    deployments = Objects(api, "Deployment", pick("spec.replicas", "status", "metadata.generation"))
    deployments.given("a")
    deployments.patch("a/status", {"spec": {"replicas": 2}, "status": {"replicas": 2}})
    deployments.patch("a", {"spec": {"replicas": 3}, "status": {"replicas": 3}}, "strategic-merge")
    deployments.patch("a/status", [op("add", "/spec/replicas", 4), op("add", "/status/replicas", 4)], "json")


@case
def status_conditions_merge_by_type(api: Api) -> None:
    pods = Objects(api, "Pod", pick("status.conditions.*.type", "status.conditions.*.status"))
    pods.given("a")
    for style, kind, status in (
        ("strategic-merge", "A", "True"),
        ("strategic-merge", "B", "True"),
        ("strategic-merge", "A", "False"),
        ("merge", "C", "True"),
    ):
        pods.patch("a/status", {"status": {"conditions": [{"type": kind, "status": status}]}}, style)


@case
def scale_is_patched_as_a_scale(api: Api) -> None:
    deployments = Objects(api, "Deployment", pick("apiVersion", "kind", "spec", "status"))
    deployments.given("a")
    deployments.patch("a/scale", [op("test", "/kind", "Scale"), op("replace", "/spec/replicas", 4)], "json")
    deployments.patch("a/scale", {"spec": {"replicas": 0}}, "strategic-merge")
    deployments.patch("a/scale", {"spec": {"replicas": -1}})
    deployments.patch("a/scale", {"spec": {"replicas": 2}, "status": {"replicas": 9}})
    deployments.get("a", pick("spec.replicas", "metadata.generation"))


def styles(key: str, value: str) -> Iterable[tuple[str, Json]]:
    """The same change to a ConfigMap's data in each style."""
    return {
        "json": [op("add", f"/data/{key}", value)],
        "merge": {"data": {key: value}},
        "strategic-merge": {"data": {key: value}},
    }.items()


@case
def dry_run_shows_the_result_and_stores_nothing(api: Api) -> None:
    maps = Objects(api, "ConfigMap", DATA)
    before = version(maps.given("a", data={"k": "old"}))
    seen = [version(maps.patch("a", body, style, dryRun="All").json) for style, body in styles("k", "new")]
    api.note("same version", {*seen, version(maps.get("a").json)} == {before})


@case
def patch_that_changes_nothing_is_not_a_write(api: Api) -> None:
    maps = Objects(api, "ConfigMap", DATA)
    before = version(maps.given("a", data={"k": "v"}))
    empty: Object = {"json": [], "merge": {}, "strategic-merge": {}}
    for style, body in (*styles("k", "v"), *empty.items()):
        api.note("same version", version(maps.patch("a", body, style, fieldManager="other").json) == before)
    maps.edit("a", {"data": {"k": "changed"}})
    maps.watch(1, lambda event: [event["type"], event["object"]["data"]], resourceVersion=before)


@case
def patch_does_not_create(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    for style, body in styles("k", "v"):
        maps.patch("absent", body, style)


@case
def unknown_fields_warn_or_fail_as_asked(api: Api) -> None:
    maps = Objects(api, "ConfigMap", pick("stray"))
    maps.given("a")
    for style, body in (("json", [op("add", "/stray", 1)]), ("merge", {"stray": 1}), ("strategic-merge", {"stray": 1})):
        maps.patch("a", body, style)
        maps.patch("a", body, style, fieldValidation="Ignore")
        maps.patch("a", body, style, fieldValidation="Strict")


@case
def content_type_chooses_the_style(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a")
    for index, media in enumerate(
        (
            "application/merge-patch+json; charset=utf-8",
            "application/json",
            "application/merge-patch+yaml",
            "application/json-patch+json",
            None,
        )
    ):
        api.request("PATCH", f"{maps.path}/a", json.dumps({"data": {"k": str(index)}}), content_type=media, keep=DATA)


@case
def force_is_for_apply_only(api: Api) -> None:
    maps = Objects(api, "ConfigMap", nothing)
    maps.given("a", data={"k": "old"})
    for style, body in styles("k", "new"):
        maps.patch("a", body, style, force="true")
