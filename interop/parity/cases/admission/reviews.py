"""What a webhook is sent."""

from interop.client import Object
from interop.parity.api import Api
from interop.parity.cases.admission.subjects import config_maps, note_requests, settle
from interop.parity.kit.callers import account, may, named
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import bare, nothing, pick
from interop.parity.kit.webhook import Mock, add, allow, deny, matching, patched
from interop.parity.registry import case


@case
def webhook_receives_an_admission_review(api: Api) -> None:
    robot, maps = account(api), config_maps(api)
    robot.grant(may("create", "configmaps"))
    with Mock(api) as mock:
        mock.validating(mock.hook("check"))
        robot.post(maps.path, maps.new("a", data={"k": "v"}), query={"fieldManager": "robot"})
        api.note("reviews", [bare(review) for _, review in mock.calls])


@case
def generated_name_and_uid_exist_for_validating_but_not_mutating_webhooks(api: Api) -> None:
    maps = config_maps(api, nothing)
    with Mock(api) as mock:
        mock.mutating(mock.hook("change"))
        mock.validating(mock.hook("check"))
        maps.create(maps.new(None, {"generateName": "a-"}))
        api.note(
            "seen",
            [
                [name, "name" in review["request"], sorted(bare(review["request"]["object"]["metadata"]))]
                for name, review in mock.calls
            ],
        )


@case
def put_patch_and_apply_are_reviewed_as_update_or_create(api: Api) -> None:
    maps = config_maps(api)
    maps.settle(maps.given("a", data={"k": "0"}))
    with Mock(api) as mock:
        mock.validating(mock.hook("check", allow, matching("configmaps", "*")))
        maps.put("a", maps.new("a", data={"k": "1"}))
        settle(maps, "a")
        maps.patch("a", {"data": {"k": "2"}})
        maps.apply("one", maps.new("b", data={"k": "3"}))
        note_requests(mock, "operation", "name", "options.kind", "oldObject.data", "object.data")


@case
def delete_is_reviewed_with_the_old_object_and_can_be_denied(api: Api) -> None:
    def protect(request: Object) -> Object:
        return deny() if "data" in request["oldObject"] else allow()

    maps = config_maps(api)
    maps.given("full", data={"k": "v"})
    maps.settle(maps.given("empty"))
    with Mock(api) as mock:
        mock.validating(mock.hook("protect", protect, matching("configmaps", "DELETE")))
        maps.delete("full")
        maps.delete("empty", {"propagationPolicy": "Background"}, nothing)
        maps.delete("missing")
        maps.get("full")
        note_requests(mock, "operation", "name", "object", "oldObject.metadata.name", "options")


@case
def dry_run_reaches_webhooks_and_is_flagged(api: Api) -> None:
    maps = config_maps(api)
    with Mock(api) as mock:
        mock.mutating(mock.hook("change", lambda _: patched(add("/data", {"k": "added"})), sideEffects="NoneOnDryRun"))
        maps.create(maps.new("a"), dryRun="All")
        maps.get("a")
        note_requests(mock, "dryRun", "options")


@case
def subresources_are_matched_by_name(api: Api) -> None:
    deployments = Objects(api, "Deployment", nothing)
    deployments.given("web")
    with Mock(api) as mock:
        mock.validating(
            *(
                mock.hook(name, allow, matching(f"deployments{below}", "UPDATE", group="apps"))
                for name, below in (("main", ""), ("status", "/status"), ("scale", "/scale"))
            )
        )
        for name, patch in (
            ("web", {"spec": {"replicas": 2}}),
            ("web/status", {"status": {"replicas": 2}}),
            ("web/scale", {"spec": {"replicas": 3}}),
        ):
            settle(deployments, "web")
            deployments.patch(name, patch)
        mock.note_calls()
        note_requests(mock, "kind", "resource", "subResource", "oldObject.spec.replicas", "object.spec.replicas")


@case
def equivalent_match_converts_to_the_webhooks_version(api: Api) -> None:
    rule = matching("horizontalpodautoscalers", group="autoscaling", version="v1")
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 5}
    with Mock(api) as mock:
        mock.mutating(
            mock.hook("exact", deny, rule, matchPolicy="Exact"),
            mock.hook("equivalent", lambda _: patched(add("/spec/targetCPUUtilizationPercentage", 33)), rule),
        )
        api.post(
            f"/apis/autoscaling/v2/namespaces/{api.ns}/horizontalpodautoscalers",
            named("a", spec=spec),
            keep=pick("apiVersion", "spec.metrics"),
        )
        note_requests(mock, "kind", "resource", "requestKind", "requestResource", "object.apiVersion", "object.spec")
