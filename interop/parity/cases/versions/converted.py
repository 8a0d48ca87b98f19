"""Versions with a webhook: v1 has spec.address, v2 has spec.host and spec.port."""

from collections.abc import Callable

from interop.client import Object
from interop.parity.api import Api
from interop.parity.kit.custom_views import content, event_content, items, plain, says
from interop.parity.kit.schemas import INTEGER, STRING, crd_version, extra, struct
from interop.parity.kit.webhook import Mock
from interop.parity.registry import case, case_named

ENDPOINTS = [crd_version("v1", struct(address=STRING)), extra("v2", struct(host=STRING, port=INTEGER))]


def convert(item: Object, to: str) -> Object:
    spec = item.get("spec", {})
    if to == "v1":
        return item | {"spec": {"address": f"{spec.get('host', '')}:{spec.get('port', 0)}"}} if spec else item
    if "address" not in spec:
        return item
    host, port = spec["address"].split(":")
    return item | {"spec": {"host": host, "port": int(port)}}


@case
def webhook_converts_on_create_get_and_patch(api: Api) -> None:
    with Mock(api) as mock:
        kind = mock.converted(convert, ENDPOINTS)
        kind.create("a", {"host": "db", "port": 5432}, "v2")
        kind.get("a", "v1")
        kind.patch("a", {"spec": {"port": 6432}}, via="v2")
        kind.get("a", "v1")


@case
def webhook_converts_lists_and_watches(api: Api) -> None:
    with Mock(api) as mock:
        kind = mock.converted(convert, ENDPOINTS)
        start = api.get(kind.path(), record=False)["metadata"]["resourceVersion"]
        kind.create("a", {"address": "a:1"}, record=False)
        kind.create("b", {"address": "b:2"}, record=False)
        api.get(kind.path(via="v2"), keep=items)
        api.delete(kind.path("a"), record=False)
        api.watch(kind.path(via="v2"), 3, query={"resourceVersion": start}, keep=event_content)


@case
def webhook_receives_a_conversion_review(api: Api) -> None:
    with Mock(api) as mock:
        kind = mock.converted(convert, ENDPOINTS)
        kind.create("a", {"address": "a:1"}, record=False)
        kind.get("a", "v2")
        review = next(review for _, review in mock.calls if review["request"]["desiredAPIVersion"].endswith("/v2"))
        request = review["request"] | {"objects": [content(item) for item in review["request"]["objects"]]}
        api.note("review", [review["apiVersion"], review["kind"], request])


@case
def apply_finds_conflicts_across_versions(api: Api) -> None:
    with Mock(api) as mock:
        kind = mock.converted(convert, ENDPOINTS)
        kind.apply("one", "a", {"address": "db:1"}, "v1")
        kind.apply("two", "a", {"host": "db", "port": 2}, "v2")
        kind.apply("two", "a", {"host": "db", "port": 2}, "v2", force=True)
        kind.get("a", "v1")


@case
def webhook_may_change_labels_but_no_other_metadata(api: Api) -> None:
    def meddle(item: Object, to: str) -> Object:
        item["metadata"] |= {"labels": {"seen-as": to}, "finalizers": ["example.com/sneaked"]}
        item = convert(item, to)
        return item | {"spec": item.get("spec", {}) | {"stray": 1}}

    with Mock(api) as mock:
        kind = mock.converted(meddle, ENDPOINTS)
        kind.create("a", {"address": "a:1"}, record=False)
        kind.get("a", "v2", keep=plain)


def spoiled_conversion(name: str, spoil: Callable[[Object], Object], *quoted: str) -> None:
    @case_named(name)
    def _(api: Api) -> None:
        with Mock(api) as mock:
            kind = mock.converted(convert, ENDPOINTS)
            kind.create("a", {"address": "a:1"}, record=False)
            kind.get("a", "v2")
            mock.respond = spoil
            kind.get("a", "v1")
            reply = kind.create("b", {"host": "b", "port": 2}, "v2")
            if quoted:
                says(api, reply, *quoted)
            kind.get("b", "v1")


spoiled_conversion(
    "failed_conversion_spares_the_storage_version",
    lambda _: {"result": {"status": "Failure", "message": "out of order"}},
    "out of order",
)
spoiled_conversion("conversion_must_return_every_object", lambda response: response | {"convertedObjects": []})
spoiled_conversion(
    "conversion_must_not_rename",
    lambda response: (
        response
        | {
            "convertedObjects": [
                item | {"metadata": item["metadata"] | {"name": "other"}} for item in response["convertedObjects"]
            ]
        }
    ),
)
