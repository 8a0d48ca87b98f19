"""Which objects a watch follows."""

from interop.parity.api import Api
from interop.parity.cases.watching.stream import Stream, now, relabel
from interop.parity.kit.objects import CustomObjects, Objects
from interop.parity.kit.views import bare, event, pick, version
from interop.parity.registry import case


@case
def label_selector_turns_changes_into_added_and_deleted(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    start = now(maps)
    maps.given("a", {"labels": {"tier": "db"}})
    relabel(maps, "a", tier="web")
    relabel(maps, "a", other="x")
    relabel(maps, "a", tier="cache")
    maps.remove("a")
    maps.given("end", {"labels": {"tier": "web"}})
    maps.watch(4, labelSelector="tier=web", **start)


@case
def leaving_a_selector_shows_the_old_state_at_the_new_version(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    created = maps.given("a", {"labels": {"tier": "web"}}, data={"key": "old"})
    left = maps.edit("a", {"metadata": {"labels": None}, "data": {"key": "new"}})
    (gone,) = maps.watch(1, event("metadata.labels", "data"), labelSelector="tier", resourceVersion=version(created))
    api.note("version of the write", version(gone["object"]) == version(left))


@case
def field_selector_follows_a_pod_through_its_phases(api: Api) -> None:
    pods = Objects(api, "Pod")
    start = now(pods)
    pods.given("a")
    for phase in ("Running", "Succeeded"):
        pods.edit("a/status", {"status": {"phase": phase}})
    pods.watch(2, event("status.phase"), fieldSelector="status.phase=Running", **start)
    pods.watch(3, event("status.phase"), fieldSelector="status.phase!=Succeeded", **start)


@case
def selector_filters_the_initial_state(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a", {"labels": {"tier": "db"}})
    maps.settle(maps.given("b", {"labels": {"tier": "web"}}))
    with Stream(api, maps.path, labelSelector="tier=web", resourceVersion="0") as stream:
        relabel(maps, "a", tier="web")
        api.note("events", list(map(event("metadata.labels"), stream.take(2))))


@case
def one_name_is_followed_across_deletion(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    with Stream(api, maps.path, fieldSelector="metadata.name=a", **now(maps)) as stream:
        for name in ("ab", "a"):
            maps.given(name)
            maps.remove(name)
        maps.given("a")
        api.note("events", list(map(event(), stream.take(3))))


@case
def watch_prefix_in_the_path_is_still_served(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    start = now(maps)
    maps.given("a")
    maps.given("b")
    path = f"/api/v1/watch/namespaces/{api.ns}/configmaps"
    api.watch(path, 2, query=start, keep=event())
    api.watch(f"{path}/b", 1, query=start, keep=event())


@case
def watch_parameter_needs_a_collection_and_a_true_value(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    start = now(maps)
    maps.given("a")
    maps.get("a", pick("kind"), watch="true")
    for off in ("false", "0"):
        maps.list(pick("kind"), watch=off)
    maps.watch(1, watch="1", **start)


@case
def all_namespaces_or_only_one(api: Api) -> None:
    Objects(api, "Namespace").given(f"{api.ns}-2")
    here, there = Objects(api, "ConfigMap"), Objects(api, "ConfigMap", namespace=f"{api.ns}-2")
    query = now(here) | {"labelSelector": f"run={api.id}"}
    for maps, name in ((there, "a"), (here, "a"), (there, "b"), (here, "end")):
        maps.given(name, {"labels": {"run": api.id}})
    api.watch(here.everywhere, 4, query=query, keep=event("metadata.namespace"))
    here.watch(2, event("metadata.namespace"), **query)


@case
def custom_resources(api: Api) -> None:
    widgets = CustomObjects(api, "Widget", subresources={"status": {}})
    start = now(widgets)
    widgets.given("a", spec={"size": 1})
    widgets.edit("a", {"spec": {"size": 2}})
    widgets.edit("a/status", {"status": {"ready": True}})
    widgets.remove("a")
    widgets.watch(4, bare, **start)
