"""Updates, generations and subresources."""

from interop.parity.api import Api
from interop.parity.cases.crud.creating import OTHER_UID
from interop.parity.kit.objects import Objects, container, workload_spec
from interop.parity.kit.views import changed, pick, version
from interop.parity.registry import case


@case
def stale_update(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    created = maps.given("a", data={"key": "1"})
    maps.put("a", created | {"data": {"key": "2"}})
    maps.put("a", created | {"data": {"key": "3"}})


@case
def update_without_a_version_is_unconditional(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a", {"labels": {"gone": "soon"}}, data={"key": "1"})
    maps.put("a", maps.new("a", data={"other": "2"}))


@case
def lease_update_needs_a_version(api: Api) -> None:
    leases = Objects(api, "Lease")
    leases.given("a", spec={"holderIdentity": "one"})
    leases.put("a", leases.new("a", spec={"holderIdentity": "two"}))


@case
def update_of_a_missing_object_creates_only_some_kinds(api: Api) -> None:
    for kind in ("ConfigMap", "Lease"):
        objects = Objects(api, kind)
        objects.put("a", objects.new("a"))


@case
def no_op_update_keeps_the_version(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    created = maps.given("a", data={"key": "1"})
    for body in (created, maps.new("a", {"labels": {}}, data={"key": "1"})):
        api.note("version moved", version(maps.put("a", body).json) != version(created))


@case
def update_cannot_change_fields_that_the_server_owns(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    created = maps.given("a")
    maps.put("a", changed(created, "metadata.creationTimestamp", "2001-01-01T00:00:00Z"))
    maps.put("a", changed(created, "metadata.generation", 7))
    maps.put("a", changed(created, "metadata.deletionTimestamp", "2001-01-01T00:00:00Z"))
    maps.put("a", changed(created, "metadata.uid", OTHER_UID))


@case
def name_and_namespace_must_match_the_path(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a")
    maps.put("a", maps.new("b"))
    maps.put("a", maps.new(None))
    maps.put("a", maps.new("a", {"namespace": "default"}))
    maps.create(maps.new("c", {"namespace": "default"}))


@case
def generation_follows_the_spec(api: Api) -> None:
    deployments = Objects(api, "Deployment", pick("metadata.generation"))
    body = deployments.create(deployments.new("a", {"generation": 9})).json
    body = deployments.put("a", changed(body, "spec.replicas", 3)).json
    body = deployments.put("a", changed(body, "metadata.labels", {"tier": "web"})).json
    deployments.put("a/status", changed(body, "status.replicas", 1))


@case
def deployment_generation_follows_annotations_too(api: Api) -> None:
    deployments = Objects(api, "Deployment", pick("metadata.generation"))
    deployments.put("a", changed(deployments.given("a"), "metadata.annotations", {"note": "x"}))


@case
def pod_generation_follows_the_spec(api: Api) -> None:
    pods = Objects(api, "Pod", pick("metadata.generation"))
    body = pods.create(pods.new("a")).json
    body = pods.put("a", changed(body, "metadata.annotations", {"note": "x"})).json
    pods.put("a", changed(body, "spec.containers.0.image", "example.com/main:2"))


@case
def status_is_ignored_on_the_main_resource(api: Api) -> None:
    deployments = Objects(api, "Deployment", pick("status"))
    body = deployments.create(deployments.new("a", status={"replicas": 4})).json
    deployments.put("a", body | {"status": {"replicas": 5}})


@case
def status_subresource_ignores_the_spec(api: Api) -> None:
    deployments = Objects(
        api, "Deployment", pick("kind", "status", "spec.replicas", "metadata.labels", "metadata.annotations")
    )
    body = changed(deployments.given("a"), "spec.replicas", 9) | {"status": {"replicas": 2}}
    body["metadata"] |= {"labels": {"k": "v"}, "annotations": {"k": "v"}}
    deployments.put("a/status", body)
    deployments.get("a/status")
    deployments.put("a/status", body)
    deployments.delete("a/status")


@case
def scale_subresource(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    deployments.given("a", spec=workload_spec(container("main"), replicas=2))
    scale = deployments.get("a/scale").json
    deployments.put("a/scale", changed(scale, "spec.replicas", 0))
    deployments.get("a", pick("spec.replicas", "metadata.generation"))


@case
def scale_refuses_stale_and_negative_values(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    deployments.given("a")
    scale = deployments.read("a/scale")
    deployments.put("a/scale", changed(scale, "spec.replicas", -1))
    deployments.edit("a", {"spec": {"paused": True}})
    deployments.put("a/scale", changed(scale, "spec.replicas", 2))
    deployments.get("b/scale")


@case
def immutable_config_map(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    body = maps.given("a", data={"key": "1"}, immutable=True)
    maps.put("a", body | {"data": {"key": "2"}})
    maps.put("a", body | {"immutable": False})
    maps.put("a", changed(body, "metadata.labels", {"still": "editable"}))
    maps.delete("a")
