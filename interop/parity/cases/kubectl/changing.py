"""Creating, changing, awaiting and deleting objects."""

import base64
import json

from interop.parity.api import Api
from interop.parity.cases.kubectl.commands import CONTAINERS, run, shortly, three_pods
from interop.parity.kit.objects import HOLD, Objects, container, workload_spec
from interop.parity.kit.views import pick, version
from interop.parity.registry import case


@case
def create_configmap(api: Api) -> None:
    for _ in range(2):
        run(api, "create configmap a --from-literal key=1")
    Objects(api, "ConfigMap").get("a")


@case
def create_secret(api: Api) -> None:
    run(api, "create secret generic a --from-literal password=swordfish")
    run(api, "get secret a")
    Objects(api, "Secret").get("a")


@case
def create_deployment(api: Api) -> None:
    run(api, "create deployment web --image example.com/web:1 --replicas 2 --port 80")
    Objects(api, "Deployment").get(
        "web", pick("spec.replicas", "spec.selector", f"{CONTAINERS}.0.image", f"{CONTAINERS}.0.ports")
    )


@case
def create_job(api: Api) -> None:
    run(api, "create job once --image example.com/once:1 -- echo done")
    api.get(
        f"/apis/batch/v1/namespaces/{api.ns}/jobs/once",
        keep=pick("spec.selector", "spec.template.metadata.labels", f"{CONTAINERS}.0.command"),
    )


@case
def create_token(api: Api) -> None:
    run(api, "create serviceaccount robot")
    token = run(api, "create token robot --duration 20m", record=False).stdout.strip()
    claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    api.note("claims", [claims["sub"], claims["exp"] - claims["iat"]])
    run(api, f"auth whoami --token {token} -o jsonpath={{.status.userInfo.username}}")


@case
def label_adds_overwrites_and_removes(api: Api) -> None:
    pods = three_pods(api)
    run(api, "label pod a tier=cache --overwrite")
    run(api, "label pod b tier-")
    run(api, "label pods -l tier checked=yes")
    pods.list(pick("items.*.metadata.labels"))


@case
def annotate_with_a_stale_version_fails(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    first = version(maps.given("a"))
    run(api, f"annotate configmap a note='two words' --resource-version {first}")
    run(api, f"annotate configmap a other=1 --resource-version {first}")
    maps.get("a", pick("metadata.annotations"))


@case
def patch_in_each_style(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    deployments.given("a")
    side = {"spec": {"template": {"spec": {"containers": [container("side")]}}}}
    for style, patch in (
        ("strategic", side),
        ("strategic", side),
        ("merge", {"spec": {"paused": True}}),
        ("json", [{"op": "replace", "path": "/spec/replicas", "value": 4}]),
    ):
        api.kubectl("patch", "deploy/a", "--type", style, "-p", json.dumps(patch))
    deployments.get("a", pick("spec.replicas", "spec.paused", f"{CONTAINERS}.*.name"))


@case
def set_image_changes_one_container(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    deployments.given("a", spec=workload_spec(container("main"), container("side")))
    run(api, "set image deploy/a side=example.com/side:2")
    deployments.get("a", pick(f"{CONTAINERS}.*.image"))


@case
def scale_with_and_without_a_precondition(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    deployments.given("a")
    run(api, "scale deploy/a --replicas 3")
    run(api, "scale deploy/a --replicas 9 --current-replicas 1")
    run(api, "scale deploy/a --replicas 0 --current-replicas 3")
    deployments.get("a", pick("spec.replicas", "metadata.generation"))


@case
def rollout_restart_marks_the_template(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    deployments.given("a")
    run(api, "rollout restart deploy/a")
    deployments.get(
        "a", lambda body: [body["metadata"]["generation"], list(body["spec"]["template"]["metadata"]["annotations"])]
    )


@case
def rollout_history_and_undo_read_replica_sets(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    specs = [workload_spec(container("main", image=f"example.com/main:{n}")) for n in (1, 2)]
    owner = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "name": "a",
        "controller": True,
        "uid": deployments.given("a", spec=specs[1])["metadata"]["uid"],
    }
    for number, spec in enumerate(specs, 1):
        api.setup(
            f"/apis/apps/v1/namespaces/{api.ns}/replicasets",
            {
                "spec": spec,
                "metadata": {
                    "name": f"a-{number}",
                    "labels": {"app": "demo"},
                    "ownerReferences": [owner],
                    "annotations": {
                        "deployment.kubernetes.io/revision": str(number),
                        "kubernetes.io/change-cause": f"release {number}",
                    },
                },
            },
        )
    run(api, "rollout history deploy/a")
    run(api, "rollout undo deploy/a")
    deployments.get("a", pick(f"{CONTAINERS}.*.image"))


@case
def wait_sees_a_condition_arrive(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    deployments.given("a")
    run(api, "wait deploy/a --for condition=Available --timeout 1s")
    available = {"status": {"conditions": [{"type": "Available", "status": "True"}]}}
    with shortly(lambda: deployments.edit("a/status", available)):
        run(api, "wait deploy/a --for condition=Available --timeout 30s")


@case
def delete_waits_for_finalizers(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a", {"finalizers": [HOLD]})
    run(api, "delete configmap a --timeout 1s")
    with shortly(lambda: maps.edit("a", {"metadata": {"finalizers": None}})):
        run(api, "delete configmap a --ignore-not-found", record=False)
        run(api, "get configmap a")


@case
def delete_by_label_by_file_and_by_name(api: Api) -> None:
    pods = three_pods(api)
    run(api, "delete pods -l tier=web")
    run(api, "delete", pods.new("b"))
    run(api, "delete pod b")
