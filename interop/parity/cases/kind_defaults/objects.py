"""Each sample as it is stored, and what admission adds to it."""

from interop.client import Object
from interop.parity.api import Api
from interop.parity.kit.kinds import create, dry_run, steady_object, stored
from interop.parity.kit.samples import DRY_ONLY, SAMPLES, edited, load, rows, sample
from interop.parity.registry import case, register


def defaults(api: Api, obj: Object) -> None:
    """What the server makes of a new object."""
    if obj["kind"] in DRY_ONLY:
        result = dry_run(api, obj, keep=steady_object).json
    else:
        with stored(api, obj, record=True) as path:
            result = api.get(path, keep=steady_object).json
    api.note("owners", {"managedFields": result["metadata"].get("managedFields")})


for name, obj in SAMPLES.items():
    register(__name__, name, defaults, obj)
for name, obj, changes in rows(load(__file__, "variants.yaml")):
    register(__name__, name, defaults, edited(obj, changes))


def admitted(api: Api, pod: Object) -> None:
    """Waits until admission knows the class that the pod names, then records the pod."""
    api.until(lambda: dry_run(api, pod, record=False).code == 201)
    create(api, pod)


@case
def priority_comes_from_the_class(api: Api) -> None:
    with stored(api, SAMPLES["PriorityClass"]):
        admitted(api, sample("Pod:minimal", {"spec.priorityClassName": "sample-$id"}))


@case
def overhead_comes_from_the_runtime_class(api: Api) -> None:
    with stored(api, SAMPLES["RuntimeClass"]):
        admitted(api, sample("Pod:minimal", {"spec.runtimeClassName": "sample-$id"}))


@case
def resources_come_from_the_limit_range(api: Api) -> None:
    with stored(api, SAMPLES["LimitRange"]):
        create(api, SAMPLES["Pod:minimal"])


@case
def signing_request_names_its_sender(api: Api) -> None:
    review = api.post(
        "/apis/authentication.k8s.io/v1/selfsubjectreviews",
        {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"},
        record=False,
    )
    request = sample("CertificateSigningRequest", {"spec.username": "ada", "spec.groups": ["shop"]})
    spec, user = dry_run(api, request, record=False)["spec"], review["status"]["userInfo"]
    api.note("same as the sender", {key: spec[key] == user[key] for key in ("username", "groups")})
