"""Ways to find and narrow discovery and OpenAPI documents."""

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.kit.views import pick
from interop.parity.observation import Keep

STREAMING = {"proxy", "exec", "attach", "portforward", "log"}


def resources(body: Object) -> Json:
    """An APIResourceList by resource name, without the subresources that reach into a node."""
    wanted = ("kind", "singularName", "namespaced", "shortNames", "categories", "group", "version")
    return pick("kind", "groupVersion")(body) | {
        "resources": {
            entry["name"]: {key: entry[key] for key in wanted if key in entry} | {"verbs": sorted(entry["verbs"])}
            for entry in body["resources"]
            if entry["name"].partition("/")[2] not in STREAMING
        }
    }


def aggregated(group: str, *wanted: str) -> Keep:
    """Some resources of one group in aggregated discovery."""

    def resource(entry: Object) -> Object:
        below = {
            sub["subresource"]: sub | {"verbs": sorted(sub["verbs"])}
            for sub in entry.get("subresources", [])
            if sub["subresource"] not in STREAMING
        }
        return entry | {"verbs": sorted(entry["verbs"]), "subresources": below}

    def keep(body: Json) -> Json:
        item = next(item for item in body["items"] if item["metadata"].get("name", "") == group)
        return pick("kind", "apiVersion")(body) | {
            "versions": [
                served
                | {
                    "resources": {
                        entry["resource"]: resource(entry)
                        for entry in served["resources"]
                        if entry["resource"] in wanted
                    }
                }
                for served in item["versions"]
            ]
        }

    return keep


def shape(schema: Json) -> Json:
    """A part of an OpenAPI document without its descriptions."""
    if isinstance(schema, list):
        return [shape(item) for item in schema]
    if isinstance(schema, dict):
        return {
            key: shape(value) for key, value in schema.items() if not (key == "description" and isinstance(value, str))
        }
    return schema


def openapi(api: Api, root: str) -> Json:
    """The v3 document of a group version such as "apis/apps/v1", found as kubectl finds it."""
    index = api.get("/openapi/v3", record=False)["paths"]
    reply = api.get(index[root]["serverRelativeURL"], record=False)
    assert reply.code == 200, f"OpenAPI of {root}: {reply.code}"
    return reply.json


def merge_rules(document: Object, schema: str, *properties: str) -> Object:
    """How some properties of a schema are patched and merged."""
    found = document["components"]["schemas"][schema]["properties"]
    return {name: {key: value for key, value in found[name].items() if key.startswith("x-")} for name in properties}


def operations(document: Object, path: str) -> Object:
    """What each method of a path does, and to which kind."""
    return {
        method: [entry["x-kubernetes-action"], entry["x-kubernetes-group-version-kind"]]
        for method, entry in document["paths"][path].items()
        if method != "parameters"
    }
