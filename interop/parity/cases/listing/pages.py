"""Pages and resource versions."""

from interop.parity.api import Api
from interop.parity.cases.listing.selectors import labelled
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import names, nothing, page, pick, version
from interop.parity.registry import case


@case
def pages_count_what_remains(api: Api) -> None:
    secrets, token = labelled(api), ""
    for _ in range(3):
        token = secrets.list(page, limit=2, **{"continue": token})["metadata"].get("continue")


@case
def limit_that_covers_everything(api: Api) -> None:
    secrets = labelled(api)
    for limit in (5, 6, 0, -1, "many"):
        secrets.list(page, limit=limit)


@case
def limit_may_change_between_pages(api: Api) -> None:
    secrets = labelled(api)
    token = {"continue": secrets.read(limit=1)["metadata"]["continue"]}
    secrets.list(page, limit=3, **token)
    secrets.list(page, **token)


@case
def pages_with_a_selector_do_not_count(api: Api) -> None:
    secrets = labelled(api)
    first = secrets.list(page, limit=2, labelSelector="tier!=web")
    secrets.list(page, limit=2, labelSelector="tier!=web", **{"continue": first["metadata"]["continue"]})


@case
def pages_come_from_one_snapshot(api: Api) -> None:
    secrets = labelled(api)
    first = secrets.list(page, limit=2).json
    secrets.remove("c")
    secrets.given("cc")
    secrets.edit("d", {"metadata": {"labels": {"tier": "changed"}}})
    rest = secrets.list(
        pick("items.*.metadata.name", "items.*.metadata.labels.tier"), **{"continue": first["metadata"]["continue"]}
    ).json
    api.note("same version", version(first) == version(rest))
    secrets.list()


@case
def bad_continue(api: Api) -> None:
    secrets = labelled(api)
    first = secrets.read(limit=1)
    token = {"continue": first["metadata"]["continue"]}
    secrets.list(names, **{"continue": "nonsense"})
    secrets.list(resourceVersion=version(first), **token)
    secrets.list(resourceVersion="0", resourceVersionMatch="NotOlderThan", **token)
    secrets.list(resourceVersion="0", **token)


@case
def exact_version_reads_the_past(api: Api) -> None:
    secrets = Objects(api, "Secret")
    secrets.given("a")
    secrets.given("b", {"labels": {"state": "old"}})
    then = version(secrets.read())
    secrets.remove("a")
    secrets.edit("b", {"metadata": {"labels": {"state": "new"}}})
    secrets.given("c")
    past = secrets.list(
        pick("items.*.metadata.name", "items.*.metadata.labels"), resourceVersion=then, resourceVersionMatch="Exact"
    ).json
    api.note("version asked for", version(past) == then)


@case
def version_with_a_limit_means_exact(api: Api) -> None:
    secrets = Objects(api, "Secret")
    then = version(secrets.given("a"))
    secrets.given("b")
    secrets.list(resourceVersion=then, limit=10)


@case
def not_older_than_sees_the_write(api: Api) -> None:
    secrets = Objects(api, "Secret")
    secrets.given("a")
    latest = version(secrets.given("b"))
    secrets.list(resourceVersion=latest, resourceVersionMatch="NotOlderThan")
    secrets.list(resourceVersion=latest)
    secrets.get("b", pick("metadata.name"), resourceVersion=latest)


@case
def version_zero_catches_up(api: Api) -> None:
    secrets = Objects(api, "Secret")
    secrets.given("b")
    secrets.settle(secrets.given("a"))
    secrets.list(resourceVersion="0")
    secrets.get("a", pick("metadata.name"), resourceVersion="0")


@case
def version_match_rules(api: Api) -> None:
    secrets = Objects(api, "Secret")
    secrets.list(resourceVersionMatch="NotOlderThan")
    secrets.list(resourceVersionMatch="Exact", resourceVersion="0")
    secrets.list(resourceVersionMatch="Newest", resourceVersion="1")
    secrets.list(sendInitialEvents="true")


@case
def version_that_is_not_a_number(api: Api) -> None:
    secrets = Objects(api, "Secret")
    secrets.list(resourceVersion="abc", resourceVersionMatch="Exact")


@case
def version_from_the_future(api: Api) -> None:
    Objects(api, "Secret").list(nothing, resourceVersion=str(2**62), resourceVersionMatch="NotOlderThan")


@case
def versions_grow_with_every_write(api: Api) -> None:
    secrets = Objects(api, "Secret")
    seen = [secrets.given("a"), secrets.given("b"), secrets.edit("a", {"data": {"k": ""}})]
    numbers = [int(version(body)) for body in seen]
    api.note("writes ascend", numbers == sorted(set(numbers)))
    api.note("list covers them", int(version(secrets.read())) >= numbers[-1])
