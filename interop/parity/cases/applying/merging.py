"""How lists, maps and structs merge."""

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.cases.applying.requests import refused
from interop.parity.cases.applying.subject import (
    MAIN,
    REPLICAS,
    Subject,
    config_map,
    deployment,
    in_main,
    in_pod,
    overlay,
    tracked,
    with_main,
)
from interop.parity.kit.objects import POD, env, workload_spec
from interop.parity.kit.views import at, owners_of, pick
from interop.parity.registry import case, case_named


@case
def keyed_list_items_have_their_own_owners(api: Api) -> None:
    subject = deployment(api, tracked(f"{POD}.containers.0.env"))
    subject.apply("one", spec=with_main(env=env(A="1")))
    subject.apply("two", spec=in_main(env=env(B="2")))
    subject.apply("two", spec=in_main(env=env(A="2", B="2")))
    subject.apply("one", spec=with_main())


@case
def applied_order_wins_and_other_items_keep_their_place(api: Api) -> None:
    subject = deployment(api, lambda body: at(body, f"{POD}.containers.0.env.*.name"))
    for manager, names in (
        ("one", "ABC"),
        ("two", "XY"),
        ("one", "CAB"),
        ("one", "NCAB"),
        ("two", "YAX"),
        ("one", "BMN"),
    ):
        variables = env(**dict.fromkeys(names, "1"))
        subject.apply(manager, spec=(with_main if manager == "one" else in_main)(env=variables))


@case
def default_completes_the_key_of_a_port(api: Api) -> None:
    subject = deployment(api, tracked(f"{POD}.containers.0.ports"))
    subject.apply("one", spec=with_main(ports=[{"containerPort": 53, "name": "dns"}]))
    subject.apply("two", spec=in_main(ports=[{"containerPort": 53, "protocol": "UDP"}]))
    subject.apply("two", spec=in_main(ports=[{"containerPort": 53, "protocol": "TCP", "name": "other"}]))


@case
def list_items_need_distinct_keys(api: Api) -> None:
    subject = deployment(api, pick(f"{POD}.containers.0.env"))
    subject.apply("one", spec=with_main(env=env(A="1")))
    refused(api, subject, subject.objects.part("a", spec=with_main(env=env(A="1") + env(A="2"))))
    refused(api, subject, subject.objects.part("a", spec=with_main(env=[{"value": "1"}])))
    refused(api, subject, subject.objects.part("a", {"finalizers": ["x.io/a"] * 2}, spec=with_main()))
    subject.get()


@case
def repeated_keys_stored_by_an_update_survive_until_applied_over(api: Api) -> None:
    subject = deployment(api, owners_of([*MAIN, "f:env", 'k:{"name":"A"}'], f"{POD}.containers.0.env"))
    subject.create("creator", spec=with_main(env=env(A="1") + env(A="2")))
    subject.apply("one", spec=in_main(env=env(B="1")))
    subject.apply("one", spec=in_main(env=env(A="3")))
    subject.apply("one", spec=in_main(env=env(A="3")), force=True)


@case
def set_members_have_their_own_owners(api: Api) -> None:
    subject = config_map(api, "metadata.finalizers")
    subject.apply("one", {"finalizers": ["x.io/a", "x.io/shared"]})
    subject.apply("two", {"finalizers": ["x.io/shared", "x.io/b"]})
    subject.apply("one")


def atomic(name: str, path: str, keys: list[str], first: Object, second: Object) -> None:
    @case_named(name)
    def _(api: Api) -> None:
        subject = deployment(api, owners_of(keys, path))
        subject.apply("one", spec=overlay(workload_spec(), first))
        subject.apply("two", spec=second)
        subject.apply("two", spec=second, force=True, keep=tracked(path))


atomic(
    "atomic_list_has_one_owner",
    f"{POD}.containers.0.args",
    [*MAIN, "f:args"],
    in_main(args=["a"]),
    in_main(args=["a", "b"]),
)
atomic(
    "atomic_map_has_one_owner",
    f"{POD}.nodeSelector",
    [*MAIN[:3], "f:nodeSelector"],
    in_pod(nodeSelector={"a": "1"}),
    in_pod(nodeSelector={"b": "2"}),
)
atomic(
    "atomic_struct_has_one_owner",
    f"{POD}.containers.0.env",
    [*MAIN, "f:env", 'k:{"name":"A"}', "f:valueFrom", "f:secretKeyRef"],
    in_main(env=[{"name": "A", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k", "optional": True}}}]),
    in_main(env=[{"name": "A", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}]),
)


@case
def owner_references_are_atomic_items_keyed_by_uid(api: Api) -> None:
    def owner(uid: str, **fields: Json) -> Object:
        return {"ownerReferences": [{"apiVersion": "v1", "kind": "Node", "name": "n", "uid": uid} | fields]}

    subject = config_map(api, "metadata.ownerReferences")
    subject.apply("one", owner("first"))
    subject.apply("two", owner("second"))
    subject.apply("two", owner("first", controller=True))


@case
def empty_map_is_owned_but_clears_nothing(api: Api) -> None:
    subject = config_map(api, "data", "metadata.labels", "metadata.finalizers")
    subject.apply("one", data={"a": "1"})
    subject.apply("two", {"labels": {}, "finalizers": []}, data={})
    subject.apply("one", data={})


@case
def null_drops_own_members_and_leaves_those_of_others(api: Api) -> None:
    subject = config_map(api)
    subject.apply("one", data={"a": "1"})
    subject.apply("two", data={"b": "2"})
    subject.apply("two", data=None)


@case
def null_for_a_scalar_is_a_value_that_can_conflict(api: Api) -> None:
    subject = deployment(api, REPLICAS)
    subject.apply("one", spec=workload_spec(replicas=5))
    subject.apply("two", spec={"replicas": None})
    subject.apply("two", spec={"replicas": None}, force=True)


@case
def zero_values_from_typed_clients(api: Api) -> None:
    subject = deployment(api, tracked("spec.paused", "spec.strategy.type", "status"))
    spec = overlay(
        with_main(resources={}),
        {"strategy": {}, "paused": False, "template": {"metadata": {"creationTimestamp": None}}},
    )
    subject.apply("one", {"creationTimestamp": None}, spec=spec, status={})


@case
def string_data_is_owned_as_written_so_dropping_it_removes_nothing(api: Api) -> None:
    subject = Subject(api, "Secret", tracked("data", "stringData"))
    subject.apply("one", stringData={"a": "1", "b": "1"})
    subject.apply("one", stringData={"a": "2"})
