"""Discovery and OpenAPI of custom kinds."""

import time

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.cases.crds.parts import SCALED
from interop.parity.kit.custom import Custom, aggregated_group, discovered
from interop.parity.kit.schemas import INT_OR_STRING, INTEGER, STRING, array, ext, struct
from interop.parity.registry import case


@case
def discovery_lists_names_and_subresources(api: Api) -> None:
    Custom(api, struct(size=INTEGER), names={"shortNames": ["wd"], "categories": ["toys"]}, **SCALED)
    api.note("resources", discovered(api, f"/apis/{api.group}/v1"))
    api.note("group", discovered(api, f"/apis/{api.group}"))

    def own(body: Object) -> list[Object]:
        return [group for group in body["groups"] if group["name"] == api.group]

    api.note("in /apis", own(discovered(api, "/apis", own)))


@case
def aggregated_discovery_lists_the_resource(api: Api) -> None:
    Custom(api, struct(size=INTEGER), names={"shortNames": ["wd"], "categories": ["toys"]}, **SCALED)
    api.note("group", aggregated_group(api))


@case
def openapi_v3_publishes_schema_and_paths(api: Api) -> None:
    Custom(
        api,
        struct(
            size=INTEGER | {"default": 1, "description": "How many."},
            port=INT_OR_STRING,
            note=STRING | {"nullable": True},
            tags=array(STRING) | ext(list_type="set"),
        ),
        **SCALED,
    )
    document = discovered(api, f"/openapi/v3/apis/{api.group}/v1")
    schema = document["components"]["schemas"][f"com.example.{api.id}.v1.Widget"]
    api.note(
        "schema",
        [sorted(schema["properties"]), schema["properties"]["spec"], schema["x-kubernetes-group-version-kind"]],
    )
    api.note(
        "paths",
        {
            path: {
                method: operation["x-kubernetes-action"] for method, operation in item.items() if method != "parameters"
            }
            for path, item in document["paths"].items()
        },
    )
    api.note("in the index", bool(discovered(api, "/openapi/v3", lambda b: f"apis/{api.group}/v1" in b["paths"])))


@case
def openapi_v2_drops_what_it_cannot_express(api: Api) -> None:
    Custom(
        api,
        struct(
            size=INTEGER | {"minimum": 1},
            note=STRING | {"nullable": True},
            mode=STRING | {"oneOf": [{"enum": ["a"]}, {"enum": ["b"]}]},
        ),
    )

    def published() -> Json:
        time.sleep(0.5)  # the document is large
        return api.get("/openapi/v2", record=False)["definitions"].get(f"com.example.{api.id}.v1.Widget")

    api.note("spec", api.until(published, 60)["properties"]["spec"])
