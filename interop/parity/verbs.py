"""The HTTP methods, for anyone who can make a request."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TypedDict, Unpack

from interop.client import Json, Reply
from interop.parity.observation import Keep


class Options(TypedDict, total=False):
    """How a request is sent and recorded. Both media types are JSON unless given, and None leaves one out."""

    query: Mapping[str, Json] | None
    content_type: str | None
    accept: str | None
    headers: Mapping[str, str]
    # Replaces the admin's credentials; "" is anonymous.
    token: str | None
    record: bool
    # Narrows the body of a success.
    keep: Keep | None


class Verbs(ABC):
    @abstractmethod
    def request(self, method: str, path: str, body: Json = None, **options: Unpack[Options]) -> Reply:
        """Sends a request, and records its answer unless `record` is false."""

    def get(self, path: str, **options: Unpack[Options]) -> Reply:
        return self.request("GET", path, **options)

    def post(self, path: str, body: Json, **options: Unpack[Options]) -> Reply:
        return self.request("POST", path, body, **options)

    def put(self, path: str, body: Json, **options: Unpack[Options]) -> Reply:
        return self.request("PUT", path, body, **options)

    def delete(self, path: str, body: Json = None, **options: Unpack[Options]) -> Reply:
        return self.request("DELETE", path, body, **options)

    def patch(self, path: str, body: Json, kind: str = "merge", **options: Unpack[Options]) -> Reply:
        """`kind` is merge, json, strategic-merge or apply."""
        options["content_type"] = f"application/{kind}-patch+{'yaml' if kind == 'apply' else 'json'}"
        return self.request("PATCH", path, body, **options)
