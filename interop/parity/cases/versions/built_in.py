"""Built-in kinds that are served in two versions or groups."""

from interop.client import Json, Object
from interop.parity.api import DRY, Api
from interop.parity.kit.custom_views import plain
from interop.parity.kit.kinds import steady_object
from interop.parity.kit.views import names
from interop.parity.registry import case


def autoscalers(api: Api, via: str) -> str:
    return f"/apis/autoscaling/{via}/namespaces/{api.ns}/horizontalpodautoscalers"


def autoscaler(**spec: Json) -> Object:
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    return {"metadata": {"name": "a"}, "spec": {"scaleTargetRef": target, "maxReplicas": 5} | spec}


def utilization(resource: str, percent: int) -> Object:
    return {
        "type": "Resource",
        "resource": {"name": resource, "target": {"type": "Utilization", "averageUtilization": percent}},
    }


@case
def autoscaler_v1_cpu_target_is_a_v2_metric(api: Api) -> None:
    api.post(autoscalers(api, "v1"), autoscaler(targetCPUUtilizationPercentage=60), keep=plain)
    api.get(autoscalers(api, "v2") + "/a", keep=plain)
    api.patch(autoscalers(api, "v2") + "/a", {"spec": {"metrics": [utilization("cpu", 70)]}}, record=False)
    api.get(autoscalers(api, "v1") + "/a", keep=plain)


@case
def autoscaler_v2_extras_survive_v1_in_annotations(api: Api) -> None:
    api.post(
        autoscalers(api, "v2"), autoscaler(metrics=[utilization("memory", 50), utilization("cpu", 60)]), keep=plain
    )
    old = api.get(autoscalers(api, "v1") + "/a", keep=steady_object).json
    api.put(autoscalers(api, "v1") + "/a", old | {"spec": old["spec"] | {"maxReplicas": 9}}, record=False)
    api.get(autoscalers(api, "v2") + "/a", keep=plain)


@case
def autoscaler_without_a_target_gets_one_in_both_versions(api: Api) -> None:
    api.post(autoscalers(api, "v1"), autoscaler(), query=DRY, keep=plain)
    api.post(autoscalers(api, "v2"), autoscaler(), keep=plain)
    api.get(autoscalers(api, "v1"), keep=plain)


def event_paths(api: Api) -> tuple[str, str]:
    return f"/api/v1/namespaces/{api.ns}/events", f"/apis/events.k8s.io/v1/namespaces/{api.ns}/events"


@case
def core_event_reads_as_events_v1(api: Api) -> None:
    core, new = event_paths(api)
    api.post(
        core,
        {
            "metadata": {"name": "a"},
            "involvedObject": {"kind": "Pod", "name": "p", "namespace": api.ns},
            "reason": "Pulled",
            "message": "done",
            "type": "Normal",
            "count": 3,
            "source": {"component": "c"},
            "firstTimestamp": "2015-01-01T00:00:00Z",
            "lastTimestamp": "2015-01-02T00:00:00Z",
        },
        keep=plain,
    )
    api.get(f"{new}/a", keep=plain)
    api.get(new, query={"fieldSelector": "regarding.name=p"}, keep=names)
    api.get(new, query={"fieldSelector": "involvedObject.name=p"})


@case
def events_v1_event_reads_as_core_and_is_stricter(api: Api) -> None:
    core, new = event_paths(api)
    event = {
        "metadata": {"name": "a"},
        "regarding": {"kind": "Pod", "name": "p", "namespace": api.ns},
        "reason": "Pulled",
        "note": "done",
        "type": "Normal",
        "action": "Pull",
        "reportingInstance": "one",
        "reportingController": "example.com/puller",
        "eventTime": "2015-01-01T00:00:00.000001Z",
    }
    api.post(new, event, keep=plain)
    api.get(f"{core}/a", keep=plain)
    api.patch(f"{new}/a", {"note": "changed"})
    api.patch(f"{core}/a", {"message": "changed"}, keep=plain)
