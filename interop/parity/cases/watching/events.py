"""What makes an event, and how events are written."""

from interop.parity.api import Api
from interop.parity.cases.watching.stream import DELETION, Stream, by_name, now
from interop.parity.kit.media import METADATA, PROTOBUF, TABLE
from interop.parity.kit.objects import HOLD, Objects, pod_spec
from interop.parity.kit.protobuf import field, string_map, text, unwrap
from interop.parity.kit.views import bare, event, pick, table, version
from interop.parity.registry import case


@case
def event_holds_what_the_write_returned(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    start = now(deployments)
    written = [deployments.given("a"), deployments.edit("a", {"spec": {"replicas": 3}})]
    events = deployments.watch(2, event("kind", "apiVersion"), **start)
    api.note("the same objects", [e["object"] == body for e, body in zip(events, written, strict=True)])


@case
def deleted_carries_the_last_state_with_a_new_version(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    maps.given("a", {"labels": {"k": "v"}}, data={"key": "first"})
    last = maps.edit("a", {"data": {"key": "last"}})
    maps.remove("a")
    (gone,) = maps.watch(1, bare, resourceVersion=version(last))
    api.note("version moved on", int(version(gone["object"])) > int(version(last)))


@case
def no_op_writes_send_nothing(api: Api) -> None:
    maps = Objects(api, "ConfigMap", pick("data"))
    created = maps.given("a", data={"key": "1"})
    maps.put("a", created)
    maps.patch("a", {"data": {"key": "1"}})
    maps.patch("a", [], "json")
    maps.given("end")
    maps.watch(1, resourceVersion=version(created))


@case
def dry_runs_and_refused_writes_send_nothing(api: Api) -> None:
    maps = Objects(api, "ConfigMap", pick("kind"))
    created = maps.given("a")
    maps.create(maps.new("b"), dryRun="All")
    maps.patch("a", {"data": {"key": "1"}}, dryRun="All")
    maps.delete("a", dryRun="All")
    maps.create(maps.new("a"))
    maps.given("end")
    maps.watch(1, resourceVersion=version(created))


@case
def subresource_writes_modify_the_parent(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    created = deployments.given("a")
    deployments.edit("a/scale", {"spec": {"replicas": 4}})
    deployments.edit("a/status", {"status": {"replicas": 2}})
    deployments.watch(
        2, event("kind", "spec.replicas", "status", "metadata.generation"), resourceVersion=version(created)
    )


@case
def delete_collection_sends_an_event_for_each_object(api: Api) -> None:
    secrets = Objects(api, "Secret")
    for name in "abc":
        secrets.given(name)
    start = now(secrets)
    secrets.remove("")
    events = by_name(api.watch(secrets.path, 3, query=start, record=False))
    api.note("events", list(map(event(), events)))
    api.note("distinct versions", len({version(e["object"]) for e in events}))


@case
def removing_the_last_finalizer_sends_only_deleted(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    created = maps.given("a", {"finalizers": [HOLD, "example.com/other"]})
    maps.remove("a")
    maps.remove("a")
    maps.edit("a", {"metadata": {"finalizers": [HOLD]}})
    maps.edit("a", {"metadata": {"finalizers": None}})
    maps.given("end")
    maps.watch(4, DELETION, resourceVersion=version(created))


@case
def graceful_pod_deletion_modifies_before_it_deletes(api: Api) -> None:
    pods = Objects(api, "Pod")
    created = pods.given("a", spec=pod_spec(nodeName=api.id))
    pods.remove("a")
    pods.remove("a?gracePeriodSeconds=0")
    pods.given("end")
    pods.watch(4, event("metadata.deletionGracePeriodSeconds"), resourceVersion=version(created))


@case
def metadata_only_events(api: Api) -> None:
    secrets = Objects(api, "Secret")
    start = now(secrets)
    secrets.given("a", {"labels": {"k": "v"}}, stringData={"key": "1"})
    secrets.edit("a", {"stringData": {"key": "2"}})
    secrets.remove("a")
    secrets.watch(3, bare, METADATA, **start)


@case
def table_events_name_the_columns_once(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    start = now(maps)
    maps.given("a")
    maps.edit("a", {"data": {"x": "1", "y": "2"}})
    maps.remove("a")
    maps.watch(3, lambda e: [e["type"], table(e["object"])], TABLE, **start)


@case
def protobuf_events_are_length_prefixed(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    start = now(maps)
    maps.given("a", data={"key": "1"})
    maps.edit("a", {"data": {"key": "2"}})
    maps.remove("a")
    with Stream(api, maps.path, PROTOBUF, **start) as stream:
        api.note("type", stream.response.headers["Content-Type"])
        for _ in range(3):
            frame = stream.frame()  # no envelope around the event, one around its object
            kind, message = unwrap(field(frame, 2, 1))
            api.note("event", [text(frame, 1), kind, text(message, 1, 1), string_map(message, 2)])
