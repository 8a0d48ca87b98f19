"""Requests in each format, and ways to record their answers."""

import yaml

from interop.client import Json, Reply
from interop.parity.api import DRY, Api
from interop.parity.kit.media import PROTOBUF, YAML
from interop.parity.kit.objects import Objects
from interop.parity.kit.protobuf import unwrap
from interop.parity.observation import Keep


def answers(api: Api, path: str, *accepts: str | None, **query: str) -> None:
    """Records the code, media type and kind that each Accept header gets."""
    for accept in accepts:
        reply = api.get(path, accept=accept, query=query, record=False)
        media = reply.headers.get("Content-Type", "").split(";")[0]
        kind = unwrap(reply.raw)[0][1] if media == PROTOBUF else yaml.safe_load(reply.raw)["kind"]
        api.note(f"Accept: {accept}", [reply.code, media, kind])


def mentions(api: Api, reply: Reply, *paths: str) -> None:
    """Records which field paths the warnings or the refusal name. Users find mistakes by them."""
    said = " ".join(reply.headers.get_all("Warning", [])) + reply.json.get("message", "")
    api.note("it names", {path: path in said for path in paths})


def one_map(api: Api, **fields: Json) -> tuple[Objects, str]:
    maps = Objects(api, "ConfigMap")
    maps.given("a", {"labels": {"k": "v"}}, **fields or {"data": {"key": "1"}})
    return maps, f"{maps.path}/a"


def post_yaml(objects: Objects, body: str, keep: Keep, **query: Json) -> Reply:
    return objects.api.post(objects.path, body, content_type=YAML, query=DRY | query, keep=keep)
