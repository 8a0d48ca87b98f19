"""Mistakes that people make in a manifest, generated one field at a time."""

import hashlib
import re
from collections.abc import Iterator

from interop.client import Json
from interop.parity.kit.samples import FieldPath

LABELS = {"labels", "annotations", "matchLabels", "nodeSelector"}
QUANTITIES = {
    "requests",
    "limits",
    "capacity",
    "hard",
    "max",
    "min",
    "default",
    "defaultRequest",
    "podFixed",
    "sizeLimit",
    "divisor",
    "averageValue",
    "maximumVolumeSize",
}
FREE_TEXT = {
    "args",
    "command",
    "image",
    "description",
    "message",
    "note",
    "annotations",
    "data",
    "stringData",
    "parameters",
    "mountOptions",
    "workingDir",
    "verbs",
    "resourceNames",
}
# Never changed: a webhook's address stays on loopback, and names have cases of their own.
FIXED = {("apiVersion",), ("kind",), ("metadata",), ("metadata", "name")}
# How likely each mistake is to be sampled, next to the others. The rest count as 1.
WEIGHT = {"dropped": 0.7, "empty": 0.6, "quoted": 0.1, "number": 0.1, "bad-unit": 0.4, "too-long": 0.4}


def for_text(text: str, path: FieldPath) -> Iterator[tuple[str, Json]]:
    keys = set(path[-2:])
    yield "empty", ""
    if keys & FREE_TEXT:
        yield "padded", f" {text} "
    elif keys & QUANTITIES and re.match(r"\d", text):
        yield from {"negative": "-" + text, "zero": "0", "bad-unit": "2GB", "huge": "900Ti", "tiny": "0.1m"}.items()
    elif text.endswith("%"):
        yield from {"over-100": "150%", "zero": "0%", "no-percent-sign": text[:-1]}.items()
    elif re.fullmatch(r"[\d.]{7,}/\d+|[\da-f:]+:/\d+", text):
        address, length = text.split("/")
        yield from {
            "no-length": address,
            "bad-length": address + "/200",
            "host-bits": f"{address.removesuffix('0')}1/{length}",
        }.items()
    elif re.fullmatch(r"(\d+\.){3}\d+", text):
        yield from {
            "bad-address": text + "00",
            "host-name": "db.example.com",
            "with-port": text + ":80",
            "ipv6": "2001:db8::9",
            "leading-zero": text.replace(".", ".0", 1),
        }.items()
    elif re.fullmatch(r"\d{4}-\d\d-\d\dT.*", text):
        yield "date-only", text[:10]
    elif str(path[-1]).lower().endswith("expression"):
        yield from {"unbalanced": "(" + text, "wrong-type": "42", "unknown-variable": "self.ready"}.items()
    elif re.fullmatch(r"[A-Z][A-Za-z0-9]+", text):
        yield from {"lower-case": text.lower(), "unknown": "Sometimes"}.items()
    elif re.search("path$|Profile$", str(path[-1]), re.I) and path[-1] != "fieldPath":
        yield ("relative", text[1:]) if text[0] == "/" else ("absolute", "/" + text)
        yield "climbs", text + "/../up"
    else:
        yield from {"bad-name": f"My_{text}", "space": f"my {text}", "too-long": text + "x" * 254, "number": 7}.items()


def for_value(value: Json, path: FieldPath) -> Iterator[tuple[str, Json]]:
    if not isinstance(path[-1], int):
        yield "dropped", None
    if isinstance(value, bool):
        yield from {"flipped": not value, "quoted": str(value).lower()}.items()
    elif isinstance(value, int):
        yield from {"negative": -1, "zero": 0, "huge": 200000, "quoted": str(value)}.items()
    elif isinstance(value, str):
        yield from for_text(value, path)
    elif isinstance(value, list):
        yield from {"empty": [], "duplicate": value + value[:1]}.items()
    else:
        yield "empty", {}
        if path[-1] in LABELS | {"data", "stringData"} or path[-1] in QUANTITIES:
            yield "bad-key", value | {"my key": next(iter(value.values()), "")}


def mistakes(value: Json, skip: tuple[str, ...], path: FieldPath = ()) -> Iterator[tuple[FieldPath, str, Json]]:
    """(path, label, new value) for every mistake at or below a field."""
    if path and path not in FIXED:
        yield from ((path, label, new) for label, new in for_value(value, path) if new != value)
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        if key != "clientConfig" and not (path[-1:] == ("template",) and key in skip):
            yield from mistakes(child, skip, (*path, key))


def rank(name: str, label: str) -> float:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6], "big") / WEIGHT.get(label, 1)
