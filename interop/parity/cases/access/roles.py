"""Built-in and aggregated roles."""

from collections.abc import Callable

from interop.client import Object
from interop.parity.api import Api
from interop.parity.cases.access.verdicts import can, permissions
from interop.parity.kit.callers import RBAC, RBAC_GROUP, may, named, user
from interop.parity.registry import case, case_named


def aggregate(api: Api, name: str, *selectors: Object) -> Callable[[int], None]:
    """Creates an aggregated ClusterRole, and returns a way to record its rules once they number `count`."""
    path = f"{RBAC}/clusterroles/{name}"
    api.setup(f"{RBAC}/clusterroles", named(name, aggregationRule={"clusterRoleSelectors": list(selectors)}))

    def settles_at(count: int) -> None:
        api.until(lambda: len(permissions(api.get(path, record=False).json.get("rules"))) == count, 40)
        api.get(path, keep=lambda body: permissions(body.get("rules")))

    return settles_at


def built_in_role(role: str, name: str) -> None:
    @case_named(name)
    def _(api: Api) -> None:
        ada = user(api)
        ada.grant_built_in(role)
        can(
            ada,
            "list pods",
            "watch deployments.apps",
            "get jobs.batch/status",
            "list ingresses.networking.k8s.io",
            "get resourcequotas",
            "get secrets",
            "create configmaps",
            "delete pods",
            "patch deployments.apps/scale",
            "create serviceaccounts/token",
            "impersonate serviceaccounts",
            "update leases.coordination.k8s.io",
            f"list roles.{RBAC_GROUP}",
            f"create rolebindings.{RBAC_GROUP}",
            "create localsubjectaccessreviews.authorization.k8s.io",
            "update pods/status",
            "update resourcequotas",
            "delete namespaces",
            f"get widgets.{api.group}",
        )


built_in_role("view", "view_reads_but_not_secrets_or_roles")
built_in_role("edit", "edit_writes_but_not_roles_or_quotas")
built_in_role("admin", "admin_manages_roles_but_not_quotas")


@case
def aggregated_role_follows_the_roles_that_match(api: Api) -> None:
    labels = {f"{api.group}/part": "true"}
    settles_at = aggregate(api, api.id, {"matchLabels": labels})
    for resource in ("widgets", "gadgets"):
        api.setup(
            f"{RBAC}/clusterroles",
            {
                "metadata": {"name": f"{api.id}-{resource}", "labels": labels},
                "rules": [may("get list", resource, api.group)],
            },
        )
    settles_at(4)
    api.delete(f"{RBAC}/clusterroles/{api.id}-widgets", record=False)
    settles_at(2)


@case
def rules_aggregated_to_view_reach_admin(api: Api) -> None:
    ada = user(api)
    ada.grant_built_in("admin")
    api.setup(
        f"{RBAC}/clusterroles",
        {
            "metadata": {"name": api.id, "labels": {f"{RBAC_GROUP}/aggregate-to-view": "true"}},
            "rules": [may("list", "widgets", api.group)],
        },
    )
    ada.wait_until(True, f"/apis/{api.group}/v1/namespaces/{api.ns}/widgets")
    can(ada, f"list widgets.{api.group}", f"create widgets.{api.group}")
