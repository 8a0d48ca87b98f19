"""Accept, Content-Type and compression, and the other views of an object."""

import gzip
import json

from interop.parity.api import DRY, Api
from interop.parity.cases.formats.requests import answers, one_map
from interop.parity.kit.media import METADATA, METADATA_LIST, PROTOBUF, TABLE, YAML
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import bare, pick, table
from interop.parity.registry import case


@case
def json_is_the_default(api: Api) -> None:
    _, path = one_map(api)
    answers(api, path, None, "*/*", "application/json; charset=utf-8")


@case
def accept_goes_by_quality_then_order(api: Api) -> None:
    _, path = one_map(api)
    answers(
        api,
        path,
        f"{PROTOBUF}, application/json",
        f"application/json, {PROTOBUF}",
        f"application/json;q=0.5, {YAML}",
        f"*/*, {YAML}",
        "text/html, application/json;q=0.1",
    )


@case
def unknown_accept_is_406_and_writes_nothing(api: Api) -> None:
    maps, path = one_map(api)
    api.get(path, accept="text/html")
    api.post(maps.path, maps.new("b"), accept="application/xml")
    maps.list()


@case
def unknown_conversion_falls_through_to_the_next_choice(api: Api) -> None:
    _, path = one_map(api)
    unknown = "application/json;as=Table;g=meta.k8s.io;v=v9"
    answers(api, path, unknown, f"{unknown}, {TABLE}, application/json", f"{unknown}, application/json")


@case
def unknown_content_type_is_415(api: Api) -> None:
    maps, path = one_map(api)
    api.post(maps.path, maps.new("b"), content_type="text/plain")
    api.put(path, maps.new("a"), content_type="application/merge-patch+json")
    api.request("PATCH", path, {"data": {"key": "2"}}, content_type="application/json")


@case
def content_type_may_be_missing_or_have_a_charset(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    for content_type in (None, "application/json; charset=UTF-8"):
        api.post(maps.path, maps.new("a", data={"key": "1"}), content_type=content_type, query=DRY, keep=pick("data"))


@case
def gzip_only_for_large_answers_and_only_when_asked(api: Api) -> None:
    maps, _ = one_map(api)
    maps.given("large", data={"key": "x" * 300_000})
    for name, encoding in (("large", "gzip"), ("large", "identity"), ("a", "gzip")):
        reply = api.get(f"{maps.path}/{name}", headers={"Accept-Encoding": encoding}, record=False)
        used = reply.headers.get("Content-Encoding")
        body = json.loads(gzip.decompress(reply.raw) if used else reply.raw)
        api.note(f"{name} with {encoding}", [used, len(body["data"]["key"])])


@case
def metadata_only_object_and_list(api: Api) -> None:
    maps, path = one_map(api)
    api.get(path, accept=METADATA, keep=bare)
    api.get(maps.path, accept=METADATA_LIST, keep=bare)
    api.patch(path, {"metadata": {"labels": {"k": "w"}}}, accept=METADATA, keep=bare)


@case
def metadata_view_must_suit_an_object_or_a_list(api: Api) -> None:
    maps, path = one_map(api)
    answers(api, path, METADATA_LIST)
    answers(api, maps.path, METADATA)


@case
def table_rows_include_metadata_the_object_or_nothing(api: Api) -> None:
    maps, _ = one_map(api)
    for query in ({}, *({"includeObject": what} for what in ("Object", "None", "Everything"))):
        api.get(maps.path, query=query, accept=TABLE, keep=lambda body: table(body)["rows"])


@case
def table_of_one_object_a_page_or_nothing(api: Api) -> None:
    maps, path = one_map(api)
    maps.given("b")
    for target, query in ((path, {}), (maps.path, {"limit": 1}), (maps.path, {"labelSelector": "z"})):
        api.get(target, query=query | {"includeObject": "None"}, accept=TABLE, keep=table)
