"""Versions without a webhook."""

from functools import partial

from interop.client import Json, Object
from interop.parity.api import CRDS, Api
from interop.parity.kit.custom import Custom, aggregated_group, discovered
from interop.parity.kit.custom_views import cells, event_content, items
from interop.parity.kit.media import TABLE
from interop.parity.kit.schemas import ANYTHING, INTEGER, STRING, crd_version, extra, struct
from interop.parity.kit.tables import definitions_case
from interop.parity.registry import case

definitions = partial(definitions_case, __name__)


def stored_versions(body: Object) -> Json:
    return body["status"]["storedVersions"]


@case
def none_conversion_rewrites_only_the_api_version(api: Api) -> None:
    kind = Custom(api, versions=[crd_version("v1"), extra("v2")])
    start = api.get(kind.path(), record=False)["metadata"]["resourceVersion"]
    kind.create("a", {"n": 1}, "v2", keep=None)
    kind.get("a", "v1", keep=None)
    kind.patch("a", {"spec": {"n": 2}}, via="v1")
    api.get(kind.path(via="v2"), keep=items)
    api.watch(kind.path(via="v2"), 2, query={"resourceVersion": start}, keep=event_content)


@case
def each_version_validates_with_its_own_schema(api: Api) -> None:
    kind = Custom(api, versions=[crd_version("v1", struct(n=INTEGER)), extra("v2", struct(n=INTEGER | {"maximum": 5}))])
    kind.create("a", {"n": 9}, "v1")
    kind.create("b", {"n": 9}, "v2")
    kind.get("a", "v2")


@case
def field_missing_from_the_storage_version_is_lost(api: Api) -> None:
    kind = Custom(
        api, versions=[crd_version("v1", struct(both=STRING, old=STRING)), extra("v2", struct(both=STRING, new=STRING))]
    )
    kind.create("a", {"both": "x", "new": "x"}, "v2")
    kind.create("b", {"both": "x", "old": "x"}, "v1")
    kind.get("b", "v2")


@case
def defaults_come_from_the_request_and_storage_versions(api: Api) -> None:
    default = STRING | {"default": "d"}
    kind = Custom(
        api, versions=[crd_version("v1", struct(a=default, b=STRING)), extra("v2", struct(a=STRING, b=default))]
    )
    kind.create("through-v1", {}, "v1")
    kind.get("through-v1", "v2")
    kind.create("through-v2", {}, "v2")


@case
def body_must_be_in_the_version_of_the_path(api: Api) -> None:
    kind = Custom(api, versions=[crd_version("v1"), extra("v2")])
    created = kind.create("a", {}, "v1").json
    api.post(kind.path(via="v2"), kind.new("b", {}, "v1"))
    api.put(kind.path("a", "v2"), created)


@case
def subresources_and_columns_are_per_version(api: Api) -> None:
    columns = [{"name": "N", "type": "integer", "jsonPath": ".spec.n"}]
    kind = Custom(
        api,
        versions=[
            crd_version("v1", status=ANYTHING),
            extra("v2", status=ANYTHING, subresources={"status": {}}, additionalPrinterColumns=columns),
        ],
    )
    for name in ("v1", "v2"):
        kind.create(name, {"n": 1}, name, status={"up": True})
        kind.get(f"{name}/status", name)
        kind.get(name, name, accept=TABLE, keep=cells)


@case
def served_can_be_switched(api: Api) -> None:
    kind = Custom(api, versions=[crd_version("v1"), extra("v2", served=False)])
    kind.create("a", {"n": 1})
    kind.get("a", "v2")
    kind.redefine(versions=[crd_version("v1", served=False), extra("v2")])
    kind.wait_until_served("v2")
    kind.get("a", "v2")
    kind.get("a", "v1")
    api.note("group", discovered(api, f"/apis/{api.group}", lambda body: body["preferredVersion"]["version"] == "v2"))


@case
def stored_versions_grow_and_pin_old_versions(api: Api) -> None:
    kind = Custom(api, versions=[crd_version("v1"), extra("v2")])
    path = f"{CRDS}/{kind.name}"
    api.get(path, keep=stored_versions)
    api.patch(path, {"spec": {"versions": [extra("v1"), crd_version("v2")]}}, keep=stored_versions)
    api.patch(path, {"spec": {"versions": [crd_version("v2")]}})
    api.patch(f"{path}/status", {"status": {"storedVersions": ["v2"]}}, keep=stored_versions)
    api.patch(path, {"spec": {"versions": [crd_version("v2")]}}, keep=stored_versions)


@case
def deprecated_versions_warn(api: Api) -> None:
    kind = Custom(
        api,
        versions=[
            crd_version("v1"),
            extra("v1beta1", deprecated=True),
            extra("v1alpha1", deprecated=True, deprecationWarning="move on, please"),
        ],
    )
    kind.create("a", {}, "v1beta1")
    kind.get("a", "v1")
    kind.get("missing", "v1beta1")
    api.note("warning", kind.get("a", "v1alpha1").headers.get_all("Warning"))


@case
def discovery_orders_versions_by_priority(api: Api) -> None:
    names = ["v1alpha1", "v10", "first", "v2beta1", "v2", "v11alpha2", "v2beta10", "another"]
    Custom(api, versions=[crd_version("v1")] + [extra(name) for name in names])
    api.note("group", discovered(api, f"/apis/{api.group}"))
    api.note("aggregated", [entry["version"] for entry in aggregated_group(api, 9)["versions"]])


definitions(
    "exactly_one_version_is_stored",
    {"versions": [crd_version("v1"), extra("v2")]},
    {"versions": [crd_version("v1"), crd_version("v2")]},
    {"versions": [extra("v1")]},
    {"versions": [crd_version("v1"), extra("v1")]},
    {"versions": [crd_version("v1"), extra("V2")]},
)
definitions(
    "conversion_settings_are_validated",
    {"conversion": {"strategy": "None"}},
    {"conversion": {"strategy": "Webhook"}},
    {"conversion": {"strategy": "Guess"}},
    {"deprecationWarning": "without deprecated"},
)
