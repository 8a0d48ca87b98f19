"""Schemas, and the CustomResourceDefinitions that hold them."""

from interop.client import Json, Object
from interop.parity.api import Api

STRING, INTEGER = {"type": "string"}, {"type": "integer"}
NUMBER, BOOLEAN = {"type": "number"}, {"type": "boolean"}
SHORT = STRING | {"maxLength": 64}
ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
INT_OR_STRING = {"x-kubernetes-int-or-string": True}


def struct(**properties: Object) -> Object:
    return {"type": "object", "properties": properties}


def array(items: Object, **keywords: Json) -> Object:
    return {"type": "array", "items": items} | keywords


def mapping(values: Object, **keywords: Json) -> Object:
    return {"type": "object", "additionalProperties": values} | keywords


def ext(**extensions: Json) -> Object:
    """ext(list_type="set") is {"x-kubernetes-list-type": "set"}."""
    return {"x-kubernetes-" + key.replace("_", "-"): value for key, value in extensions.items()}


def keyed(items: Object, *keys: str, **keywords: Json) -> Object:
    """A list of type map. Keys without a default become required."""
    required = [key for key in keys if "default" not in items["properties"][key]]
    return array(items | {"required": required}, **keywords) | ext(list_type="map", list_map_keys=list(keys))


def rule(text: str, **options: Json) -> Object:
    return ext(validations=[{"rule": text} | options])


def rules(*entries: str | Object) -> Object:
    return ext(validations=[{"rule": e} if isinstance(e, str) else e for e in entries])


def crd_version(
    name: str = "v1",
    spec: Object = ANYTHING,
    *,
    status: Object | None = None,
    root: Object | None = None,
    **fields: Json,
) -> Object:
    root = root or struct(spec=spec) | ({"properties": {"spec": spec, "status": status}} if status else {})
    return {"name": name, "served": True, "storage": True, "schema": {"openAPIV3Schema": root}} | fields


def definition(
    api: Api,
    spec: Object = ANYTHING,
    *,
    kind: str = "Widget",
    scope: str = "Namespaced",
    names: Object | None = None,
    versions: list[Object] | None = None,
    conversion: Object | None = None,
    **version_fields: Json,
) -> Object:
    names = {"kind": kind, "plural": kind.lower() + "s"} | (names or {})
    body = {
        "group": api.group,
        "scope": scope,
        "names": names,
        "versions": versions or [crd_version("v1", spec, **version_fields)],
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{names['plural']}.{api.group}"},
        "spec": body | ({"conversion": conversion} if conversion else {}),
    }


def extra(name: str, spec: Object = ANYTHING, **fields: Json) -> Object:
    return crd_version(name, spec, storage=False, **fields)
