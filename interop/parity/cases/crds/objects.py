"""Custom objects and their subresources."""

from interop.parity.api import Api
from interop.parity.cases.crds.parts import SCALED, column
from interop.parity.kit.custom import Custom, discovered
from interop.parity.kit.custom_views import cells, event_content, plain
from interop.parity.kit.media import TABLE
from interop.parity.kit.schemas import ANYTHING, INTEGER, STRING, array, ext, keyed, mapping, struct
from interop.parity.kit.views import names
from interop.parity.registry import case


@case
def object_life_cycle(api: Api) -> None:
    widgets = Custom(api)
    start = api.get(widgets.path())["metadata"]["resourceVersion"]
    created = widgets.create("a", {"n": 1}, keep=None).json
    api.put(widgets.path("a"), created | {"spec": {"n": 2}})
    api.put(widgets.path("a"), created | {"spec": {"n": 3}})
    api.get(widgets.path(), keep=plain)
    api.delete(widgets.path("a"))
    widgets.get("a")
    api.watch(widgets.path(), 3, query={"resourceVersion": start}, keep=event_content)


@case
def update_needs_a_resource_version_and_never_creates(api: Api) -> None:
    widgets = Custom(api)
    widgets.create("a", {})
    api.put(widgets.path("a"), widgets.new("a", {"n": 1}))
    api.put(widgets.path("b"), widgets.new("b", {"n": 1}))


@case
def type_and_name_of_an_object_are_checked(api: Api) -> None:
    widgets = Custom(api)
    widgets.create("dotted.name", {})
    widgets.create("Upper", {})
    widgets.create("a", {}, kind="Gadget")
    widgets.create("a", {}, apiVersion=f"{api.group}/v2")
    api.post(widgets.path(), {"metadata": {"name": "a"}})


@case
def cluster_scope_has_no_namespace(api: Api) -> None:
    zones = Custom(api, kind="Zone", scope="Cluster")
    zones.create("a", {}, metadata={"namespace": api.ns}, keep=plain)
    api.get(zones.path(), keep=names)
    api.get(f"/apis/{api.group}/v1/namespaces/{api.ns}/zones/a")
    api.note("resources", discovered(api, f"/apis/{api.group}/v1"))


@case
def generation_counts_changes_outside_metadata(api: Api) -> None:
    widgets = Custom(api, status=ANYTHING)
    widgets.create("a", {"n": 1}, metadata={"generation": 7}, status={"n": 1})
    widgets.patch("a", {"metadata": {"labels": {"a": "b"}}})
    widgets.set("a", n=1)
    widgets.set("a", n=2)
    widgets.patch("a", {"status": {"n": 2}})
    widgets.get("a/status")


@case
def status_subresource_splits_the_object(api: Api) -> None:
    widgets = Custom(api, status=struct(n=INTEGER), subresources={"status": {}})
    widgets.create("a", {"n": 1}, status={"n": 1})
    widgets.patch("a/status", {"metadata": {"labels": {"a": "b"}}, "spec": {"n": 2}, "status": {"n": 2}}, keep=None)
    widgets.patch("a", {"spec": {"n": 3}, "status": {"n": 3}})
    widgets.patch("a/status", {"status": {"n": "three"}})
    api.delete(widgets.path("a/status"))


@case
def scale_subresource_reads_and_writes_replicas(api: Api) -> None:
    widgets = Custom(api, struct(size=INTEGER), **SCALED)
    widgets.create("a", {"size": 2}, record=False)
    widgets.patch("a/status", {"status": {"size": 1, "pick": "app=a"}}, record=False)
    scale = widgets.get("a/scale", keep=None).json
    api.put(widgets.path("a/scale"), scale | {"spec": {"replicas": 5}}, keep=plain)
    api.put(widgets.path("a/scale"), scale | {"spec": {"replicas": 6}})
    widgets.patch("a/scale", {"spec": {"replicas": 0}})
    widgets.get("a")


@case
def scale_fields_are_validated(api: Api) -> None:
    widgets = Custom(api, struct(size=INTEGER | {"maximum": 5}), **SCALED)
    widgets.create("negative", {"size": -1})
    widgets.create("unset", {})
    widgets.get("unset/scale")
    widgets.patch("unset/scale", {"spec": {"replicas": 6}})
    widgets.patch("unset/scale", {"spec": {"replicas": 5}})


@case
def printer_columns_fill_a_table(api: Api) -> None:
    widgets = Custom(
        api,
        additionalPrinterColumns=[
            column("Size", "integer", ".spec.size"),
            column("On", "boolean", ".spec.on", priority=1),
            column("Ratio", "number", ".spec.ratio"),
            column("Tags", "string", ".spec.tags"),
            column("Ready", "string", '.spec.checks[?(@.type=="Ready")].status'),
            column("Since", "date", ".spec.since"),
        ],
    )
    widgets.create(
        "full",
        {
            "size": 3,
            "on": True,
            "ratio": 0.5,
            "tags": ["a", "b"],
            "since": "2015-01-01T00:00:00Z",
            "checks": [{"type": "Up", "status": "No"}, {"type": "Ready", "status": "Yes"}],
        },
        record=False,
    )
    widgets.create("mistyped", {"size": "3", "on": 1, "tags": 7}, record=False)
    api.get(widgets.path(), accept=TABLE, keep=cells)


@case
def default_table_has_name_and_age(api: Api) -> None:
    widgets = Custom(api)
    widgets.create("a", {}, record=False)
    widgets.get("a", accept=TABLE, keep=cells)


@case
def selectable_fields_filter_lists_and_watches(api: Api) -> None:
    widgets = Custom(
        api,
        struct(colour=STRING, size=INTEGER, other=STRING),
        selectableFields=[{"jsonPath": ".spec.colour"}, {"jsonPath": ".spec.size"}],
    )
    for name, spec in (("a", {"colour": "red", "size": 1}), ("b", {"colour": "blue", "size": 1}), ("c", {})):
        start = widgets.create(name, spec, record=False)["metadata"]["resourceVersion"]
    for selector in ("spec.colour=red", "spec.size=1,spec.colour!=red", "spec.colour=", "spec.other=x"):
        api.get(widgets.path(), query={"fieldSelector": selector}, keep=names)
    widgets.set("a", colour="blue")
    widgets.set("b", colour="red")
    api.watch(
        widgets.path(), 2, query={"fieldSelector": "spec.colour=red", "resourceVersion": start}, keep=event_content
    )


@case
def strategic_merge_patch_is_refused(api: Api) -> None:
    widgets = Custom(api)
    widgets.create("a", {"list": [1]}, record=False)
    widgets.patch("a", {"spec": {"list": [2]}}, "strategic-merge")
    widgets.patch("a", [{"op": "add", "path": "/spec/list/-", "value": 2}], "json")


@case
def protobuf_is_not_offered(api: Api) -> None:
    widgets, protobuf = Custom(api), "application/vnd.kubernetes.protobuf"
    widgets.create("a", {}, record=False)
    api.note("read", widgets.get("a", accept=protobuf, record=False).code)
    widgets.get("a", accept=f"{protobuf}, application/json")


@case
def apply_merges_list_items_by_key(api: Api) -> None:
    widgets = Custom(api, struct(ports=keyed(struct(name=STRING, port=INTEGER), "name")))
    widgets.apply("one", "a", {"ports": [{"name": "web", "port": 80}]})
    widgets.apply("two", "a", {"ports": [{"name": "dns", "port": 53}]})
    widgets.apply("two", "a", {"ports": [{"name": "web", "port": 81}]})
    widgets.apply("one", "a", {})


@case
def apply_shares_sets_but_not_atomic_values(api: Api) -> None:
    widgets = Custom(
        api,
        struct(
            set=array(STRING) | ext(list_type="set"), list=array(STRING), map=mapping(STRING) | ext(map_type="atomic")
        ),
    )
    widgets.apply("one", "a", {"set": ["a"], "list": ["a"], "map": {"a": "1"}})
    second = {"set": ["b"], "list": ["b"], "map": {"b": "2"}}
    widgets.apply("two", "a", second)
    widgets.apply("two", "a", second, force=True)


@case
def apply_refuses_unknown_fields_and_does_not_own_defaults(api: Api) -> None:
    widgets = Custom(api, struct(a=STRING, b=STRING | {"default": "d"}))
    widgets.apply("one", "a", {"a": "1", "stray": "1"})
    widgets.apply("one", "a", {"a": "1"})
