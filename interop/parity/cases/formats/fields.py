"""Unknown and repeated fields."""

import json

from interop.client import Object
from interop.parity.api import Api
from interop.parity.cases.formats.requests import mentions, post_yaml
from interop.parity.kit.objects import CustomObjects, Objects, container, workload_spec
from interop.parity.kit.views import pick
from interop.parity.registry import case, case_named


def misspelt_deployment(deployments: Objects) -> Object:
    return deployments.new("a", spec=workload_spec(container("main", Args=["x"], port=80), replica=2))


MISSPELT = ("spec.replica", "spec.template.spec.containers[0].Args", "spec.template.spec.containers[0].port")


def unknown_fields(name: str, level: str) -> None:
    @case_named(name)
    def _(api: Api) -> None:
        deployments = Objects(api, "Deployment", pick("spec.replica", "spec.template.spec.containers.0.args"))
        reply = deployments.create(misspelt_deployment(deployments), fieldValidation=level)
        mentions(api, reply, *MISSPELT)


unknown_fields("ignore_drops_nested_unknown_fields_silently", "Ignore")
unknown_fields("warn_names_each_unknown_field_by_its_path", "Warn")
unknown_fields("strict_names_every_unknown_field_by_its_path", "Strict")


@case
def field_validation_covers_patches(api: Api) -> None:
    deployments = Objects(api, "Deployment", pick("spec.replicas"))
    deployments.given("a")
    patch = {"spec": {"replicas": 2, "pause": True}}
    for kind in ("merge", "strategic-merge"):
        deployments.patch("a", patch, kind, fieldValidation="Warn", dryRun="All")
        reply = api.patch(
            f"{deployments.path}/a", patch, kind, query={"fieldValidation": "Strict"}, record=False
        )  # the message may quote the whole object
        api.note("Strict", [reply.code, reply.json.get("reason")])
        mentions(api, reply, "spec.pause")


@case
def duplicate_yaml_keys_keep_the_last(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    body = "metadata: {name: a}\ndata: {x: first}\ndata: {z: last}\n"
    for level in ("Ignore", "Warn", "Strict"):
        post_yaml(maps, body, pick("data"), fieldValidation=level)


@case
def duplicate_fields_of_a_custom_resource(api: Api) -> None:
    widgets = CustomObjects(api, "Widget", keep=pick("spec"))
    body = json.dumps(widgets.new("a", spec="SPEC")).replace('"SPEC"', '{"size": 1, "size": 2}')
    for level in ("Warn", "Strict"):
        mentions(api, widgets.create(body, fieldValidation=level, dryRun="All"), "spec.size")
