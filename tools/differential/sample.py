"""The objects that get mutated, and where they live on a server."""

import functools
import pathlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import yaml

from interop.client import Json
from tools.differential.connection import Answer, Connection
from tools.differential.tree import walk

FOLDER = pathlib.Path(__file__).parent / "samples"


@dataclass(frozen=True, eq=False)
class Sample:
    """An object to mutate. README.md describes the files that these come from."""

    title: str
    body: Json
    stored: bool
    subresources: tuple[str, ...]

    @property
    def kind(self) -> str:
        return str(self.body["kind"])


def load(run: str) -> Iterator[Sample]:
    """Every sample, with `$id` replaced by the name of this run."""
    for file in sorted(FOLDER.glob("*.yaml")):
        for title, body in yaml.safe_load(file.read_text().replace("$id", run)).items():
            if title.startswith("_"):
                continue
            options = body.get("differential", {})
            body = {"kind": title.split(":")[0]} | {key: body[key] for key in body if key != "differential"}
            body["metadata"] = {"name": run} | body.get("metadata", {})
            # A stored webhook would be called.
            calls_out = any("clientConfig" in path for path, _ in walk(body))
            yield Sample(title, body, options.get("store", True) and not calls_out, tuple(options.get("via", ())))


@functools.cache
def collection(server: Connection, api_version: str, kind: str) -> str:
    """The URL of a kind's objects, in the default namespace if it has one."""
    root = f"/{'apis' if '/' in api_version else 'api'}/{api_version}"
    resources = server.send("GET", root).body["resources"]
    resource = next(each for each in resources if each["kind"] == kind and "/" not in each["name"])
    return f"{root}{'/namespaces/default' * resource['namespaced']}/{resource['name']}"


class RefusedError(Exception):
    """A server would not take a sample as it is written."""


def accepted(reply: Answer) -> Json:
    if not 200 <= reply.code < 300:
        raise RefusedError(f"{reply.code} {reply.body.get('message')}")
    return reply.body


@contextmanager
def stored(server: Connection, sample: Sample) -> Iterator[str]:
    """Keeps a sample on a server, and yields its URL."""
    parent = collection(server, sample.body["apiVersion"], sample.kind)
    metadata = accepted(server.send("POST", parent, sample.body))["metadata"]
    url = f"{parent}/{metadata['name']}"
    try:
        yield url
    finally:
        server.send("DELETE", f"{url}?gracePeriodSeconds=0&propagationPolicy=Background")
        if metadata.get("finalizers"):
            server.send("PATCH", url, {"metadata": {"finalizers": None}})
        if sample.kind == "Namespace":
            server.send("PUT", f"{url}/finalize", {"metadata": {"name": metadata["name"]}})
