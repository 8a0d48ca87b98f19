"""apply, diff and replace."""

import json

from interop.parity.api import Api
from interop.parity.cases.kubectl.commands import CONTAINERS, diff, headless_service, managers, run
from interop.parity.kit.objects import LAST_APPLIED, Objects, container, workload_spec
from interop.parity.kit.views import changed, pick, version
from interop.parity.registry import case


@case
def apply_creates_leaves_unchanged_and_configures(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    for data in ({"x": "1", "z": "1"}, {"x": "1", "z": "1"}, {"x": "2"}):
        run(api, "apply", maps.new("a", data=data))
    maps.get("a")


@case
def apply_of_several_kinds_is_unchanged_the_second_time(api: Api) -> None:
    objects = (
        Objects(api, "Deployment").new("web"),
        headless_service("web"),
        Objects(api, "Secret").new("web", data={"key": "aGk="}),
    )
    run(api, "apply", *objects)
    run(api, "apply", *objects)


@case
def apply_removes_only_what_it_applied_before(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    env = [{"name": "KEPT", "value": "1"}, {"name": "DROPPED", "value": "1"}]
    run(api, "apply", deployments.new("a", spec=workload_spec(container("main", env=env))))
    api.patch(
        f"{deployments.path}/a",
        {"spec": {"replicas": 5, "template": {"spec": {"containers": [container("injected")]}}}},
        "strategic-merge",
        record=False,
    )
    run(api, "apply", deployments.new("a", spec=workload_spec(container("main", env=env[:1]))))
    deployments.get("a", pick("spec.replicas", f"{CONTAINERS}.*.name", f"{CONTAINERS}.*.env"))


@case
def apply_refuses_unknown_fields_unless_told_otherwise(api: Api) -> None:
    misspelt = Objects(api, "ConfigMap").new("a", date={"key": "1"})
    api.note("it names the field", '"date"' in run(api, "apply", misspelt).stderr)
    api.note("it warns", '"date"' in run(api, "apply --validate=warn", misspelt).stderr)


@case
def apply_goes_on_after_an_invalid_object(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    done = run(api, "apply", deployments.new("bad", spec=workload_spec(replicas=-1)), deployments.new("good"))
    api.note("it names the field", "spec.replicas" in done.stderr)


@case
def apply_with_a_server_dry_run_shows_defaults_and_stores_nothing(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    run(api, "apply --dry-run=server -o jsonpath={.spec.strategy.type}", deployments.new("a"))
    deployments.list()


@case
def apply_prunes_what_left_the_file(api: Api) -> None:
    maps, meta = Objects(api, "ConfigMap"), {"labels": {"set": api.id}}
    maps.given("never-applied", meta)
    command = f"apply --prune -l set={api.id} --prune-allowlist core/v1/ConfigMap"
    run(api, command, maps.new("a", meta), maps.new("b", meta))
    run(api, command, maps.new("a", meta))
    maps.list(labelSelector="set")


@case
def server_side_apply_conflicts_until_forced(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    run(api, "apply --server-side", maps.new("a", data={"x": "1", "z": "1"}))
    command, other = "apply --server-side --field-manager other", maps.new("a", data={"x": "2"})
    api.note("it names the field", ".data.x" in run(api, command, other).stderr)
    run(api, f"{command} --force-conflicts", other)
    maps.get("a", lambda body: [body["data"], managers(body)])


@case
def server_side_apply_takes_over_from_client_side(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    run(api, "apply", maps.new("a", data={"x": "1", "z": "1"}))
    run(api, "apply --server-side", maps.new("a", data={"x": "2"}))
    maps.get(
        "a",
        lambda body: [body["data"], managers(body), json.loads(body["metadata"]["annotations"][LAST_APPLIED])["data"]],
    )


@case
def diff_shows_only_real_changes(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    applied = deployments.new("a", spec=workload_spec(replicas=2))
    run(api, "apply", applied, record=False)
    before = version(deployments.read("a"))
    diff(api, applied)
    diff(api, changed(applied, "spec.replicas", 3))
    api.note("it wrote", version(deployments.read("a")) != before)


@case
def replace_swaps_the_whole_object(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a", {"labels": {"k": "v"}}, data={"x": "1"})
    run(api, "replace", maps.new("a", data={"z": "2"}))
    maps.get("a")
