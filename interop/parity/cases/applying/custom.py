"""Applying custom resources."""

from interop.client import Object
from interop.parity.api import Api
from interop.parity.cases.applying.subject import SPEC, tracked
from interop.parity.kit.custom import Custom
from interop.parity.kit.schemas import ANYTHING, INTEGER, STRING, crd_version, ext, keyed, mapping, struct
from interop.parity.registry import case, case_named


def contest(name: str, schema: Object, *turns: tuple[str, Object]) -> None:
    """Each turn is (manager, spec). One that conflicts is repeated with force."""

    @case_named(name)
    def _(api: Api) -> None:
        widgets = Custom(api, schema)
        for manager, spec in turns:
            if widgets.apply(manager, "a", spec, keep=SPEC).code == 409:
                widgets.apply(manager, "a", spec, keep=SPEC, force=True)


contest(
    "without_a_schema_maps_are_granular_and_lists_atomic",
    ANYTHING,
    ("one", {"map": {"a": {"x": 1}}, "list": [{"name": "a"}]}),
    ("two", {"map": {"a": {"y": 2}}}),
    ("two", {"map": {"a": {"y": 2}}, "list": [{"name": "b"}]}),
    ("one", {"other": 1}),
)
contest(
    "without_a_schema_a_value_may_change_its_type",
    ANYTHING,
    ("one", {"value": {"a": 1}}),
    ("two", {"value": "text"}),
    ("one", {"value": {"b": 1}}),
)
contest(
    "schema_makes_a_struct_atomic",
    struct(whole=struct(a=INTEGER, b=INTEGER) | ext(map_type="atomic"), parts=struct(a=INTEGER, b=INTEGER)),
    ("one", {"whole": {"a": 1}, "parts": {"a": 1}}),
    ("two", {"whole": {"b": 2}, "parts": {"b": 2}}),
)
contest(
    "schema_default_completes_a_list_key",
    struct(ports=keyed(struct(port=INTEGER, protocol=STRING | {"default": "TCP"}, note=STRING), "port", "protocol")),
    ("one", {"ports": [{"port": 53, "note": "one"}]}),
    ("two", {"ports": [{"port": 53, "protocol": "UDP"}]}),
    ("two", {"ports": [{"port": 53, "protocol": "TCP", "note": "two"}]}),
)
contest(
    "map_of_structs_is_owned_field_by_field",
    struct(pools=mapping(struct(size=INTEGER | {"default": 1}, zone=STRING))),
    ("one", {"pools": {"a": {"size": 3}, "b": {}}}),
    ("two", {"pools": {"a": {"zone": "z"}}}),
    ("one", {"pools": {"c": {}}}),
)
contest(
    "null_is_accepted_only_where_the_schema_allows_it",
    struct(maybe=STRING | {"nullable": True}, text=STRING),
    ("one", {"maybe": None}),
    ("two", {"maybe": "set"}),
    ("two", {"text": None}),
)


@case
def custom_status_and_scale_are_owned_apart(api: Api) -> None:
    scale = {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}
    widgets = Custom(
        api, struct(size=INTEGER), status=struct(size=INTEGER), subresources={"status": {}, "scale": scale}
    )
    keep = tracked("spec", "status")
    widgets.apply("one", "a", {"size": 1}, status={"size": 9}, keep=keep)
    widgets.apply("two", "a/status", {"size": 9}, status={"size": 1}, keep=keep)
    widgets.patch("a/scale", {"spec": {"replicas": 4}}, query={"fieldManager": "scaler"}, keep=SPEC)
    widgets.get("a", keep=keep)
    widgets.apply("one", "a", {"size": 1})


@case
def entries_remember_the_version_they_were_written_in(api: Api) -> None:
    schema = struct(a=INTEGER, b=INTEGER, c=INTEGER)
    widgets = Custom(api, versions=[crd_version("v1", schema), crd_version("v2", schema, storage=False)])
    widgets.apply("one", "a", {"a": 1, "b": 1}, "v1", keep=SPEC)
    widgets.apply("two", "a", {"a": 2}, "v2")
    widgets.apply("one", "a", {"a": 1}, "v2", keep=SPEC)
    for via, spec in (("v1", {"b": 3}), ("v2", {"c": 3})):
        widgets.patch("a", {"spec": spec}, via=via, query={"fieldManager": "updater"}, keep=SPEC)


@case
def ownership_follows_a_map_that_becomes_atomic(api: Api) -> None:
    widgets = Custom(api, struct(map=mapping(STRING)))
    widgets.apply("one", "a", {"map": {"a": "1"}}, keep=SPEC)
    widgets.change_schema(struct(map=mapping(STRING) | ext(map_type="atomic"), n=INTEGER))
    widgets.apply("two", "a", {"map": {"b": "2"}}, keep=SPEC)
    widgets.apply("two", "a", {"n": 2}, keep=SPEC)
