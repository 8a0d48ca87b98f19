"""What is kept of an answer. Keys that start with ~ hold wording; all else is behaviour."""

import json
import re
import time
from collections.abc import Callable

import yaml

from interop.client import Json, Object, Reply

# Narrows a body to what a case is about.
Keep = Callable[[Json], Json]

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
THIS_YEAR = re.compile(time.strftime("%Y") + r"-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z")
OPAQUE = ("resourceVersion", "continue", "storageVersionHash")


def summary(reply: Reply, keep: Keep | None) -> Object:
    media = reply.headers.get("Content-Type", "").split(";")[0]
    if media.endswith("json"):
        body = reply.json
    elif media.endswith("yaml"):
        body = yaml.load(reply.raw, yaml.BaseLoader)
    else:
        body = {"~text": reply.raw.decode(errors="replace")} if media.startswith("text/") else None
    if keep and reply.code < 300:
        body = keep(body)
    warnings = reply.headers.get_all("Warning", [])
    return {"code": reply.code, "type": media, "body": body, "warnings": len(warnings), "~warnings": sorted(warnings)}


def steady(value: Json, run_id: str) -> Json:
    """Replaces what differs from run to run."""
    if isinstance(value, str):
        return THIS_YEAR.sub("<now>", UUID.sub("<uid>", value.replace(run_id, "<id>")))
    if isinstance(value, list | tuple):
        return [steady(item, run_id) for item in value]
    if not isinstance(value, dict):
        return value
    value = {steady(k, run_id): steady(v, run_id) for k, v in value.items()}
    for key in OPAQUE:
        if value.get(key) and isinstance(value[key], str):
            value[key] = f"<{key}>"
    if isinstance(value.get("managedFields"), list):
        value["managedFields"].sort(key=lambda entry: json.dumps(entry, sort_keys=True))
    if value.get("kind") == "Table":
        for column in value.get("columnDefinitions") or []:
            column.pop("description", None)
    if value.get("kind") == "Status" and "message" in value:
        value["~message"] = value.pop("message")
        if causes := (value.get("details") or {}).get("causes"):
            kinds = {(cause.get("field", ""), cause.get("reason", "")) for cause in causes}
            value["details"]["causes"] = [list(kind) for kind in sorted(kinds)]
    return value
