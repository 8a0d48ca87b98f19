"""The definition itself."""

import json
from functools import partial

from interop.parity.api import CRDS, DRY, Api
from interop.parity.cases.crds.parts import SCALE, column
from interop.parity.kit.custom import Custom, wait_for_condition
from interop.parity.kit.custom_views import crd_status, event_content, name_only, plain
from interop.parity.kit.schemas import (
    ANYTHING,
    INT_OR_STRING,
    INTEGER,
    STRING,
    array,
    definition,
    ext,
    keyed,
    mapping,
    struct,
)
from interop.parity.kit.tables import definitions_case, schemas_case
from interop.parity.kit.views import names
from interop.parity.registry import case

definitions = partial(definitions_case, __name__)
schemas = partial(schemas_case, __name__)


@case
def definition_is_defaulted_then_established(api: Api) -> None:
    crd = definition(api)
    name = crd["metadata"]["name"]
    api.later_delete(f"{CRDS}/{name}")
    api.post(CRDS, crd, keep=plain)
    wait_for_condition(api, name, "Established")
    api.get(f"{CRDS}/{name}", keep=crd_status)
    api.post(CRDS, crd)


@case
def conflicting_kind_is_not_served_until_the_first_is_deleted(api: Api) -> None:
    first, second = Custom(api), definition(api, names={"plural": "others", "singular": "other"})
    name = api.setup(CRDS, second)["metadata"]["name"]
    wait_for_condition(api, name, "NamesAccepted", "False")
    api.get(f"{CRDS}/{name}", keep=crd_status)
    api.get(f"/apis/{api.group}/v1/others")
    api.delete(f"{CRDS}/{first.name}", record=False)
    wait_for_condition(api, name, "Established")
    api.get(f"{CRDS}/{name}", keep=crd_status)


@case
def conflicting_short_name_is_not_accepted(api: Api) -> None:
    Custom(api, names={"shortNames": ["wd"]})
    name = api.setup(CRDS, definition(api, kind="Wand", names={"shortNames": ["wn", "wd"]}))["metadata"]["name"]
    wait_for_condition(api, name, "NamesAccepted", "False")
    api.get(f"{CRDS}/{name}", keep=crd_status)


@case
def scope_and_kind_are_fixed_once_established(api: Api) -> None:
    path = f"{CRDS}/{Custom(api).name}"
    api.patch(path, {"spec": {"scope": "Cluster"}})
    api.patch(path, {"spec": {"names": {"kind": "Gadget"}}})
    api.patch(
        path,
        {"spec": {"names": {"shortNames": ["wd"]}}},
        keep=lambda body: [body["metadata"]["generation"], body["spec"]["names"]],
    )


@case
def definition_name_is_plural_dot_group(api: Api) -> None:
    for name in (f"widgets.{api.group}", f"widget.{api.group}", f"widgets-{api.id}"):
        api.post(CRDS, definition(api) | {"metadata": {"name": name}}, query=DRY, keep=name_only)


@case
def group_needs_a_dot_and_approval_under_k8s_io(api: Api) -> None:
    approved = {"api-approved.kubernetes.io": "unapproved, a test"}
    for group, annotations in ((f"{api.id}.k8s.io", approved), (f"{api.id}.k8s.io", {}), (api.id, {})):
        crd = definition(api) | {"metadata": {"name": f"widgets.{group}", "annotations": annotations}}
        crd["spec"]["group"] = group
        api.post(CRDS, crd, query=DRY, keep=name_only)


@case
def deleting_the_definition_removes_its_objects(api: Api) -> None:
    widgets = Custom(api)
    widgets.create("a", {}, record=False)
    api.delete(
        f"{CRDS}/{widgets.name}",
        keep=lambda body: [body["kind"], body["metadata"]["finalizers"], crd_status(body)["conditions"]["Terminating"]],
    )
    api.until(lambda: api.get(f"{CRDS}/{widgets.name}", record=False).code == 404, 60)
    api.until(lambda: api.get(f"/apis/{api.group}/v1", record=False).code == 404)
    api.note("the resource", api.get(widgets.path(), record=False).code)
    api.get(Custom(api).path(), keep=names)


@case
def deleting_the_definition_ends_watches(api: Api) -> None:
    widgets = Custom(api)
    widgets.create("a", {}, record=False)
    start = api.get(widgets.path(), record=False)["metadata"]["resourceVersion"]
    with api.open_watch(widgets.path(), 60, query={"resourceVersion": start}) as stream:
        api.delete(f"{CRDS}/{widgets.name}", record=False)
        events = [json.loads(line) for line in stream.read().splitlines()]
    api.note("events before the end", [stream.status, [event_content(event) for event in events]])


@case
def terminating_definition_waits_for_finalizers_and_refuses_creates(api: Api) -> None:
    widgets = Custom(api)
    widgets.create("held", {}, metadata={"finalizers": ["example.com/hold"]}, record=False)
    api.delete(f"{CRDS}/{widgets.name}", record=False)
    api.until(lambda: "deletionTimestamp" in widgets.get("held", record=False)["metadata"], 60)
    api.until(lambda: api.post(widgets.path(), widgets.new("b"), query=DRY, record=False).code != 201)
    widgets.create("b", {})
    widgets.patch("held", {"metadata": {"finalizers": None}}, keep=name_only)
    api.until(lambda: api.get(f"{CRDS}/{widgets.name}", record=False).code == 404, 60)
    api.get(f"{CRDS}/{widgets.name}")


definitions(
    "bad_names_are_refused",
    {"names": {"shortNames": ["w1"], "categories": ["all-mine"]}},
    {"names": {"singular": "Widget"}},
    {"names": {"shortNames": ["w_1"]}},
    {"names": {"listKind": "Widget"}},
    {"names": {"categories": ["Mine"]}},
    {"scope": "Global"},
)
definitions(
    "root_schema_is_restricted",
    {"root": struct(metadata=struct(name=STRING | {"maxLength": 9}))},
    {"root": STRING},
    {"root": struct(metadata=struct(labels=mapping(STRING)))},
    {"root": struct(spec=ANYTHING) | {"nullable": True}},
    {"schema": None},
)
definitions(
    "bad_printer_columns_are_refused",
    {"additionalPrinterColumns": [column("A", "string", ".spec.a")]},
    {"additionalPrinterColumns": [column("A", "text", ".spec.a")]},
    {"additionalPrinterColumns": [column("A", "string", "spec.a")]},
    {"additionalPrinterColumns": [column("", "string", ".spec.a", format="colour")]},
)
definitions(
    "bad_scale_paths_are_refused",
    {"subresources": {"scale": SCALE}},
    {"subresources": {"scale": SCALE | {"specReplicasPath": ".status.size"}}},
    {"subresources": {"scale": SCALE | {"statusReplicasPath": ""}}},
    {"subresources": {"scale": SCALE | {"labelSelectorPath": ".metadata.name"}}},
)
definitions(
    "bad_selectable_fields_are_refused",
    *(
        {"spec": struct(a=STRING, b=array(STRING)), "selectableFields": [{"jsonPath": path} for path in paths]}
        for paths in ([".spec.a"], [".spec.b"], [".spec.c"], [".metadata.name"], [".spec.a", ".spec.a"])
    ),
)
schemas(
    "every_node_needs_a_type",
    struct(a=STRING, b=INT_OR_STRING, c=ext(preserve_unknown_fields=True)),
    struct(a={}),
    struct(a={"type": "array"}),
    struct(a=array({})),
    struct(a={"type": "text"}),
)
schemas(
    "junctors_may_only_constrain",
    struct(a=STRING) | {"anyOf": [{"required": ["a"]}]},
    struct(a=STRING | {"anyOf": [STRING]}),
    struct(a=STRING | {"oneOf": [{"default": "x"}]}),
    struct(a=STRING | {"not": {"description": "no"}}),
)
schemas(
    "unsupported_keywords_are_refused",
    struct(a=array(STRING, uniqueItems=False)),
    struct(a=array(STRING, uniqueItems=True)),
    struct(a={"$ref": "#/definitions/a"}),
    struct(a=STRING) | {"additionalProperties": STRING},
    struct(a=STRING) | {"patternProperties": {"^a": STRING}},
    struct(a=STRING | {"pattern": "(?=a)b"}),
)
schemas(
    "defaults_must_fit_their_schema",
    struct(a=INTEGER | {"default": 3, "maximum": 3}),
    struct(a=INTEGER | {"default": 4, "maximum": 3}),
    struct(a=INTEGER | {"default": "3"}),
    struct(a=struct(b=STRING) | {"default": {"c": "x"}}),
)
schemas(
    "list_types_must_be_coherent",
    keyed(struct(k=STRING), "k"),
    array(struct(k=STRING)) | ext(list_type="map"),
    array(struct(k=STRING)) | ext(list_type="map", list_map_keys=["k"]),
    array(struct(k=STRING)) | ext(list_type="set"),
    STRING | ext(list_type="set"),
    array(STRING) | ext(list_type="bag"),
)
