"""JSON merge patch."""

from interop.parity.api import Api
from interop.parity.cases.patching.patches import in_pod, named, patching
from interop.parity.kit.custom import Custom
from interop.parity.kit.objects import POD, Objects, container, workload_spec
from interop.parity.kit.views import DATA, version
from interop.parity.registry import case

merged = patching(
    "ConfigMap",
    "merge",
    {"meta": {"labels": {"tier": "web"}}, "data": {"a": "1", "b": "2"}},
    "data",
    "metadata.labels",
    "metadata.annotations",
)

merged(
    "merge_adds_members_and_their_parents",
    {"data": {"b": "9", "c": "3"}, "metadata": {"annotations": {"k": "v"}}},
    {"data": {}},
)
merged(
    "merge_null_removes",
    {"data": {"a": None, "absent": None}},
    {"data": None},
    {"metadata": {"labels": {"tier": None}}},
    {"metadata": {"annotations": {"never": None, "k": "v"}}},
)
merged(
    "merge_cannot_change_identity",
    {"metadata": {"name": "other"}},
    {"metadata": {"namespace": "default"}},
    {"metadata": {"name": None}},
    {"kind": "Secret"},
    {"apiVersion": "v2"},
)
merged(
    "merge_result_must_fit_the_kind",
    {"data": {"a": 1}},
    {"data": "text"},
    {"metadata": {"labels": {"tier": "not valid"}}},
)
merged("merge_malformed_documents", '{"data":', "", "[]", "data:\n  c: '3'\n")

patching(
    "Deployment",
    "merge",
    {"spec": workload_spec(container("a", args=["x"]), container("b"))},
    f"{POD}.containers.*.name",
    f"{POD}.containers.*.args",
)(
    "merge_replaces_lists_whole",
    in_pod(containers=[container("a")]),
    in_pod(containers=named("a")),
    in_pod(containers=[]),
)
patching(
    "Deployment",
    "merge",
    {"spec": workload_spec(replicas=5, minReadySeconds=5)},
    "spec.replicas",
    "spec.minReadySeconds",
    "metadata.generation",
)("merge_null_brings_the_default_back", {"spec": {"replicas": None, "minReadySeconds": None}})
patching("Deployment", "merge", {}, "metadata.creationTimestamp", "metadata.generation")(
    "merge_cannot_set_what_the_server_owns",
    {"metadata": {"creationTimestamp": "2001-01-01T00:00:00Z"}},
    {"metadata": {"generation": 7}},
    {"metadata": {"deletionTimestamp": "2001-01-01T00:00:00Z"}},
    {"metadata": {"uid": "00000000-0000-4000-8000-000000000000"}},
)


@case
def resource_version_in_a_patch_is_a_precondition(api: Api) -> None:
    maps = Objects(api, "ConfigMap", DATA)
    for style in ("merge", "strategic-merge"):
        first = version(maps.given(style))
        for value, seen in enumerate((first, first, None)):
            maps.patch(style, {"metadata": {"resourceVersion": seen}, "data": {"k": str(value)}}, style)


@case
def merge_on_free_form_values(api: Api) -> None:
    widgets = Custom(api)
    widgets.create("a", {"text": "x", "map": {"a": 1}, "deep": {"a": {"b": 1, "c": 2}}}, record=False)
    widgets.patch(
        "a",
        {
            "spec": {
                "text": {"now": "a map", "gone": None},
                "map": [1, None],
                "deep": {"a": {"b": None}},
                "big": 2**53 + 1,
            }
        },
    )
    widgets.patch("a", {"spec": {"deep": {"a": {"c": None}}}})
