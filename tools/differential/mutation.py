"""The changes that are tried on each field of a sample."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from interop.client import Json
from tools.differential.sample import Sample
from tools.differential.tree import Path, dotted, walk

FIXED: set[Path] = {(), ("apiVersion",), ("kind",), ("metadata",)}

# The first form that matches a whole text adds its variants, in which {} stands for that text.
FORMS = {
    r"\d{4}-\d\d-\d\dT.*Z": ["2001-02-03T04:05:06Z", "2001-02-03T04:05:06.000007Z", "2001-02-03"],
    r"[\d.]{7,}/\d+|[\da-f]*:[\da-f:]*/\d+": [
        "192.0.2.0/24", "192.0.2.7/24", "192.000.2.0/24", "192.0.2.0/33", "192.0.2.7", "0.0.0.0/0",
        "2001:db8::/64", "2001:DB8:0::/64", "::ffff:192.0.2.0/120", " {}",
    ],
    r"(\d+\.){3}\d+|[\da-f]*:[\da-f]*:[\da-f:]*": [
        "192.0.2.99", "192.000.2.9", "0.0.0.0", "127.0.0.1", "224.0.0.9", "fe80::9", "2001:db8::9",
        "2001:DB8:0::9", "::ffff:192.0.2.9", "{}/32",
    ],
    r"\d+%": ["0%", "100%", "101%", "-1%", "7"],
    r"[\d.]+([mkMGT]|[KMGT]i)?": ["0", "-{}", "1500m", "100u", "900Ti", "7"],
    r"/.*": ["relative", "{}/..", "{}/../up", "{}//twice", "{}/./here", "{}:colon"],
    r"[A-Z][A-Za-z0-9]+": ["Sometimes"],
    r".*": ["/{}", "../{}", "{}.", "a.{}", "*.{}", "example.com/{}", "kubernetes.io/{}", "0{}", "192.0.2.9"],
}  # fmt: skip
# Whatever is done to a webhook's address, it stays on loopback.
URLS = ["", "http://127.0.0.1", "https://", "https://me@127.0.0.1", "https://127.0.0.1?a=b", "https://127.0.0.1#a"]
KEYS = ["", "Bad key", "plain", "example.com/other", "kubernetes.io/other", "x" * 64, "x" * 254]

# What every sample borrows for its metadata.
METADATA = {
    "annotations": {"example.com/note": "new"},
    "finalizers": ["plain"],
    "generateName": "Bad-",
    "generation": 7,
    "labels": {"example.com/mark": "new"},
}


@dataclass(frozen=True)
class Mutation:
    """A new value for one field. None drops the field."""

    path: Path
    label: str
    value: Json

    def __str__(self) -> str:
        return f"{dotted(self.path)}={self.label}"


def brief(value: Json) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=lambda _: "<absent>")
    return text if len(text) <= 70 else f"{text[:50]}...({len(text)})"


def for_text(text: str) -> Iterator[Json]:
    yield from ["", "other", "*", "Bad name!", f" {text} ", text.swapcase()]
    yield from (text.ljust(length, "x") for length in (64, 254, 1025, 33_000))
    variants = next(variants for form, variants in FORMS.items() if re.fullmatch(form, text, re.DOTALL))
    yield from (variant.replace("{}", text) for variant in variants)


def for_list(items: list[Json]) -> Iterator[tuple[str, Json]]:
    yield from {"empty": [], "duplicate": items + items[:1], "reversed": items[::-1]}.items()
    if items and len(json.dumps(items[0])) < 400:
        yield "crowded", items + items[:1] * 32


def for_map(members: dict[str, Json]) -> Iterator[tuple[str, Json]]:
    yield "empty", {}
    values = list(members.values())
    # Keys that are not written like field names belong to a map that takes any key.
    if values and not all(re.fullmatch(r"[a-z][A-Za-z0-9]*", key) for key in members):
        yield from ((f"key {brief(key)}", members | {key: values[0]}) for key in KEYS)


def for_value(path: Path, value: Json) -> Iterator[tuple[str, Json]]:
    yield "dropped", None
    scalars: list[Json] = []
    match value:
        case dict():
            yield from for_map(value)
        case list():
            yield from for_list(value)
        case bool():
            scalars = [not value]
        case int():
            scalars = [-1, 0, 1, value + 1, 101, 65_536, 2**31 - 1, "http"]
        case str():
            scalars = URLS if path[-1] == "url" else list(for_text(value))
    yield from ((brief(scalar), scalar) for scalar in scalars)


def place(path: Path) -> Path:
    """What a field has in common with the same field in other list items and samples."""
    return tuple(step for step in path if isinstance(step, str))


def mutations(sample: Sample, relatives: list[Sample]) -> Iterator[Mutation]:
    """Every mutation of a sample. Its relatives lend it their values, and the fields that it lacks."""
    lent: defaultdict[Path, list[Json]] = defaultdict(list, {("metadata",): [METADATA]})
    for relative in relatives:
        for path, value in walk(relative.body):
            lent[place(path)].append(value)
    for path, value in walk(sample.body):
        found = {} if path in FIXED else dict(for_value(path, value))
        for other in (other for other in lent[place(path)] if type(other) is type(value)):
            if isinstance(other, dict):
                found |= {f"plus {key}": value | {key: other[key]} for key in other if key not in value}
            elif isinstance(other, str) and path not in FIXED:
                found[brief(other)] = other
        yield from (Mutation(path, label, new) for label, new in found.items() if path and new != value)
