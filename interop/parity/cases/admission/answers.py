"""What a webhook answers, in what order webhooks run, and what happens when one fails."""

from collections.abc import Callable

from interop.client import Object
from interop.parity.api import Api
from interop.parity.cases.admission.plugins import tolerations
from interop.parity.cases.admission.subjects import (
    NAME,
    config_maps,
    create_past_failing_webhook,
    labelled,
    note_requests,
)
from interop.parity.kit.custom import Custom
from interop.parity.kit.custom_views import says
from interop.parity.kit.objects import Objects, container
from interop.parity.kit.views import pick
from interop.parity.kit.webhook import Mock, add, allow, deny, matching, patched
from interop.parity.observation import Keep
from interop.parity.registry import case, case_named


@case
def patch_is_applied_and_stored_and_has_no_manager(api: Api) -> None:
    maps = config_maps(api)
    operations = [
        add("/data/added", "1"),
        {"op": "remove", "path": "/data/dropped"},
        add("/metadata/labels", {"seen": "yes"}),
    ]
    with Mock(api) as mock:
        mock.mutating(mock.hook("change", lambda _: patched(*operations)))
        maps.create(maps.new("a", data={"kept": "1", "dropped": "1"}))
        maps.get("a", pick("data", "metadata.labels", "metadata.managedFields.*.fieldsV1"))


@case
def webhook_sees_defaults_and_its_patch_is_defaulted(api: Api) -> None:
    pods = Objects(
        api, "Pod", pick("spec.containers.*.name", "spec.containers.*.imagePullPolicy", "spec.containers.1.ports")
    )
    sidecar = container("sidecar", ports=[{"containerPort": 80}])
    with Mock(api) as mock:
        mock.mutating(mock.hook("inject", lambda _: patched(add("/spec/containers/-", sidecar)), matching("pods")))
        pods.create(pods.new("a"))
        note_requests(mock, "object.spec.restartPolicy", "object.spec.containers.*.imagePullPolicy")


@case
def validation_runs_after_mutating_and_before_validating_webhooks(api: Api) -> None:
    def change(request: Object) -> Object:
        return patched(add("/data", {"bad key" if request["name"] == "spoiled" else "good": "1"}))

    maps = config_maps(api)
    with Mock(api) as mock:
        mock.mutating(mock.hook("change", change))
        mock.validating(mock.hook("check"))
        maps.create(maps.new("spoiled", data={"good": "1"}))
        maps.create(maps.new("mended", data={"bad key": "1"}))
        mock.note_calls()


@case
def patch_to_a_custom_resource_is_pruned_and_defaulted(api: Api) -> None:
    inner = {"type": "object", "properties": {"size": {"type": "integer", "default": 3}}}
    kind = Custom(api, {"type": "object", "properties": {"inner": inner}})
    with Mock(api) as mock:
        mock.mutating(
            mock.hook(
                "change",
                lambda _: patched(add("/spec/inner", {}), add("/spec/stray", 1)),
                matching("widgets", group=api.group),
            )
        )
        kind.create("a", {"unknown": 1})
        note_requests(mock, "kind", "object.spec")


@case
def patch_that_does_not_apply_fails_even_if_failures_are_ignored(api: Api) -> None:
    maps = config_maps(api)
    with Mock(api) as mock:
        mock.mutating(mock.hook("change", lambda _: patched(add("/data/k", "v")), failurePolicy="Ignore"))
        maps.create(maps.new("with-data", data={"other": "1"}))
        maps.create(maps.new("without-data"))


@case
def denial_keeps_the_webhooks_status_but_is_at_least_400(api: Api) -> None:
    invalid = {"causes": [{"field": "data.k", "reason": "FieldValueRequired", "message": "needed"}]}
    answers = {
        "bare": deny(),
        "low": deny(code=200, message="no"),
        "forbidden": deny(code=403, reason="Forbidden", message="not today"),
        "invalid": deny(code=422, reason="Invalid", message="no", details=invalid),
    }
    maps = config_maps(api)
    with Mock(api) as mock:
        mock.validating(mock.hook("judge", lambda request: answers[request["name"]], failurePolicy="Ignore"))
        replies = {name: maps.create(maps.new(name)) for name in answers}
        says(api, replies["forbidden"], "judge.example.com", "not today")
        maps.get("forbidden")


@case
def warnings_reach_the_client_once_each_whether_allowed_or_denied(api: Api) -> None:
    maps = config_maps(api, NAME)
    with Mock(api) as mock:
        mock.mutating(mock.hook("change", lambda _: allow(warnings=["first", 'a "quoted" one'])))
        mock.validating(
            mock.hook("check", lambda request: {"allowed": request["name"] == "good", "warnings": ["first", "last"]})
        )
        for name in ("good", "bad"):
            api.note("warnings", sorted(maps.create(maps.new(name)).headers.get_all("Warning", [])))


def sign(name: str) -> Keep:
    """Appends the name to data.trail."""
    return lambda request: patched(add("/data/trail", f"{request['object']['data']['trail']} {name}"))


@case
def mutating_webhooks_run_by_configuration_name_then_position(api: Api) -> None:
    maps = config_maps(api)
    with Mock(api) as mock:
        mock.validating(mock.hook("check"))
        mock.mutating(mock.hook("late", sign("late")), name="b")
        mock.mutating(mock.hook("z", sign("z")), mock.hook("y", sign("y")), name="a")
        maps.create(maps.new("a", data={"trail": "client"}))
        mock.note_calls()
        note_requests(mock, "object.data.trail")


@case
def webhook_is_reinvoked_once_if_a_later_one_changed_the_object(api: Api) -> None:
    def last(request: Object) -> Object:
        return sign("last")(request) if request["name"] == "changed" else allow()

    maps = config_maps(api)
    with Mock(api) as mock:
        mock.mutating(mock.hook("again", sign("again"), reinvocationPolicy="IfNeeded"), mock.hook("last", last))
        for name in ("changed", "left-alone"):
            maps.create(maps.new(name, data={"trail": "client"}))
        mock.note_calls()


@case
def default_plugins_run_before_webhooks_and_again_after_a_change(api: Api) -> None:
    pods = Objects(api, "Pod", tolerations)
    with Mock(api) as mock:
        mock.mutating(
            mock.hook(
                "replace",
                lambda _: patched(add("/spec/tolerations", [{"key": "gpu", "operator": "Exists"}])),
                matching("pods"),
            )
        )
        pods.create(pods.new("a"))
        api.note("the webhook saw", [tolerations(request["object"]) for request in mock.requests()])


def failing_webhook(name: str, hook: Callable[..., Object]) -> None:
    """`hook(mock, name, **fields)` makes the webhook, which is installed once under each failure policy."""

    @case_named(name)
    def _(api: Api) -> None:
        maps = config_maps(api, NAME)
        with Mock(api) as mock:
            mock.validating(
                *(
                    hook(mock, mode.lower(), failurePolicy=mode, objectSelector={"matchLabels": {"mode": mode}})
                    for mode in ("Fail", "Ignore")
                )
            )
            says(api, create_past_failing_webhook(maps, maps.new("fail", labelled(mode="Fail"))), "fail.example.com")
            maps.create(maps.new("ignore", labelled(mode="Ignore")))


failing_webhook(
    "unreachable_webhook_follows_the_failure_policy",
    lambda mock, name, **fields: mock.hook(name, clientConfig=mock.unreachable(), **fields),
)
failing_webhook(
    "slow_webhook_times_out_and_follows_the_failure_policy",
    lambda mock, name, **fields: mock.hook(name, mock.stall, timeoutSeconds=1, **fields),
)
failing_webhook(
    "answer_with_the_wrong_uid_is_a_failure",
    lambda mock, name, **fields: mock.hook(name, lambda _: allow(uid="another"), **fields),
)
