"""What two servers must have in common in their answers to one request."""

import datetime
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from interop.client import Json
from tools.differential.connection import DROPPED, UNSENT, Answer
from tools.differential.mutation import brief
from tools.differential.tree import differences, dotted, edited

# The server writes these as JSON, in which the order of keys means nothing.
JSON_ANNOTATIONS = "autoscaling.alpha.kubernetes.io/"
SENDER = ("username", "uid", "groups", "extra")
TODAY = "|".join(str(datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days)) for days in (0, 1))
RANDOM = {
    r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}": "<uid>",
    rf"({TODAY})T[\d:.]+Z": "<now>",
    r"\b10\.0\.\d+\.\d+\b": "<service address>",
    r'(?<=odePort": )3\d{4}\b': "30000",
    r"(?<=\d:)3\d{4}(?=/)": "<node port>",
    r'(?<=")\d+s(?=")': "<age>",
}


@dataclass(frozen=True)
class Strictness:
    """What is compared besides status, causes, the object and the number of warnings."""

    wording: bool
    owners: bool


def masked(value: Json) -> Json:
    text = json.dumps(value)
    for pattern, mask in RANDOM.items():
        text = re.sub(pattern, mask, text)
    return json.loads(text)


def content(body: Json, strictness: Strictness) -> Json:
    """An object or a table, less what is random."""
    if body.get("kind") == "Table":
        columns = [edited(column, ("description",), None) for column in body.get("columnDefinitions") or []]
        return masked({"columns": columns, "rows": [edited(row, ("object",), None) for row in body["rows"]]})
    body = masked(body)
    body["metadata"].pop("resourceVersion", None)
    if "generateName" in body["metadata"]:
        body["metadata"]["name"] = body["metadata"]["name"][:-5]
    owners = body["metadata"].pop("managedFields", [])
    if strictness.owners:
        body["owners"] = {entry.get("subresource", "object"): entry for entry in owners}
    annotations = body["metadata"].get("annotations", {})
    annotations |= {key: json.loads(text) for key, text in annotations.items() if key.startswith(JSON_ANNOTATIONS)}
    if body["kind"] == "CertificateSigningRequest":
        body["spec"] = {key: value for key, value in body["spec"].items() if key not in SENDER}
    return body


def complaints(reply: Answer, strictness: Strictness) -> dict[tuple[str, ...], str]:
    """Each cause of a refusal, keyed by the part of it that is compared."""
    found: dict[tuple[str, ...], str] = {}
    for cause in masked(reply.body.get("details", {}).get("causes", [])):
        field, reason, message = (cause.get(key, "") for key in ("field", "reason", "message"))
        found[field, reason, message if strictness.wording else ""] = f"{field}: {message}"
    return found


def disagreements(reference: Answer, skeg: Answer, strictness: Strictness) -> Iterator[str]:
    """Lines that start with - for what only the reference said, and + for what only skeg did."""
    # Bad input that makes the reference fail is to be refused in any way.
    if reference.code in (DROPPED, 500) and 400 <= skeg.code < 500:
        return
    if reference.code != skeg.code or reference.code == UNSENT:
        yield f"- {reference.code} {reference.body.get('message', '') if reference.code >= 300 else ''}"
        yield f"+ {skeg.code} {skeg.body.get('message', '') if skeg.code >= 300 else ''}"
        return
    if 200 <= reference.code < 300:
        for path, wanted, got in differences(content(reference.body, strictness), content(skeg.body, strictness)):
            yield f"{dotted(path)}: - {brief(wanted)} + {brief(got)}"
    else:
        wanted, got = complaints(reference, strictness), complaints(skeg, strictness)
        yield from (f"- {wanted[key]}" for key in wanted if key not in got)
        yield from (f"+ {got[key]}" for key in got if key not in wanted)
    wanted, got = masked(reference.warnings), masked(skeg.warnings)
    if len(wanted) != len(got) or strictness.wording:
        yield from (f"- warning {text}" for text in wanted if text not in got)
        yield from (f"+ warning {text}" for text in got if text not in wanted)
