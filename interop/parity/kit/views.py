"""Ways to narrow an answer.

They keep a case about one thing, so that a server that lacks field tracking or one pod default fails
the cases about those and not all the others.
"""

import copy

from interop.client import Json, Object
from interop.parity.observation import Keep

ABSENT = "<absent>"


def bare(body: Json) -> Json:
    """Everything but managedFields."""
    if isinstance(body, list):
        return [bare(item) for item in body]
    if isinstance(body, dict):
        return {key: bare(value) for key, value in body.items() if key != "managedFields"}
    return body


def nothing(_body: Json) -> None:
    return None


def at(value: Json, path: str) -> Json:
    """The value at a dotted path, where a number indexes a list and * maps over one."""
    step, _, rest = path.partition(".")
    if not step:
        return value
    if isinstance(value, list) and step == "*":
        return [at(item, rest) for item in value]
    if isinstance(value, list) and step.isdigit() and int(step) < len(value):
        return at(value[int(step)], rest)
    return at(value[step], rest) if isinstance(value, dict) and step in value else ABSENT


def pick(*paths: str) -> Keep:
    return lambda body: {path: at(body, path) for path in paths}


def names(body: Object) -> list[str]:
    return [item["metadata"]["name"] for item in body["items"]]


def page(body: Object) -> Object:
    meta = body["metadata"]
    return {
        "names": names(body),
        "more": bool(meta.get("continue")),
        "remaining": meta.get("remainingItemCount", ABSENT),
    }


def owned(*paths: str) -> Keep:
    """Who owns what, and the values at `paths`."""
    return lambda body: pick(*paths)(body) | {"managedFields": at(body, "metadata.managedFields")}


def owners_of(field: list[str], *paths: str) -> Keep:
    """The managers of one field, given as its keys in fieldsV1, and the values at `paths`."""

    def holds(fields: Object) -> bool:
        for key in field:
            if key not in fields:
                return False
            fields = fields[key]
        return True

    return lambda body: (
        pick(*paths)(body)
        | {
            "owners": sorted(
                [entry["manager"], entry["operation"], entry.get("subresource", "")]
                for entry in body["metadata"].get("managedFields", [])
                if holds(entry["fieldsV1"])
            )
        }
    )


def event(*paths: str) -> Keep:
    """An event's type, its object's name, and the values at `paths`."""
    return lambda e: {"type": e["type"]} | pick("metadata.name", *paths)(e["object"])


def table(body: Object) -> Json:
    """A Table without wording, ages and managedFields."""
    columns = body.get("columnDefinitions") or []
    rows = [
        row | {"cells": ["<age>" if isinstance(cell, str) and is_age(cell) else cell for cell in row["cells"]]}
        for row in body["rows"]
    ]
    return bare(body | {"columnDefinitions": columns, "rows": rows})


def is_age(text: str) -> bool:
    return text[:1].isdigit() and text[-1] in "sm" and set(text) <= set("0123456789sm")


def version(body: Object) -> Json:
    return body["metadata"]["resourceVersion"]


def changed(body: Object, path: str, value: Json) -> Object:
    """A copy with the value at a dotted path replaced, or removed if `value` is ABSENT."""
    body = copy.deepcopy(body)
    holder: Json = body
    *parents, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    for step in parents:
        holder = holder[int(step)] if isinstance(holder, list) else holder.setdefault(step, {})
    if value == ABSENT:
        holder.pop(last, None)
    else:
        holder[last] = value
    return body


DATA = pick("data")
EVENT = event()
