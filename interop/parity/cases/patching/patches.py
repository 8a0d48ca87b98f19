"""Ways to write patches, and tables of them."""

from collections.abc import Callable

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import pick
from interop.parity.registry import case_named

ARGS = "/spec/template/spec/containers/0/args"


def op(name: str, path: str, *value: Json, source: str | None = None) -> Object:
    operation = {"op": name, "path": path} | ({"from": source} if source else {})
    return operation | ({"value": value[0]} if value else {})


def in_pod(**fields: Json) -> Object:
    return {"spec": {"template": {"spec": fields}}}


def named(*names: str) -> list[Object]:
    return [{"name": name} for name in names]


def patching(kind: str, style: str, start: Object, *paths: str) -> Callable[..., None]:
    """Defines cases in which each patch meets its own copy of `start` and `paths` are recorded."""

    def define(name: str, *patches: Json) -> None:
        @case_named(name)
        def _(api: Api) -> None:
            objects = Objects(api, kind, pick(*paths))
            for index, patch in enumerate(patches):
                objects.given(f"p{index}", **start)
                objects.patch(f"p{index}", patch, style)

    return define
