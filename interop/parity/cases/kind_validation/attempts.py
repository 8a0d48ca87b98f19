"""Which mistakes are tried."""

from collections.abc import Mapping

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.cases.kind_validation.mistakes import mistakes, rank
from interop.parity.kit.kinds import dry_run, near
from interop.parity.kit.samples import SAMPLES, edited, load, rows
from interop.parity.registry import register

NAMES = {"dotted": "web.$id", "colon": "Team:$id", "digit-first": "1-$id", "64-long": "$id" + "x" * 55}
UNANSWERED = {"Job.spec.completions=dropped"}  # the reference server drops the connection

WHOLE = {"Deployment", "StatefulSet", "PodTemplate"}  # only these vary their pod template too


def attempt(api: Api, obj: Object, changes: Mapping[Json, Json]) -> None:
    dry_run(api, edited(obj, changes), keep=near(changes))


def generated(name: str, share: int) -> None:
    found = {
        f"{name}.{'.'.join(map(str, path))}={label}": (label, {path: new})
        for path, label, new in mistakes(SAMPLES[name], () if name in WHOLE else ("spec",))
    }
    for title in sorted(found.keys() - UNANSWERED, key=lambda title: rank(title, found[title][0]))[:share]:
        register(__name__, title, attempt, SAMPLES[name], found[title][1])


def misnamed(name: str) -> None:
    """One shape of name for each kind."""
    titles = {f"{name.removesuffix(':minimal')}.metadata.name={label}": text for label, text in NAMES.items()}
    title = min(titles, key=lambda title: rank(title, ""))
    register(__name__, title, attempt, SAMPLES[name], {"metadata.name": titles[title]})


for name, share in load(__file__, "shares.yaml").items():
    generated(name, share)
for name in SAMPLES:
    if name.endswith(":minimal"):
        misnamed(name)
for name, obj, changes in rows(load(__file__, "written.yaml")):
    register(__name__, name, attempt, obj, changes)
