"""What roles and bindings allow."""

from interop.parity.api import Api
from interop.parity.cases.access.verdicts import AUTHORIZATION, can, verdict
from interop.parity.kit.callers import account, core, may, named, other_namespace, rbac, subject, user
from interop.parity.kit.custom import Custom
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import names, pick
from interop.parity.registry import case


@case
def each_method_needs_its_own_verb(api: Api) -> None:
    robot, path = account(api), core(api, "configmaps")
    api.setup(path, named("a"))
    robot.grant(may("get patch delete", "configmaps"))
    robot.get(f"{path}/a")
    robot.get(path)
    robot.watch(path)
    robot.post(path, named("b"))
    robot.put(f"{path}/a", named("a"))
    robot.patch(f"{path}/a", {"data": {"k": "v"}})
    robot.delete(path)
    robot.delete(f"{path}/a")


@case
def forbidden_comes_before_not_found_and_invalid(api: Api) -> None:
    robot = account(api)
    robot.grant(may("get create", "configmaps"))
    for resource in ("configmaps", "secrets"):
        robot.get(core(api, f"{resource}/missing"))
        robot.post(core(api, resource), named("Not Valid"))
    robot.get(f"/apis/{api.group}/v1/namespaces/{api.ns}/widgets/a")


@case
def role_binding_stops_at_its_namespace_even_for_a_cluster_role(api: Api) -> None:
    robot = account(api)
    robot.grant(may("get list", "configmaps namespaces nodes"), role="ClusterRole")
    other = other_namespace(api)
    for path in (
        core(api, "configmaps"),
        core(api, "configmaps", other),
        "/api/v1/configmaps",
        "/api/v1/nodes",
        f"/api/v1/namespaces/{api.ns}",
        f"/api/v1/namespaces/{other}",
        "/api/v1/namespaces",
    ):
        robot.get(path)


@case
def cluster_role_binding_reaches_every_namespace(api: Api) -> None:
    robot = account(api)
    robot.grant_everywhere(may("list", "limitranges nodes"))
    for path in (
        core(api, "limitranges", other_namespace(api)),
        "/api/v1/limitranges",
        "/api/v1/nodes",
        "/api/v1/secrets",
    ):
        robot.get(path)


@case
def binding_to_a_namespace_group_covers_its_accounts_only(api: Api) -> None:
    local, foreign = account(api), account(api, namespace=other_namespace(api))
    local.grant(may("list", "configmaps"), to=subject("Group", f"system:serviceaccounts:{api.ns}"))
    local.get(core(api, "configmaps"))
    foreign.get(core(api, "configmaps"))


@case
def resource_names_allow_neither_other_names_nor_create(api: Api) -> None:
    robot, path = account(api), core(api, "configmaps")
    api.setup(path, named("mine"))
    api.setup(path, named("theirs"))
    robot.grant(may("get update create", "configmaps", resourceNames=["mine", "new"]))
    robot.get(f"{path}/mine")
    robot.get(f"{path}/theirs")
    robot.put(f"{path}/mine", named("mine", data={"k": "v"}))
    robot.post(path, named("new"))


@case
def resource_names_allow_list_and_watch_with_a_name_selector(api: Api) -> None:
    robot, path = account(api), core(api, "configmaps")
    api.setup(path, named("mine"))
    api.setup(path, named("theirs"))
    robot.grant(may("list watch", "configmaps", resourceNames=["mine"]))
    robot.get(path)
    for selector in ("metadata.name=mine", "metadata.name=theirs", "metadata.name!=theirs"):
        robot.get(path, query={"fieldSelector": selector}, keep=names)
    robot.watch(path, fieldSelector="metadata.name=mine")
    robot.watch(path)


@case
def subresources_are_granted_apart_from_their_resource(api: Api) -> None:
    robot, deployments = account(api), Objects(api, "Deployment")
    deployments.given("web")
    robot.grant(may("get", "deployments", "apps"), may("patch", "deployments/scale", "apps"))
    path = f"{deployments.path}/web"
    robot.get(path)
    robot.get(f"{path}/status")
    robot.patch(path, {"spec": {"replicas": 2}})
    robot.patch(f"{path}/scale", {"spec": {"replicas": 2}}, keep=pick("spec.replicas"))


@case
def wildcards_cover_verbs_groups_resources_and_one_subresource(api: Api) -> None:
    ada = user(api)
    ada.grant(
        may("*", "secrets"),
        may("get", "*", "apps"),
        may("list", "events", "*"),
        may("update", "*/scale", "*"),
        may("patch", "pods/*"),
    )
    can(
        ada,
        "deletecollection secrets",
        "juggle secrets",
        "get daemonsets.apps",
        "get deployments.apps/status",
        "get jobs.batch",
        "list events",
        "list events.events.k8s.io",
        "update statefulsets.apps/scale",
        "update statefulsets.apps",
        "patch pods/status",
        "patch pods",
    )


@case
def non_resource_urls_match_exactly_or_by_prefix_and_only_cluster_wide(api: Api) -> None:
    ada, bob = user(api), user(api, "bob")
    rule = {"verbs": ["get"], "nonResourceURLs": ["/exact", "/prefix/*", "/healthz/ping"]}
    ada.grant_everywhere(rule)
    bob.grant(rule, role="ClusterRole")
    for path in ("/exact", "/exact/below", "/prefix/a/b", "/prefix"):
        ada.post(
            f"{AUTHORIZATION}/selfsubjectaccessreviews",
            {"spec": {"nonResourceAttributes": {"verb": "get", "path": path}}},
            keep=verdict,
        )
    ada.get("/healthz/ping")
    bob.get("/healthz/ping")


@case
def custom_resources_are_authorized_by_group_and_plural(api: Api) -> None:
    kind, robot = Custom(api, subresources={"status": {}}), account(api)
    robot.grant(may("create patch", "widgets", api.group), may("list", "widgets"))
    robot.post(kind.path(), kind.new("a", {}))
    robot.patch(kind.path("a"), {"spec": {"n": 1}})
    robot.patch(kind.path("a/status"), {"status": {"n": 1}})
    robot.get(kind.path())


@case
def access_follows_changes_to_the_role_and_the_binding(api: Api) -> None:
    robot = account(api)
    name = robot.grant(may("list", "configmaps"))
    api.patch(rbac(api, f"roles/{name}"), {"rules": [may("list", "secrets")]}, record=False)
    robot.wait_until(True, core(api, "secrets"))
    robot.get(core(api, "configmaps"))
    robot.get(core(api, "secrets"))
    api.delete(rbac(api, f"rolebindings/{name}"), record=False)
    robot.wait_until(False, core(api, "secrets"))
    robot.get(core(api, "secrets"))


@case
def apply_needs_create_as_well_when_the_object_is_new(api: Api) -> None:
    robot, maps, query = account(api), Objects(api, "ConfigMap"), {"fieldManager": "robot"}
    maps.given("old")
    robot.grant(may("patch", "configmaps"))
    robot.patch(f"{maps.path}/old", maps.new("old", data={"k": "v"}), "apply", query=query)
    robot.patch(f"{maps.path}/new", maps.new("new"), "apply", query=query)
    robot.grant(may("create", "configmaps"))
    robot.patch(f"{maps.path}/new", maps.new("new"), "apply", query=query)
