"""Applying to subresources."""

from interop.client import Object
from interop.parity.api import Api
from interop.parity.cases.applying.subject import REPLICAS, deployment, tracked
from interop.parity.kit.objects import workload_spec
from interop.parity.kit.views import bare, owners_of, pick
from interop.parity.registry import case


@case
def status_and_spec_are_owned_apart(api: Api) -> None:
    subject = deployment(api, tracked("spec.replicas", "status"))
    subject.apply("one", spec=workload_spec(replicas=2), status={"replicas": 9})
    subject.apply("one", to="status", spec={"replicas": 9}, status={"replicas": 2})
    subject.apply("two", to="status", status={"replicas": 3})
    subject.apply("two", status={"replicas": 3})
    subject.apply("one", to="status")


@case
def status_conditions_have_their_own_owners(api: Api) -> None:
    subject = deployment(
        api,
        owners_of(
            ["f:status", "f:conditions", 'k:{"type":"A"}', "f:status"],
            "status.conditions.*.type",
            "status.conditions.*.status",
        ),
    )
    subject.objects.given("a")
    subject.apply("one", to="status", status={"conditions": [{"type": "A", "status": "True"}]})
    subject.apply("two", to="status", status={"conditions": [{"type": "B", "status": "True"}]})
    subject.patch("three", {"status": {"conditions": [{"type": "A", "status": "False"}]}}, "strategic-merge", "status")
    subject.apply("two", to="status", status={})


@case
def subresources_do_not_create(api: Api) -> None:
    subject = deployment(api, bare)
    subject.apply("one", to="status", spec=workload_spec(), status={"replicas": 1})
    subject.apply("one", to="scale", apiVersion="autoscaling/v1", kind="Scale", spec={"replicas": 1})


@case
def scaling_takes_replicas_from_the_applier(api: Api) -> None:
    subject = deployment(api, REPLICAS)
    subject.apply("one", spec=workload_spec(replicas=2))
    subject.objects.patch("a/scale", {"spec": {"replicas": 5}}, keep=pick("spec"), fieldManager="scaler")
    subject.get()
    subject.apply("one", spec=workload_spec(replicas=2))
    subject.apply("one", spec=workload_spec())


@case
def applying_a_scale_conflicts_with_the_owner_of_replicas(api: Api) -> None:
    subject = deployment(api, REPLICAS)
    scale: Object = {"to": "scale", "apiVersion": "autoscaling/v1", "kind": "Scale", "keep": tracked("spec")}
    subject.apply("one", spec=workload_spec(replicas=2))
    subject.objects.get("a/scale", tracked("spec"))
    subject.apply("scaler", **scale, spec={"replicas": 5})
    subject.apply("scaler", **scale, spec={"replicas": 5}, force=True)
    subject.get(tracked("spec.replicas"))
