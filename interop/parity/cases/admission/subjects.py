"""The objects that admission is tried on, and ways to narrow what it shows."""

import re
from dataclasses import replace

from interop.client import Json, Object, Reply
from interop.parity.api import Api
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import DATA, pick
from interop.parity.kit.webhook import Mock
from interop.parity.observation import Keep, summary

NAME = pick("metadata.name")


def config_maps(api: Api, keep: Keep = DATA, namespace: str | None = None) -> Objects:
    return Objects(api, "ConfigMap", keep, namespace)


def labelled(**labels: Json) -> Object:
    return {"labels": labels}


def settle(objects: Objects, name: str) -> None:
    """The reference server first tries a write on its cached copy, and calls webhooks again if that was stale."""
    objects.settle(objects.read(name))


def create_past_failing_webhook(objects: Objects, body: Object) -> Reply:
    """Records a create without the webhook's port, which the message of a failed call quotes."""
    reply = objects.api.post(objects.path, body, record=False)
    reply = replace(reply, raw=re.sub(rb"127\.0\.0\.1:\d+", b"<webhook>", reply.raw))
    objects.api.note(f"POST {objects.path}", summary(reply, objects.keep))
    return reply


def note_requests(mock: Mock, *paths: str) -> None:
    """Records the values at `paths` in each request that a webhook received."""
    mock.api.note("requests", [pick(*paths)(request) for request in mock.requests()])


def warns(api: Api, reply: Reply, *texts: str) -> None:
    """Records which of the texts a warning quotes."""
    warnings = " ".join(reply.headers.get_all("Warning", []))
    api.note("the warnings quote", {text: text in warnings for text in texts})
