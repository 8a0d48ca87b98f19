"""Access reviews and rules reviews."""

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.cases.access.verdicts import AUTHORIZATION, attributes, permissions, verdict
from interop.parity.kit.callers import account, may, subject, user
from interop.parity.registry import case


@case
def subject_access_review_asks_about_a_user_or_their_groups(api: Api) -> None:
    team = f"team-{api.id}"
    user(api, group=team).grant(may("get", "configmaps"), to=subject("Group", team))
    for who, verb in (
        ({"user": "ada", "groups": [team]}, "get"),
        ({"groups": [team]}, "get"),
        ({"user": "ada"}, "get"),
        ({"groups": [team]}, "delete"),
        ({"user": "ada", "groups": ["system:masters"]}, "delete"),
    ):
        api.post(
            f"{AUTHORIZATION}/subjectaccessreviews",
            {"spec": who | attributes(verb, "configmaps", namespace=api.ns)},
            keep=verdict,
        )


@case
def subject_access_review_needs_a_subject_and_one_question(api: Api) -> None:
    url = {"nonResourceAttributes": {"verb": "get", "path": "/healthz"}}
    for spec in (
        {"groups": ["system:authenticated"]} | url,
        url,
        {"user": "ada"},
        {"user": "ada"} | url | attributes("get", "pods"),
    ):
        api.post(f"{AUTHORIZATION}/subjectaccessreviews", {"spec": spec}, keep=verdict)


@case
def local_subject_access_review_is_confined_to_its_namespace(api: Api) -> None:
    ada = user(api)
    ada.grant(may("list", "pods"))
    for question in (
        attributes("list", "pods", namespace=api.ns),
        attributes("list", "secrets", namespace=api.ns),
        attributes("list", "pods", namespace="default"),
        {"nonResourceAttributes": {"verb": "get", "path": "/api"}},
    ):
        api.post(
            f"{AUTHORIZATION}/namespaces/{api.ns}/localsubjectaccessreviews",
            {"spec": {"user": ada.subject["name"]} | question},
            keep=verdict,
        )


@case
def anyone_may_review_their_own_access_but_not_that_of_others(api: Api) -> None:
    robot = account(api)
    robot.grant(may("list", "pods"))
    for question in (attributes("list", "pods", namespace=api.ns), attributes("list", "pods")):
        robot.post(f"{AUTHORIZATION}/selfsubjectaccessreviews", {"spec": question}, keep=verdict)
    robot.post(f"{AUTHORIZATION}/subjectaccessreviews", {"spec": {"user": "ada"} | attributes("list", "pods")})


@case
def self_subject_rules_review_lists_the_rules_in_a_namespace(api: Api) -> None:
    def keep(body: Json) -> Object:
        rules = permissions(body["status"]["resourceRules"])
        return {
            "incomplete": body["status"]["incomplete"],
            "rules": [rule for rule in rules if "podtemplates" not in rule],
            "reads /version": any("/version" in rule["nonResourceURLs"] for rule in body["status"]["nonResourceRules"]),
        }

    ada = user(api)
    ada.grant(may("get list", "pods"), may("patch", "deployments", "apps", resourceNames=["web"]))
    ada.grant_everywhere(may("get", "nodes"))
    for spec in ({"namespace": api.ns}, {"namespace": "default"}, {}):
        ada.post(f"{AUTHORIZATION}/selfsubjectrulesreviews", {"spec": spec}, keep=keep)
