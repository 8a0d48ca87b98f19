"""Version, health, groups and resources."""

from interop.client import Json
from interop.parity.api import Api
from interop.parity.cases.discovery.documents import aggregated, resources
from interop.parity.kit.media import AGGREGATED
from interop.parity.kit.views import nothing, pick
from interop.parity.registry import case, register

GROUPS = (
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apps",
    "authentication.k8s.io",
    "authorization.k8s.io",
    "autoscaling",
    "batch",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "policy",
    "rbac.authorization.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
)


@case
def version_is_1_34(api: Api) -> None:
    reply = api.get("/version", keep=pick("major", "minor"))
    api.note("gitVersion agrees", reply["gitVersion"].startswith("v1.34."))


@case
def health_is_plain_ok_even_without_credentials(api: Api) -> None:
    for path in ("/healthz", "/livez", "/readyz"):
        reply = api.get(path, token="", accept="*/*", record=False)
        api.note(path, [reply.code, reply.headers.get_content_type(), reply.raw.decode()])


@case
def health_has_named_checks(api: Api) -> None:
    for path in ("/livez/ping", "/readyz?exclude=ping", "/readyz/nonsense"):
        api.note(path, api.get(path, accept="*/*", record=False).code)
    lines = api.get("/readyz?verbose", accept="*/*", record=False).raw.decode().splitlines()
    api.note("verbose", ["[+]ping ok" in lines, lines[-1]])


@case
def api_lists_the_core_version(api: Api) -> None:
    api.get("/api", keep=pick("kind", "versions"))


@case
def apis_lists_groups_with_their_preferred_version(api: Api) -> None:
    api.get(
        "/apis",
        keep=lambda body: (
            pick("kind", "apiVersion")(body)
            | {
                group["name"]: group
                for group in body["groups"]
                if group["name"] in ("apps", "apiextensions.k8s.io", "rbac.authorization.k8s.io")
            }
        ),
    )


@case
def groups_are_ordered_so_that_ambiguous_names_resolve_alike(api: Api) -> None:
    wanted = ("apps", "events.k8s.io", "batch", "rbac.authorization.k8s.io", "apiextensions.k8s.io")
    api.get("/apis", keep=lambda body: [g["name"] for g in body["groups"] if g["name"] in wanted])


@case
def group_with_two_versions_prefers_the_newer(api: Api) -> None:
    api.get("/apis/autoscaling")


@case
def unknown_groups_and_removed_versions_are_404(api: Api) -> None:
    for path in (f"/apis/{api.group}", "/apis/apps/v1beta1", "/apis/extensions/v1beta1", "/api/v2"):
        api.note(path, api.get(path, record=False).code)


@case
def trailing_slash_and_timeout_are_accepted(api: Api) -> None:
    for path in ("/api/", "/apis/", "/apis/apps/", "/apis/apps/v1/", "/api/v1?timeout=32s"):
        api.get(path, keep=pick("kind"))


def core(name: str, *wanted: str) -> None:
    def keep(body: Json) -> Json:
        listed = resources(body)
        return listed | {
            "resources": {key: entry for key, entry in listed["resources"].items() if key.partition("/")[0] in wanted}
        }

    register(__name__, f"core_resources_for_{name}", lambda api: api.get("/api/v1", keep=keep))


core("configuration", "configmaps", "secrets", "serviceaccounts", "namespaces", "events")
core("workloads", "pods", "podtemplates", "replicationcontrollers", "nodes", "bindings")
core("networks", "services", "endpoints")
core("storage_and_limits", "persistentvolumes", "persistentvolumeclaims", "limitranges", "resourcequotas")


def resource_list(group: str, version: str) -> None:
    register(
        __name__, f"resources_of_{group.split('.')[0]}", lambda api: api.get(f"/apis/{group}/{version}", keep=resources)
    )


for group in GROUPS:
    resource_list(group, "v2" if group == "autoscaling" else "v1")


@case
def aggregated_core_group(api: Api) -> None:
    api.get("/api", accept=AGGREGATED, keep=aggregated("", "configmaps", "namespaces", "pods"))


@case
def aggregated_apps_group(api: Api) -> None:
    api.get("/apis", accept=AGGREGATED, keep=aggregated("apps", "deployments", "daemonsets"))


@case
def aggregated_answer_is_told_apart_by_its_content_type(api: Api) -> None:
    unknown = AGGREGATED.replace("v=v2", "v=v9")
    for accept in (f"{AGGREGATED},application/json", f"{unknown},application/json"):
        reply = api.get("/apis", accept=accept, keep=pick("kind"))
        api.note("type", sorted(reply.headers["Content-Type"].split(";")))


@case
def aggregated_etag_saves_a_download(api: Api) -> None:
    tag = api.get("/api", accept=AGGREGATED, keep=nothing).headers["ETag"]
    for label, sent in (("current", tag), ("stale", '"stale"')):
        reply = api.get("/api", accept=AGGREGATED, headers={"If-None-Match": sent}, record=False)
        api.note(label, {"code": reply.code, "empty": not reply.raw, "same tag": reply.headers["ETag"] == tag})
