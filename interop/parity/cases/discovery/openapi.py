"""OpenAPI v2 and v3."""

from interop.parity.api import Api
from interop.parity.cases.discovery.documents import merge_rules, openapi, operations, shape
from interop.parity.kit.protobuf import decode, field, text
from interop.parity.kit.views import pick
from interop.parity.registry import case

DEPLOYMENT = "/apis/apps/v1/namespaces/{namespace}/deployments/{name}"
V2_PROTOBUF = "application/com.github.proto-openapi.spec.v2@v1.0+protobuf"


@case
def openapi_v3_index_leads_to_a_document_for_each_group_version(api: Api) -> None:
    index = api.get("/openapi/v3", record=False)["paths"]
    for root in ("api/v1", "apis/apps/v1", "apis/apiextensions.k8s.io/v1"):
        url = index[root]["serverRelativeURL"]
        api.note(root, url.partition("=")[0])
        api.get(url, keep=pick("openapi"))
    api.note("unknown group", api.get(f"/openapi/v3/apis/{api.group}/v1", record=False).code)


@case
def openapi_v3_stale_hash_redirects_to_the_current_one(api: Api) -> None:
    reply = api.get("/openapi/v3/apis/apps/v1?hash=0000", record=False)
    current = api.get("/openapi/v3", record=False)["paths"]["apis/apps/v1"]["serverRelativeURL"]
    api.note("redirect", [reply.code, reply.headers["Location"] == current])


@case
def openapi_v3_schemas_name_their_kind(api: Api) -> None:
    schemas = openapi(api, "apis/apps/v1")["components"]["schemas"]
    for kind in ("Deployment", "DeploymentList", "DeploymentSpec"):
        api.note(kind, schemas[f"io.k8s.api.apps.v1.{kind}"].get("x-kubernetes-group-version-kind"))


@case
def openapi_v3_operations_name_their_action_and_kind(api: Api) -> None:
    document = openapi(api, "apis/apps/v1")
    for path in (DEPLOYMENT.removesuffix("/{name}"), DEPLOYMENT, f"{DEPLOYMENT}/scale"):
        api.note(path, operations(document, path))


@case
def openapi_v3_patch_offers_field_validation_and_its_media_types(api: Api) -> None:
    """Without these kubectl validates on its own side and falls back to other kinds of patch."""
    patch = openapi(api, "apis/apps/v1")["paths"][DEPLOYMENT]["patch"]
    api.note("parameters", {entry["name"]: [entry["in"], entry["schema"]["type"]] for entry in patch["parameters"]})
    api.note("media types", sorted(patch["requestBody"]["content"]))


@case
def openapi_v3_gives_patch_strategies(api: Api) -> None:
    document = openapi(api, "apis/apps/v1")
    for schema, *properties in (
        ("api.core.v1.PodSpec", "containers", "volumes", "tolerations", "nodeSelector"),
        ("api.core.v1.Container", "env", "ports", "args", "volumeMounts"),
        ("api.apps.v1.DeploymentSpec", "strategy"),
        ("apimachinery.pkg.apis.meta.v1.ObjectMeta", "finalizers", "ownerReferences"),
    ):
        api.note(schema, merge_rules(document, f"io.k8s.{schema}", *properties))


@case
def openapi_v3_describes_fields_and_special_scalars(api: Api) -> None:
    schemas = openapi(api, "api/v1")["components"]["schemas"]
    for name in (
        "api.core.v1.Secret",
        "api.core.v1.ServicePort",
        "apimachinery.pkg.api.resource.Quantity",
        "apimachinery.pkg.apis.meta.v1.Time",
        "apimachinery.pkg.util.intstr.IntOrString",
    ):
        api.note(name, shape(schemas[f"io.k8s.{name}"]))


@case
def openapi_v2_as_json(api: Api) -> None:
    document = api.get("/openapi/v2", keep=pick("swagger")).json
    api.note("ConfigMap", shape(document["definitions"]["io.k8s.api.core.v1.ConfigMap"]))
    api.note("operations", operations(document, DEPLOYMENT))


@case
def openapi_v2_as_protobuf(api: Api) -> None:
    reply = api.get("/openapi/v2", accept=V2_PROTOBUF)
    definitions = {text(entry, 1): field(entry, 2) for entry in decode(field(reply.raw, 9))[1]}
    schema = definitions["io.k8s.api.core.v1.ConfigMap"]
    api.note("swagger", text(reply.raw, 1))
    api.note(
        "ConfigMap",
        {
            "properties": sorted(text(entry, 1) for entry in decode(field(schema, 25))[1]),
            "extensions": [text(entry, 1) for entry in decode(schema)[31]],
        },
    )
