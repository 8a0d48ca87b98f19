"""Watches that stay open."""

import contextlib
import json
from typing import Self

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import event, version


class Stream:
    """A watch that stays open while the case goes on writing."""

    def __init__(self, api: Api, path: str, accept: str = "application/json", **query: Json) -> None:
        self._exit = contextlib.ExitStack()
        self.response = self._exit.enter_context(api.open_watch(path, 10, accept=accept, query=query))
        assert self.response.status == 200, f"watch: {self.response.status}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._exit.close()

    def take(self, count: int) -> list[Object]:
        return [json.loads(self.response.readline()) for _ in range(count)]

    def rest(self) -> list[Object]:
        """The events up to the point where the server ends the stream."""
        return [json.loads(line) for line in self.response]

    def frame(self) -> bytes:
        """One length-prefixed protobuf message."""
        return self.response.read(int.from_bytes(self.response.read(4), "big"))


def now(objects: Objects) -> Object:
    """The query that makes a watch start here."""
    return {"resourceVersion": version(objects.read())}


def relabel(objects: Objects, name: str, **labels: str) -> Object:
    return objects.edit(name, {"metadata": {"labels": labels}})


DELETION = event("metadata.deletionTimestamp", "metadata.finalizers")


def by_name(events: list[Object]) -> list[Object]:
    return sorted(events, key=lambda e: e["object"]["metadata"]["name"])
