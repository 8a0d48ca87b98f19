"""Parts of the definitions in this area."""

from interop.client import Json, Object
from interop.parity.kit.schemas import INTEGER, STRING, struct

SCALE = {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size", "labelSelectorPath": ".status.pick"}
SCALED = {"status": struct(size=INTEGER, pick=STRING), "subresources": {"status": {}, "scale": SCALE}}


def column(name: str, kind: str, path: str, **more: Json) -> Object:
    return {"name": name, "type": kind, "jsonPath": path} | more
