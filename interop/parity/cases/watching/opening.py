"""Where a watch starts, and what happens while it is open."""

import time
from concurrent.futures import ThreadPoolExecutor

from interop.client import Json
from interop.parity.api import Api
from interop.parity.cases.watching.stream import Stream, by_name, now, relabel
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import bare, event, pick, version
from interop.parity.registry import case, case_named


@case
def replays_what_followed_a_list(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("before")
    start = now(maps)
    maps.given("a", data={"key": "1"})
    maps.edit("a", {"data": {"key": "2"}})
    maps.remove("a")
    maps.watch(3, bare, **start)


@case
def starts_after_the_version_of_a_write(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    created = maps.given("a", data={"key": "1"})
    for value in "234":
        maps.edit("a", {"data": {"key": value}})
    maps.watch(3, event("data.key"), resourceVersion=version(created))


@case
def resumes_from_any_event(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    start = now(maps)
    maps.given("a")
    maps.remove("a")
    maps.given("a")
    maps.given("end")
    events = maps.watch(4, **start)
    for seen in (1, 2, 3):
        maps.watch(4 - seen, resourceVersion=version(events[seen - 1]["object"]))


def open_amid_writes(maps: Objects, **start: Json) -> Stream:
    """Opens a watch while a config map in another namespace keeps changing.

    With no version the reference waits for its cache of the kind to reach the newest version in
    the store. On etcd 3.4 only a write to that kind moves the cache.
    """
    api = maps.api
    Objects(api, "Namespace").given(f"{api.ns}-2")
    elsewhere = Objects(api, "ConfigMap", namespace=f"{api.ns}-2")
    elsewhere.given("clock")
    with ThreadPoolExecutor(1) as pool:
        opening = pool.submit(Stream, api, maps.path, **start)
        api.until(lambda: relabel(elsewhere, "clock", at=str(time.monotonic())) and opening.done())
    return opening.result()


def initial_state(name: str, **start: Json) -> None:
    @case_named(name)
    def _(api: Api) -> None:
        maps = Objects(api, "ConfigMap")
        for member in ("b", "gone", "a"):
            maps.given(member, data={"key": "old"})
        maps.remove("gone")
        maps.settle(maps.edit("b", {"data": {"key": "new"}}))
        with open_amid_writes(maps, **start) as stream:
            api.note("at first", list(map(event("data.key"), by_name(stream.take(2)))))
            maps.remove("a")
            api.note("then", list(map(event(), stream.take(1))))


initial_state("no_version_starts_with_the_present_state_as_added")
initial_state("version_zero_starts_with_the_present_state_as_added", resourceVersion="0")


@case
def old_version_is_replayed_or_expires_inside_the_stream(api: Api) -> None:
    """How much history a server keeps is its own choice; how it says that it has none is not."""
    maps = Objects(api, "ConfigMap")
    maps.given("a")
    with Stream(api, maps.path, resourceVersion="1") as stream:
        (first,) = stream.take(1)
        if first["type"] == "ERROR":
            said = pick("kind", "status", "code", "reason")(first["object"])
            sound = list(said.values()) == ["Status", "Failure", 410, "Expired"] and not stream.rest()
        else:
            sound = event()(first) == {"type": "ADDED", "metadata.name": "a"}
    api.note("either a replay or 410 Expired and the end", sound)


@case
def version_that_is_not_a_number_is_refused(api: Api) -> None:
    """The reference answers 500, which no client relies on, so the code counts as wording."""
    maps = Objects(api, "ConfigMap")
    for wrong in ("abc", "-1"):
        query = {"watch": "true", "resourceVersion": wrong, "timeoutSeconds": 1}
        reply = api.get(maps.path, query=query, record=False)
        api.note(wrong, {"refused": reply.code >= 400, "~code": reply.code} | pick("kind", "status")(reply.json))


@case
def bad_options_are_refused_before_the_stream_starts(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.watch(1, labelSelector="tier in web")
    maps.watch(1, fieldSelector="data.key=1")
    maps.watch(1, timeoutSeconds="soon")
    maps.watch(1, resourceVersionMatch="Exact", **now(maps))


@case
def events_are_sent_as_they_happen(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    with Stream(api, maps.path, **now(maps)) as stream:
        api.note(
            "headers, before any event",
            [stream.response.headers[name] for name in ("Content-Type", "Transfer-Encoding")],
        )
        for write in (maps.given, lambda name: relabel(maps, name, k="v"), maps.remove):
            write("a")
            api.note("next", event()(*stream.take(1)))


@case
def timeout_ends_the_stream_without_an_error(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    start = now(maps)
    maps.given("a")
    began = time.monotonic()
    with Stream(api, maps.path, timeoutSeconds=2, **start) as stream:
        api.note("events", list(map(event(), stream.rest())))
    api.note("it waited", time.monotonic() - began > 1.5)


@case
def bookmarks_only_mark_progress(api: Api) -> None:
    """A server need not send any."""
    maps = Objects(api, "ConfigMap")
    start = now(maps)
    maps.given("a")
    with Stream(api, maps.path, allowWatchBookmarks="true", timeoutSeconds=4, **start) as stream:
        events = stream.rest()
    numbers = [int(version(e["object"])) for e in events]
    api.note("changes", [event()(e) for e in events if e["type"] != "BOOKMARK"])
    api.note("versions never fall", numbers == sorted(numbers))
    api.note("all of the watched kind", {e["object"]["kind"] for e in events} == {"ConfigMap"})


@case
def watchers_agree_on_the_order_of_concurrent_writes(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    start, namespace = now(maps), api.ns

    def write(name: str) -> None:
        client = Api(api.server)
        own = Objects(client, "ConfigMap", namespace=namespace)
        own.given(name, data={"n": "0"})
        for number in range(1, 9):
            own.edit(name, {"data": {"n": str(number)}})
        client.close()  # deletes the object

    with Stream(api, maps.path, **start) as live, ThreadPoolExecutor(3) as pool:
        list(pool.map(write, "abc"))
        events = live.take(30)
    numbers = [int(version(e["object"])) for e in events]
    api.note("versions ascend", numbers == sorted(set(numbers)))
    api.note("a replay is the same", api.watch(maps.path, 30, query=start, record=False) == events)
    api.note(
        "by object",
        {
            name: [f"{e['type']} {e['object']['data']['n']}" for e in events if e["object"]["metadata"]["name"] == name]
            for name in "abc"
        },
    )
