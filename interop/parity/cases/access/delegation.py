"""Impersonation, and handing rights on."""

from interop.parity.api import Api
from interop.parity.kit.callers import RBAC_GROUP, Caller, account, binding, may, named, rbac, user
from interop.parity.registry import case


@case
def impersonation_sets_user_groups_uid_and_extras(api: Api) -> None:
    Caller(api, headers={"Impersonate-User": "ada"}).who_am_i()
    Caller(
        api,
        headers={
            "Impersonate-User": "ada",
            "Impersonate-Group": "team",
            "Impersonate-Uid": "42",
            "Impersonate-Extra-Example.com%2fScope": "Read",
        },
    ).who_am_i()
    Caller(api, headers={"Impersonate-User": f"system:serviceaccount:{api.ns}:absent"}).who_am_i()


@case
def impersonation_is_authorized_for_each_part(api: Api) -> None:
    robot = account(api)
    robot.who_am_i(headers={"Impersonate-User": "ada"})
    robot.grant_everywhere(
        may("impersonate", "users", resourceNames=["ada"]), may("impersonate", "groups", resourceNames=["team"])
    )
    robot.who_am_i(headers={"Impersonate-User": "ada", "Impersonate-Group": "team"})
    robot.who_am_i(headers={"Impersonate-User": "bob"})
    robot.who_am_i(headers={"Impersonate-User": "ada", "Impersonate-Group": "others"})
    robot.who_am_i(headers={"Impersonate-User": "ada", "Impersonate-Uid": "42"})


@case
def role_may_hold_only_its_authors_rights_without_escalate(api: Api) -> None:
    robot, roles = account(api), rbac(api, "roles")
    robot.grant(may("create patch", "roles", RBAC_GROUP), may("get list", "pods"))
    robot.post(roles, named("fewer", rules=[may("get", "pods")]))
    robot.post(roles, named("more", rules=[may("get delete", "pods")]))
    robot.patch(f"{roles}/fewer", {"rules": [may("*", "pods")]})
    robot.grant(may("escalate", "roles", RBAC_GROUP))
    robot.post(roles, named("more", rules=[may("get delete", "pods")]))


@case
def binding_needs_the_roles_rights_or_the_bind_verb(api: Api) -> None:
    robot, bindings, ada = account(api), rbac(api, "rolebindings"), user(api).subject
    api.setup(rbac(api, "roles"), named("pods", rules=[may("get", "pods")]))
    api.setup(rbac(api, "roles"), named("secrets", rules=[may("get", "secrets")]))
    robot.grant(may("create", "rolebindings", RBAC_GROUP), may("get", "pods"))
    for role in ("pods", "secrets", "missing"):
        robot.post(bindings, binding(role, "Role", role, ada))
    robot.grant(may("bind", "roles", RBAC_GROUP, resourceNames=["secrets"]))
    robot.post(bindings, binding("secrets", "Role", "secrets", ada))
