"""Pruning, defaulting and ratcheting."""

import json

from interop.parity.api import Api
from interop.parity.kit.custom import Custom
from interop.parity.kit.custom_views import content
from interop.parity.kit.schemas import ANYTHING, BOOLEAN, INTEGER, STRING, array, ext, keyed, mapping, struct
from interop.parity.registry import case


@case
def unknown_fields_are_pruned_with_a_warning(api: Api) -> None:
    widgets = Custom(api, struct(a=STRING, items=array(struct(b=STRING)), map=mapping(struct(c=STRING))))
    spec = {"a": "1", "x": 1, "items": [{"b": "2", "y": 2}], "map": {"k": {"c": "3", "z": 3}}}
    widgets.create("warned", spec, stray=True, metadata={"stray": True}, keep=None)
    widgets.create("ignored", spec, query={"fieldValidation": "Ignore"})
    widgets.create("strict", spec, query={"fieldValidation": "Strict"})


@case
def pruning_resumes_inside_preserved_fields(api: Api) -> None:
    widgets = Custom(api, ANYTHING | struct(known=struct(a=STRING), any=ext(preserve_unknown_fields=True)))
    widgets.create("a", {"free": {"deep": [1, None, {"x": None}]}, "known": {"a": "1", "b": "2"}, "any": [{"c": 3}]})


@case
def null_is_kept_defaulted_or_dropped(api: Api) -> None:
    nullable, default = {"nullable": True}, {"default": "d"}
    widgets = Custom(api, struct(a=STRING, b=STRING | nullable, c=STRING | default, d=STRING | nullable | default))
    widgets.create("nulls", dict.fromkeys("abcd"))
    widgets.create("absent", {})


@case
def defaults_nest_and_leave_zero_values_alone(api: Api) -> None:
    size = struct(size=INTEGER | {"default": 3})
    widgets = Custom(
        api,
        struct(
            on=BOOLEAN | {"default": True},
            eager=size | {"default": {}},
            lazy=size,
            items=array(size),
            map=mapping(size),
        ),
    )
    widgets.create("no-spec")
    widgets.create("empty", {})
    widgets.create("full", {"on": False, "lazy": {}, "items": [{}, {"size": 0}], "map": {"k": {}}})
    widgets.set("full", on=None)


@case
def new_default_appears_on_read(api: Api) -> None:
    widgets = Custom(api, struct(a=STRING))
    created = widgets.create("a", {"a": "1"})
    widgets.change_schema(struct(a=STRING, b=STRING | {"default": "new"}))
    read = widgets.get("a")
    api.note("same version", read["metadata"]["resourceVersion"] == created["metadata"]["resourceVersion"])
    api.get(widgets.path(), keep=lambda body: [content(item) for item in body["items"]])


@case
def removed_field_is_pruned_on_read_but_stays_stored(api: Api) -> None:
    widgets = Custom(api, struct(a=STRING, b=STRING))
    widgets.create("a", {"a": "1", "b": "2"})
    widgets.change_schema(struct(a=STRING))
    widgets.get("a")
    widgets.change_schema(struct(a=STRING, b=STRING))
    widgets.get("a")


@case
def ratcheting_spares_unchanged_fields(api: Api) -> None:
    widgets = Custom(api, struct(name=STRING, size=INTEGER))
    widgets.create("a", {"name": "much too long", "size": 1}, record=False)
    widgets.change_schema(struct(name=STRING | {"maxLength": 4}, size=INTEGER))
    widgets.set("a", size=2)
    widgets.set("a", name="still too long")
    widgets.create("b", {"name": "much too long"})
    widgets.set("a", name="fine")


@case
def ratcheting_follows_map_keys_but_not_positions(api: Api) -> None:
    widgets = Custom(api, ANYTHING)
    old, good = {"k": "a", "n": 99}, {"k": "b", "n": 1}
    widgets.create("a", {"byKey": [old], "atomic": [old]}, record=False)
    item = struct(k=STRING, n=INTEGER | {"maximum": 9})
    widgets.change_schema(struct(byKey=keyed(item, "k"), atomic=array(item)))
    widgets.set("a", byKey=[good, old])
    widgets.set("a", atomic=[old, good])


@case
def big_integers_and_floats_survive(api: Api) -> None:
    widgets = Custom(api, ANYTHING | struct(i=INTEGER))
    for name, text in (
        ("max", '{"i":9223372036854775807}'),
        ("odd", '{"i":9007199254740993}'),
        ("floats", '{"a":1.0,"b":1e3,"c":0.1,"d":1.5e300}'),
        ("too-big", '{"i":9223372036854775808}'),
    ):
        api.post(widgets.path(), json.dumps(widgets.new(name, "SPEC")).replace('"SPEC"', text), keep=content)
    spec = widgets.get("floats", record=False)["spec"]
    api.note("written without a fraction", sorted(key for key, value in spec.items() if isinstance(value, int)))
