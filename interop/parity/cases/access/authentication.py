"""Anonymous callers, and service account tokens."""

from interop.parity.api import Api
from interop.parity.cases.access.verdicts import issued, review_token, wait_until_refused
from interop.parity.kit.callers import AUTHENTICATION, Caller, account, core, issue, named
from interop.parity.kit.objects import Objects
from interop.parity.registry import case


@case
def anonymous_may_read_health_and_version(api: Api) -> None:
    for path in ("/healthz", "/livez", "/readyz", "/version"):
        Caller(api, token="").get(path)


@case
def anonymous_is_forbidden_the_rest(api: Api) -> None:
    nobody = Caller(api, token="")
    for path in (
        "/api",
        "/apis",
        "/openapi/v3",
        "/api/v1/namespaces",
        core(api, "configmaps/missing"),
        "/no-such-path",
    ):
        nobody.get(path)
    nobody.post(core(api, "configmaps"), named("a"))
    nobody.who_am_i()


@case
def bad_token_is_unauthorized_even_on_public_paths(api: Api) -> None:
    for path in ("/api/v1/namespaces", "/version", "/healthz"):
        Caller(api, token="not-a-token").get(path)


@case
def any_authenticated_caller_may_read_discovery_only(api: Api) -> None:
    robot = account(api)
    for path in (
        "/api",
        "/api/v1",
        "/apis",
        "/apis/apps/v1",
        "/openapi/v3",
        "/version",
        "/metrics",
        "/api/v1/namespaces",
        core(api, "serviceaccounts/robot"),
    ):
        robot.get(path)


@case
def token_request_issues_a_jwt_for_the_account(api: Api) -> None:
    api.setup(core(api, "serviceaccounts"), named("robot"))
    api.post(core(api, "serviceaccounts/robot/token"), {"spec": {}}, keep=issued)
    api.post(
        core(api, "serviceaccounts/robot/token"),
        {"spec": {"audiences": ["vault"], "expirationSeconds": 900}},
        keep=issued,
    )


@case
def token_request_needs_an_account_and_ten_minutes(api: Api) -> None:
    api.setup(core(api, "serviceaccounts"), named("robot"))
    api.post(core(api, "serviceaccounts/missing/token"), {"spec": {}}, keep=issued)
    api.post(core(api, "serviceaccounts/robot/token"), {"spec": {"expirationSeconds": 599}}, keep=issued)
    api.post(core(api, "serviceaccounts/robot/token"), {"spec": {"expirationSeconds": 600}}, keep=issued)


@case
def self_subject_review_names_the_account_and_its_groups(api: Api) -> None:
    account(api).who_am_i()


@case
def token_for_another_audience_passes_only_its_own_review(api: Api) -> None:
    robot = account(api, audiences=["vault", "mesh"])
    robot.get("/api")
    review_token(api, robot.token)
    review_token(api, robot.token, audiences=["mesh", "billing"])
    review_token(api, robot.token, audiences=["billing"])


@case
def token_dies_with_its_account_and_a_namesake_does_not_revive_it(api: Api) -> None:
    robot = account(api)
    robot.get("/api")
    api.delete(core(api, "serviceaccounts/robot"), record=False)
    wait_until_refused(robot)
    namesake = account(api)
    robot.get("/api")
    namesake.get("/api")


@case
def bound_token_names_its_pod_and_dies_with_it(api: Api) -> None:
    pods = Objects(api, "Pod")
    api.setup(core(api, "serviceaccounts"), named("robot"))
    pods.given("web", spec=pods.new("web")["spec"] | {"serviceAccountName": "robot"})
    robot = Caller(api, token=issue(api, "robot", boundObjectRef={"apiVersion": "v1", "kind": "Pod", "name": "web"}))
    robot.who_am_i()
    pods.remove("web")
    wait_until_refused(robot)
    robot.who_am_i()


@case
def token_is_bound_only_to_an_existing_object_of_a_known_kind(api: Api) -> None:
    api.setup(core(api, "serviceaccounts"), named("robot"))
    api.setup(core(api, "secrets"), named("a"))
    api.setup(core(api, "configmaps"), named("a"))
    for reference in ({}, {"name": "missing"}, {"uid": "00000000-0000-4000-8000-000000000000"}, {"kind": "ConfigMap"}):
        spec = {"boundObjectRef": {"apiVersion": "v1", "kind": "Secret", "name": "a"} | reference}
        api.post(core(api, "serviceaccounts/robot/token"), {"spec": spec}, keep=issued)


@case
def token_review_answers_201_for_good_and_bad_tokens(api: Api) -> None:
    review_token(api, account(api).token)
    review_token(api, "not-a-token")
    api.post(f"{AUTHENTICATION}/tokenreviews", {"spec": {}})
