"""JSON Patch."""

from interop.parity.api import Api
from interop.parity.cases.patching.patches import ARGS, op, patching
from interop.parity.kit.custom import Custom
from interop.parity.kit.objects import HOLD, POD, Objects, container, workload_spec
from interop.parity.kit.views import DATA, pick, version
from interop.parity.registry import case

on_map = patching("ConfigMap", "json", {"data": {"a": "1", "b": "2"}}, "data", "metadata.labels")
on_list = patching(
    "Deployment", "json", {"spec": workload_spec(container("main", args=["a", "b", "c"]))}, f"{POD}.containers.0.args"
)

on_map(
    "json_add_sets_or_overwrites_a_member",
    [op("add", "/data/c", "3")],
    [op("add", "/data/a", "9")],
    [op("add", "/data", {"z": "0"})],
)
on_map(
    "json_remove_needs_the_member_to_exist",
    [op("remove", "/data/a")],
    [op("remove", "/data")],
    [op("remove", "/data/z")],
)
on_map(
    "json_replace_of_a_missing_member_adds_it",
    [op("replace", "/data/a", "9")],
    [op("replace", "/data/z", "9")],
    [op("replace", "/metadata/labels", {"k": "v"})],
)
on_map(
    "json_parents_are_not_created",
    [op("add", "/metadata/labels/k", "v")],
    [op("replace", "/metadata/labels/k", "v")],
    [op("add", "/metadata/finalizers/-", HOLD)],
    [op("add", "/metadata/labels", {}), op("add", "/metadata/labels/k", "v")],
)
on_map(
    "json_move_and_copy_members",
    [op("move", "/data/c", source="/data/a")],
    [op("move", "/data/b", source="/data/a")],
    [op("copy", "/metadata/labels", source="/data"), op("remove", "/data/a")],
    [op("move", "/data/c", source="/nowhere/a")],
)
on_map(
    "json_test_for_null_means_absent",
    [op("test", "/metadata/labels", None), op("add", "/metadata/labels", {"k": "v"})],
    [op("test", "/data/a", None)],
    [op("test", "/data/z", "1")],
)
on_map(
    "json_result_must_fit_the_kind",
    [op("add", "/data/a", 1)],
    [op("replace", "/data", ["a"])],
    [op("add", "/data/no spaces", "1")],
)
on_map(
    "json_malformed_documents",
    "[{",
    op("add", "/data/c", "3"),
    ["add"],
    [op("append", "/data/c", "3")],
    [{"op": "add", "value": "3"}],
    [op("move", "/data/c")],
)
on_map("json_at_most_ten_thousand_operations", [op("add", "/data/c", "3")] * 10000, [op("add", "/data/c", "3")] * 10001)

on_list("json_add_inserts_into_a_list", *([op("add", f"{ARGS}/{at}", "x")] for at in (0, 2, 3, "-")))
on_list(
    "json_list_operations_see_earlier_ones",
    [op("remove", f"{ARGS}/0"), op("remove", f"{ARGS}/1")],
    [op("add", f"{ARGS}/0", "x"), op("replace", f"{ARGS}/1", "y")],
    [op("move", f"{ARGS}/2", source=f"{ARGS}/0")],
    [op("copy", f"{ARGS}/-", source=f"{ARGS}/0")],
)
on_list(
    "json_negative_indexes_count_from_the_end",
    [op("remove", f"{ARGS}/-1")],
    [op("add", f"{ARGS}/-1", "x")],
    [op("add", f"{ARGS}/-2", "x")],
    [op("remove", f"{ARGS}/-4")],
)
on_list(
    "json_indexes_out_of_range",
    [op("add", f"{ARGS}/4", "x")],
    [op("replace", f"{ARGS}/3", "x")],
    [op("remove", f"{ARGS}/3")],
    [op("remove", f"{ARGS}/-")],
    [op("add", f"{ARGS}/first", "x")],
)
on_list(
    "json_test_compares_whole_values_with_defaults_filled_in",
    [
        op("test", ARGS, ["a", "b", "c"]),
        op("test", "/spec/replicas", 1),
        op("test", "/spec/selector", {"matchLabels": {"app": "demo"}}),
        op("remove", f"{ARGS}/1"),
    ],
    [op("test", ARGS, ["c", "b", "a"])],
    [op("test", "/spec/replicas", "1")],
)


@case
def json_failed_test_undoes_earlier_operations(api: Api) -> None:
    maps = Objects(api, "ConfigMap", DATA)
    maps.given("a", data={"k": "1"})
    maps.patch("a", [op("add", "/data/new", "x"), op("test", "/data/k", "2")], "json")
    maps.get("a")


@case
def json_pointer_escapes(api: Api) -> None:
    maps = Objects(api, "ConfigMap", pick("metadata.annotations"))
    maps.given("a", {"annotations": {"example.com/old": "1"}})
    maps.patch(
        "a",
        [op("move", "/metadata/annotations/example.com~1new", source="/metadata/annotations/example.com~1old")],
        "json",
    )
    widgets = Custom(api)
    widgets.create("a", {}, record=False)
    widgets.patch(
        "a", [op("add", f"/spec/{key}", key) for key in ("a~0b", "~01", "~10", "0", "-")], "json", keep=pick("spec")
    )


@case
def json_resource_version_as_a_guard(api: Api) -> None:
    maps, path = Objects(api, "ConfigMap", DATA), "/metadata/resourceVersion"
    first = version(maps.given("a", data={"k": "0"}))
    maps.patch("a", [op("test", path, first), op("replace", "/data/k", "1")], "json")
    maps.patch("a", [op("test", path, first), op("replace", "/data/k", "2")], "json")
    maps.patch("a", [op("replace", path, first), op("replace", "/data/k", "3")], "json")
    maps.patch("a", [op("remove", path), op("replace", "/data/k", "4")], "json")
