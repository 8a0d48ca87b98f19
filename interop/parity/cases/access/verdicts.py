"""Ways to ask who a token is and what a caller may do."""

import base64
import json

from interop.client import Json, Object, Reply
from interop.parity.api import Api
from interop.parity.kit.callers import AUTHENTICATION, Caller, user_info

AUTHORIZATION = "/apis/authorization.k8s.io/v1"


def payload(token: str) -> Json:
    return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))


def issued(body: Object) -> Json:
    """A TokenRequest without its token. The issuer is a setting, so it is left out too."""
    claims = payload(body["status"]["token"])
    kept = {
        "kind": body["kind"],
        "spec": body["spec"],
        "status": sorted(body["status"]),
        "claims": sorted(claims),
        "lifetime": claims["exp"] - claims["iat"],
    } | {key: claims[key] for key in ("sub", "aud", "kubernetes.io")}
    return json.loads(json.dumps(kept).replace(claims["iss"], "<issuer>"))


def review_token(api: Api, token: str | None, record: bool = True, **spec: Json) -> Reply:
    """The answer repeats the token in its spec, so only the status is kept."""
    assert token, "set-up: the caller has no token"

    def keep(body: Json) -> Object:
        status = body["status"]
        audiences = [
            "<issuer>" if audience == payload(token)["iss"] else audience for audience in status.get("audiences", [])
        ]
        return {
            "authenticated": status.get("authenticated", False),
            "user": user_info(status.get("user", {})),
            "audiences": audiences,
            "has an error": "error" in status,
            "~error": status.get("error"),
        }

    return api.post(f"{AUTHENTICATION}/tokenreviews", {"spec": {"token": token} | spec}, keep=keep, record=record)


def wait_until_refused(caller: Caller) -> None:
    """The reference server remembers a good token for ten seconds."""
    caller.api.until(lambda: caller.get("/api", record=False).code == 401, 40)


def verdict(body: Object) -> Object:
    return {"kind": body["kind"], "allowed": body["status"]["allowed"], "denied": body["status"].get("denied", False)}


def attributes(verb: str, resource: str, **fields: Json) -> Object:
    resource, _, subresource = resource.partition("/")
    resource, _, group = resource.partition(".")
    return {
        "resourceAttributes": {"verb": verb, "resource": resource, "group": group, "subresource": subresource} | fields
    }


def can(caller: Caller, *questions: str) -> None:
    """Records the answers to questions such as "get deployments.apps/scale" in the case's namespace."""
    api, answers = caller.api, {}
    for question in questions:
        spec = attributes(*question.split(), namespace=api.ns)
        reply = caller.post(f"{AUTHORIZATION}/selfsubjectaccessreviews", {"spec": spec}, record=False)
        answers[question] = reply["status"]["allowed"]
    api.note("can", answers)


def permissions(rules: list[Object] | None) -> list[str]:
    """Rules as sorted single permissions, however they were grouped."""
    return sorted(
        {
            " ".join([verb, f"{resource}.{group}".rstrip("."), name]).strip()
            for rule in rules or []
            for verb in rule["verbs"]
            for group in rule.get("apiGroups", [])
            for resource in rule.get("resources", [])
            for name in rule.get("resourceNames") or [""]
        }
    )
