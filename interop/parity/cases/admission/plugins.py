"""The default plugins."""

from collections.abc import Callable

from interop.client import Json, Object, Reply
from interop.parity.api import DRY, Api
from interop.parity.cases.admission.subjects import NAME, config_maps
from interop.parity.kit.callers import other_namespace
from interop.parity.kit.objects import Objects, container, pod_spec, workload_spec
from interop.parity.kit.views import at, pick
from interop.parity.registry import case


def once_dry_run(objects: Objects, body: Object, holds: Callable[[Reply], bool]) -> None:
    """Waits until a dry run shows that admission has seen what the case set up."""
    objects.api.until(lambda: holds(objects.api.post(objects.path, body, query=DRY, record=False)), 40)


def limit_range(api: Api, *limits: Object) -> None:
    api.setup(
        f"/api/v1/namespaces/{api.ns}/limitranges", {"metadata": {"name": "limits"}, "spec": {"limits": list(limits)}}
    )


def priority_class(api: Api, value: int, **fields: Json) -> str:
    api.setup("/apis/scheduling.k8s.io/v1/priorityclasses", {"metadata": {"name": api.id}, "value": value} | fields)
    pods = Objects(api, "Pod")
    probe = pods.new("probe")
    probe["spec"]["priorityClassName"] = api.id
    once_dry_run(pods, probe, lambda reply: reply.code == 201)
    return api.id


def secured(api: Api, kind: str = "Pod", **modes: str) -> Objects:
    """The objects of a new namespace with Pod Security labels, such as enforce="baseline"."""
    labels = {f"pod-security.kubernetes.io/{mode}": level for mode, level in modes.items()}
    return Objects(api, kind, NAME, other_namespace(api, "secured", labels=labels))


def terminating_namespace(api: Api) -> str:
    """A namespace that a finalizer keeps in Terminating. The caller removes the finalizer."""
    name = other_namespace(api, "ending", finalizers=["example.com/hold"])
    api.delete(f"/api/v1/namespaces/{name}", record=False)
    maps = config_maps(api, namespace=name)
    once_dry_run(maps, maps.new("probe"), lambda reply: reply.code != 201)
    return name


def tolerations(body: Object) -> list[Object]:
    return sorted(at(body, "spec.tolerations"), key=lambda entry: (entry.get("key", ""), entry.get("effect", "")))


@case
def nothing_is_created_in_a_missing_namespace(api: Api) -> None:
    maps = config_maps(api, namespace=f"{api.id}-missing")
    maps.create(maps.new("a"))
    maps.apply("one", maps.new("a"))
    maps.list()


@case
def nothing_is_created_in_a_terminating_namespace(api: Api) -> None:
    name = terminating_namespace(api)
    maps = config_maps(api, namespace=name)
    maps.create(maps.new("a"))
    maps.apply("one", maps.new("a"))
    Objects(api, "Namespace").edit(name, {"metadata": {"finalizers": None}})


@case
def three_system_namespaces_cannot_be_deleted(api: Api) -> None:
    for name in ("default", "kube-system", "kube-public", "kube-node-lease"):
        api.delete(f"/api/v1/namespaces/{name}", query=DRY, keep=NAME)


@case
def limit_range_fills_in_requests_and_limits(api: Api) -> None:
    pods = Objects(api, "Pod", pick("spec.containers.*.resources", "metadata.annotations", "status.qosClass"))
    limit_range(
        api, {"type": "Container", "default": {"cpu": "500m", "memory": "128Mi"}, "defaultRequest": {"cpu": "100m"}}
    )
    pods.create(pods.new("bare"))
    pods.create(pods.new("own-limit", spec=pod_spec(container("main", resources={"limits": {"cpu": "2"}}))))


@case
def limit_range_refuses_containers_outside_its_bounds(api: Api) -> None:
    pods = Objects(api, "Pod", NAME)
    limit_range(
        api, {"type": "Container", "min": {"cpu": "100m"}, "max": {"cpu": "1"}, "maxLimitRequestRatio": {"cpu": "4"}}
    )
    for name, request, limit in (
        ("inside", "250m", "1"),
        ("small", "99m", "99m"),
        ("large", "1", "1001m"),
        ("bursty", "200m", "1"),
    ):
        resources = {"requests": {"cpu": request}, "limits": {"cpu": limit}}
        pods.create(pods.new(name, spec=pod_spec(container("main", resources=resources))))


@case
def priority_comes_from_the_class_and_nowhere_else(api: Api) -> None:
    pods = Objects(api, "Pod", pick("spec.priority", "spec.preemptionPolicy"))
    own = priority_class(api, 1234, preemptionPolicy="Never")
    for name, fields in (
        ("classed", {"priorityClassName": own}),
        ("critical", {"priorityClassName": "system-node-critical"}),
        ("unknown", {"priorityClassName": f"{own}-missing"}),
        ("self-made", {"priorityClassName": own, "priority": 5}),
    ):
        pods.create(pods.new(name, spec=pod_spec(**fields)))


@case
def pods_tolerate_lost_nodes_for_five_minutes_unless_they_say_otherwise(api: Api) -> None:
    pods = Objects(api, "Pod", tolerations)
    brief = {
        "key": "node.kubernetes.io/unreachable",
        "operator": "Exists",
        "effect": "NoExecute",
        "tolerationSeconds": 5,
    }
    pods.create(pods.new("silent"))
    pods.create(pods.new("one", spec=pod_spec(tolerations=[brief])))
    pods.create(pods.new("all", spec=pod_spec(tolerations=[{"operator": "Exists"}])))


@case
def baseline_security_refuses_access_to_the_host(api: Api) -> None:
    pods = secured(api, enforce="baseline")
    for name, spec in (
        ("plain", pod_spec()),
        ("privileged", pod_spec(container("main", securityContext={"privileged": True}))),
        ("network", pod_spec(hostNetwork=True)),
        ("path", pod_spec(volumes=[{"name": "host", "hostPath": {"path": "/data"}}])),
    ):
        pods.create(pods.new(name, spec=spec))


@case
def restricted_security_needs_each_hardening_setting(api: Api) -> None:
    pods = secured(api, enforce="restricted")
    hardened = {
        "runAsNonRoot": True,
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    for omitted in ("nothing", *hardened):
        context = {key: value for key, value in hardened.items() if key != omitted}
        pods.create(pods.new(f"without-{omitted.lower()}", spec=pod_spec(container("main", securityContext=context))))


@case
def enforced_security_only_warns_about_workload_templates(api: Api) -> None:
    deployments = secured(api, "Deployment", enforce="baseline")
    deployments.create(deployments.new("plain"))
    deployments.create(deployments.new("host", spec=workload_spec(pod={"hostPID": True})))
