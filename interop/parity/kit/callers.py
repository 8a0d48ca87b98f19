"""Callers other than the admin, and the roles that they are given."""

import secrets
from typing import Unpack

from interop.client import Json, Object, Reply
from interop.parity.api import Api
from interop.parity.kit.views import nothing
from interop.parity.verbs import Options, Verbs

RBAC = "/apis/rbac.authorization.k8s.io/v1"
AUTHENTICATION = "/apis/authentication.k8s.io/v1"
RBAC_GROUP = "rbac.authorization.k8s.io"


def core(api: Api, rest: str, namespace: str | None = None) -> str:
    return f"/api/v1/namespaces/{namespace or api.ns}/{rest}"


def rbac(api: Api, rest: str, namespace: str | None = None) -> str:
    return f"{RBAC}/namespaces/{namespace or api.ns}/{rest}"


def named(name: str, **fields: Json) -> Object:
    return {"metadata": {"name": name}} | fields


def other_namespace(api: Api, suffix: str = "other", **metadata: Json) -> str:
    name = f"{api.id}-{suffix}"
    api.setup("/api/v1/namespaces", {"metadata": {"name": name} | metadata})
    return name


def may(verbs: str, resources: str, group: str = "", **fields: Json) -> Object:
    """A rule. `verbs` and `resources` are separated by spaces."""
    return {"verbs": verbs.split(), "apiGroups": [group], "resources": resources.split()} | fields


def subject(kind: str, name: str) -> Object:
    return {"kind": kind, "name": name, "apiGroup": RBAC_GROUP}


def binding(name: str, role_kind: str, role: str, *subjects: Object) -> Object:
    return named(name, roleRef=subject(role_kind, role), subjects=list(subjects))


class Caller(Verbs):
    """Makes requests with other credentials. Of a success, only the code is recorded unless `keep` is given."""

    def __init__(
        self, api: Api, who: Object | None = None, *, token: str | None = None, headers: Object | None = None
    ) -> None:
        self.api, self.subject, self.token, self.headers = api, who or {}, token, headers or {}

    def request(self, method: str, path: str, body: Json = None, **options: Unpack[Options]) -> Reply:
        options.setdefault("keep", nothing)
        options["token"], options["headers"] = self.token, {**self.headers, **options.get("headers", {})}
        return self.api.request(method, path, body, **options)

    def watch(self, path: str, **query: Json) -> None:
        """Records whether a watch opens."""
        with self.api.open_watch(path, 15, query=query, token=self.token, headers=self.headers) as response:
            self.api.note(f"WATCH {path}", {"code": response.status})

    def who_am_i(self, **options: Unpack[Options]) -> None:
        options["keep"] = lambda body: user_info(body["status"]["userInfo"])
        self.post(f"{AUTHENTICATION}/selfsubjectreviews", {}, **options)

    def wait_until(self, allowed: bool, path: str) -> None:
        """Waits until a read is, or is no longer, authorized."""
        self.api.until(lambda: (self.get(path, record=False).code != 403) == allowed, 40)

    def grant(
        self,
        *rules: Object,
        role: str = "Role",
        bound: str = "RoleBinding",
        to: Object | None = None,
        namespace: str | None = None,
    ) -> str:
        """Binds a new role and returns its name. One more rule in it shows when it is in force."""
        api, name = self.api, f"{self.api.id}-{secrets.token_hex(3)}"

        def collection(kind: str) -> str:
            plural = kind.lower() + "s"
            return f"{RBAC}/{plural}" if kind.startswith("Cluster") else rbac(api, plural, namespace)

        api.setup(collection(role), named(name, rules=[*rules, may("get", "podtemplates", resourceNames=[name])]))
        api.setup(collection(bound), binding(name, role, name, to or self.subject))
        self.wait_until(True, core(api, f"podtemplates/{name}", namespace))
        return name

    def grant_everywhere(self, *rules: Object) -> str:
        return self.grant(*rules, role="ClusterRole", bound="ClusterRoleBinding")

    def grant_built_in(self, role: str) -> None:
        self.api.setup(rbac(self.api, "rolebindings"), binding(role, "ClusterRole", role, self.subject))
        self.wait_until(True, core(self.api, "configmaps"))


def issue(api: Api, name: str, namespace: str | None = None, **spec: Json) -> str:
    reply = api.post(core(api, f"serviceaccounts/{name}/token", namespace), {"spec": spec}, record=False)
    assert reply.code == 201, f"set-up: a token for {name}: {reply.code}"
    return str(reply["status"]["token"])


def account(api: Api, name: str = "robot", namespace: str | None = None, **spec: Json) -> Caller:
    """A new service account, calling with a token that was requested with `spec`."""
    api.setup(core(api, "serviceaccounts", namespace), named(name))
    who = {"kind": "ServiceAccount", "name": name, "namespace": namespace or api.ns}
    return Caller(api, who, token=issue(api, name, namespace, **spec))


def user(api: Api, name: str = "ada", group: str | None = None) -> Caller:
    """The admin, acting as a user whose name is unique to the case."""
    headers = {"Impersonate-User": f"{name}-{api.id}"} | ({"Impersonate-Group": group} if group else {})
    return Caller(api, subject("User", f"{name}-{api.id}"), headers=headers)


def user_info(info: Object) -> Object:
    return info | {"groups": sorted(info.get("groups", []))}
