"""How quantities, bytes and times are written, and how large a body may be."""

import json

from interop.client import Json
from interop.parity.api import Api
from interop.parity.cases.formats.requests import post_yaml
from interop.parity.kit.media import METADATA_LIST
from interop.parity.kit.objects import CustomObjects, Objects, container, pod_spec
from interop.parity.kit.views import changed, names, nothing, pick
from interop.parity.registry import case, case_named

MIB = 1024 * 1024


def quantities(name: str, *values: Json) -> None:
    def attempt(pods: Objects, value: Json) -> None:
        pod = pods.new("a", spec=pod_spec(volumes=[{"name": "v", "emptyDir": {"sizeLimit": value}}]))
        pods.create(pod, lambda body: [value, body["spec"]["volumes"][0]["emptyDir"]["sizeLimit"]], dryRun="All")

    @case_named(name)
    def _(api: Api) -> None:
        for value in values:
            attempt(Objects(api, "Pod"), value)


quantities(
    "decimal_quantities_are_made_canonical",
    "0.5",
    "1000m",
    "1500m",
    "2000",
    "1500",
    "1.5G",
    "0.0000000001",
    "0M",
    2,
    0.25,
)
quantities(
    "binary_and_exponent_quantities_keep_their_family",
    "1024Mi",
    "1.5Gi",
    "1000Ki",
    "0.5Ki",
    "0.1Ki",
    "1048576",
    "1e3",
    "12e2",
    "1.5e6",
)
quantities("malformed_quantities_are_400", "1K", "1 Gi", "1GB", "1gi", "", True)


@case
def int_or_string_keeps_its_type(api: Api) -> None:
    pods = Objects(api, "Pod", pick("spec.containers.0.readinessProbe.tcpSocket"))
    for port in (8080, "http", "8080", 80.5, True):
        probe = {"tcpSocket": {"port": port}}
        pods.create(pods.new("a", spec=pod_spec(container("main", readinessProbe=probe))), dryRun="All")


@case
def bytes_are_padded_standard_base64(api: Api) -> None:
    secrets = Objects(api, "Secret", pick("data"))
    for value in ("+/8=", "", "aGVs\nbG8=\n", "aGk", "-_8=", "not base64"):
        secrets.create(secrets.new("a", data={"key": value}), dryRun="All")


@case
def times_become_utc_in_whole_seconds(api: Api) -> None:
    pods = Objects(api, "Pod", pick("status.startTime"))
    pods.given("a")
    for moment in ("2001-02-03T04:05:06+02:00", "2001-02-03T04:05:06.999Z", None):
        pods.patch("a/status", {"status": {"startTime": moment}})


@case
def times_must_be_rfc_3339(api: Api) -> None:
    maps = Objects(api, "ConfigMap", nothing)
    for moment in (None, "2001-02-03", "2001-02-03T04:05:06", "2001-02-30T04:05:06Z", 981173106):
        maps.create(maps.new("a", {"creationTimestamp": moment}), dryRun="All")


@case
def micro_times_have_exactly_six_digits(api: Api) -> None:
    leases = Objects(api, "Lease", pick("spec"))
    for fraction in (".000000Z", ".123456-01:00", "Z", ".123Z", ".123456789Z"):
        leases.create(leases.new("a", spec={"renewTime": "2001-02-03T04:05:06" + fraction}), dryRun="All")


@case
def body_over_3_mib_is_413(api: Api) -> None:
    maps = Objects(api, "ConfigMap", pick("metadata.name"))
    for name, size in (("fits", 3 * MIB), ("over", 3 * MIB + 1)):
        maps.create(json.dumps(maps.new(name)).ljust(size))


@case
def object_over_1_5_mib_is_not_stored(api: Api) -> None:
    """The reference passes on its store's refusal as a 500, so the code counts as wording."""
    widgets = CustomObjects(api, "Widget", keep=pick("metadata.name"))
    widgets.create(widgets.new("fits", spec={"text": "x" * (MIB + MIB // 4)}))
    reply = api.post(widgets.path, widgets.new("over", spec={"text": "x" * (MIB + MIB * 3 // 4)}), record=False)
    api.note(
        "over",
        {
            "refused": reply.code >= 400,
            "~code": reply.code,
            "kind": reply["kind"],
            "~message": reply.json.get("message"),
        },
    )
    api.get(widgets.path, accept=METADATA_LIST, keep=names)


@case
def deep_nesting_is_stored(api: Api) -> None:
    widgets = CustomObjects(api, "Widget")
    value: Json = "bottom"
    for _ in range(200):
        value = [value]
    widgets.create(changed(widgets.new("a"), "spec.deep", value), nothing)
    api.note("intact", widgets.read("a")["spec"]["deep"] == value)


@case
def endless_nesting_is_400(api: Api) -> None:
    maps, deep = Objects(api, "ConfigMap"), "[" * 20_000 + "]" * 20_000
    maps.create('{"metadata": {"name": "a"}, "extra": ' + deep + "}")
    post_yaml(maps, f"metadata: {{name: a}}\nextra: {deep}\n", nothing)
    maps.list()
