"""Strategic merge patch."""

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.cases.patching.patches import in_pod, named, op, patching
from interop.parity.kit.custom import Custom
from interop.parity.kit.objects import POD, Objects, container, env, workload_spec
from interop.parity.kit.schemas import INTEGER, STRING, struct
from interop.parity.kit.views import pick
from interop.parity.registry import case, case_named

THREE = {"spec": workload_spec(container("a", env=env(X="1", Y="2")), container("b"), container("c"))}
in_order = patching("Deployment", "strategic-merge", THREE, f"{POD}.containers.*.name", f"{POD}.containers.*.image")
finalizers = patching(
    "ConfigMap", "strategic-merge", {"meta": {"finalizers": ["x.io/a", "x.io/b", "x.io/c"]}}, "metadata.finalizers"
)


def order(*names: str, **fields: Json) -> Object:
    return in_pod(**{"$setElementOrder/containers": named(*names)}, **fields)


def refusing(name: str, *patches: Object) -> None:
    """The reference server answers these with 500. Any refusal will do, so the code is wording."""

    @case_named(name)
    def _(api: Api) -> None:
        deployments = Objects(api, "Deployment", pick("spec.replicas", "metadata.generation"))
        deployments.given("a", **THREE)
        for patch in patches:
            reply = api.patch(f"{deployments.path}/a", patch, "strategic-merge", record=False)
            api.note("PATCH", {"refused": reply.code >= 400, "~code": reply.code})
        deployments.patch("a", {"spec": {"replicas": 2}}, "strategic-merge")


in_order(
    "strategic_merges_list_items_by_key", in_pod(containers=[{"name": "b", "image": "new"}]), in_pod(containers=[])
)
in_order(
    "strategic_new_items_go_first",
    in_pod(containers=[container("n")]),
    in_pod(containers=[container("n"), container("m")]),
)
in_order(
    "strategic_items_keep_the_order_of_the_patch",
    in_pod(containers=named("c", "a")),
    in_pod(containers=[*named("b"), container("n")]),
    in_pod(containers=[container("n"), *named("c")]),
    in_pod(containers=[*named("c"), container("n"), *named("b")]),
)
in_order(
    "strategic_delete_directive_removes_an_item",
    in_pod(containers=[{"name": "b", "$patch": "delete"}]),
    in_pod(containers=[{"name": "absent", "$patch": "delete"}]),
    in_pod(containers=[{"name": "a", "$patch": "delete"}, container("n")]),
)
in_order(
    "strategic_replace_directive_replaces_a_list",
    in_pod(containers=[container("n"), {"$patch": "replace"}, container("b", image="new")]),
)
in_order(
    "strategic_set_element_order",
    order("c", "a", "b"),
    order("a", "n", "b", "c", containers=[container("n")]),
    order("c", "a", containers=[{"name": "b", "$patch": "delete"}]),
)
in_order(
    "strategic_element_order_may_be_partial",
    order("c", "a"),
    order("c", "b"),
    order("c", "absent", "b", "a"),
    order("a", "n", containers=[container("n")]),
)
in_order("strategic_malformed_documents", '{"spec":', "[]", {"spec": {"$retainKeys": "replicas"}})
refusing(
    "strategic_element_order_must_agree_with_the_patch",
    order("a", "b", "c", containers=[container("n")]),
    order("a", "b", containers=named("b", "a")),
)
refusing(
    "strategic_item_needs_its_merge_key",
    in_pod(containers=[{"image": "new"}]),
    in_pod(containers=[{"$patch": "delete"}]),
)
refusing(
    "strategic_unknown_directive", {"spec": {"$patch": "mend"}}, in_pod(containers=[{"name": "a", "$patch": "mend"}])
)
finalizers(
    "strategic_merges_finalizers_as_a_set",
    *({"metadata": {"finalizers": value}} for value in (["x.io/n"], ["x.io/b", "x.io/n", "x.io/n"], [], None)),
)
finalizers(
    "strategic_deletes_from_and_orders_a_primitive_list",
    {"metadata": {"$deleteFromPrimitiveList/finalizers": ["x.io/b", "x.io/absent"]}},
    {"metadata": {"$setElementOrder/finalizers": ["x.io/c", "x.io/a", "x.io/b"]}},
    {
        "metadata": {
            "$deleteFromPrimitiveList/finalizers": ["x.io/a"],
            "finalizers": ["x.io/n"],
            "$setElementOrder/finalizers": ["x.io/b", "x.io/c", "x.io/n"],
        }
    },
)

patching("Deployment", "strategic-merge", THREE, f"{POD}.containers.*.env")(
    "strategic_merges_nested_lists",
    in_pod(containers=[{"name": "a", "env": env(Y="9", Z="3")}, {"name": "b", "env": env(X="1")}]),
    in_pod(containers=[{"name": "a", "env": [{"name": "X", "value": None}]}]),
    in_pod(containers=[{"name": "a", "env": None}]),
)
patching(
    "Deployment",
    "strategic-merge",
    {
        "spec": workload_spec(
            container("a", args=["x", "y"]), pod={"tolerations": [{"key": "old", "operator": "Exists"}]}
        )
    },
    f"{POD}.containers.0.args",
    f"{POD}.tolerations",
)(
    "strategic_replaces_lists_that_have_no_merge_key",
    in_pod(containers=[{"name": "a", "args": ["z"]}], tolerations=[{"key": "new", "operator": "Exists"}]),
)
patching(
    "Deployment",
    "strategic-merge",
    {"spec": workload_spec(container("a", ports=[{"containerPort": 53, "protocol": "TCP"}]))},
    f"{POD}.containers.0.ports",
)(
    "strategic_ports_merge_by_number_alone",
    in_pod(containers=[{"name": "a", "ports": [{"containerPort": 53, "protocol": "UDP"}]}]),
)
patching("ConfigMap", "strategic-merge", {"data": {"a": "1", "b": "2"}}, "data")(
    "strategic_directives_on_a_map",
    {"data": {"a": None, "c": "3"}},
    {"data": {"$patch": "replace", "c": "3"}},
    {"data": {"$patch": "delete"}},
)
patching("Deployment", "strategic-merge", {}, "spec.strategy")(
    "strategic_retain_keys_clears_the_other_members",
    {"spec": {"strategy": {"type": "Recreate"}}},
    {"spec": {"strategy": {"$retainKeys": ["type"], "type": "Recreate"}}},
    {"spec": {"strategy": {"$retainKeys": ["type", "rollingUpdate"], "rollingUpdate": {"maxSurge": 3}}}},
    {"spec": {"strategy": {"$retainKeys": ["rollingUpdate"], "type": "Recreate"}}},
)
patching(
    "Deployment",
    "strategic-merge",
    {"spec": workload_spec(pod={"volumes": [{"name": name, "emptyDir": {}} for name in "vw"]})},
    f"{POD}.volumes",
)(
    "strategic_retain_keys_switches_a_volume_source",
    in_pod(
        volumes=[
            {"name": "v", "$retainKeys": ["name", "persistentVolumeClaim"], "persistentVolumeClaim": {"claimName": "c"}}
        ]
    ),
)


@case
def custom_resources_take_every_style_but_strategic(api: Api) -> None:
    widgets = Custom(api, struct(n=INTEGER), status=struct(phase=STRING), subresources={"status": {}})
    widgets.create("a", {"n": 0}, record=False)
    for name in ("a", "a/status"):
        widgets.patch(name, {"spec": {"n": 1}, "status": {"phase": "One"}}, "strategic-merge")
        widgets.patch(name, [op("add", "/spec/n", 2), op("add", "/status", {"phase": "Two"})], "json")
