"""Label and field selectors, and order."""

from interop.parity.api import Api
from interop.parity.kit.objects import Objects, pod_spec
from interop.parity.kit.views import bare, names, pick
from interop.parity.registry import case, case_named

LABELS = {
    "a": {"tier": "web", "rank": "1"},
    "b": {"tier": "db", "rank": "20"},
    "c": {"tier": "web", "rank": "high", "example.com/canary": "yes"},
    "d": {"tier": ""},
    "e": {},
}


def labelled(api: Api) -> Objects:
    secrets = Objects(api, "Secret")
    for name, labels in LABELS.items():
        secrets.given(name, {"labels": labels})
    return secrets


def selecting(name: str, parameter: str, *selectors: str) -> None:
    def select(secrets: Objects, selector: str) -> None:
        secrets.list(lambda body: {"selector": selector, "names": names(body)}, **{parameter: selector})

    @case_named(name)
    def _(api: Api) -> None:
        secrets = labelled(api)
        for selector in selectors:
            select(secrets, selector)


selecting("label_equals", "labelSelector", "tier=web", "tier==db", "tier=Web")
selecting("label_not_equals_includes_unlabelled", "labelSelector", "tier!=web")
selecting("label_in_and_notin", "labelSelector", "tier in (web,db)", "tier notin (web)")
selecting("label_exists_or_not", "labelSelector", "rank", "!rank", "example.com/canary")
selecting("label_empty_value", "labelSelector", "tier=", "tier!=", "tier in ()", "tier in (db,)")
selecting("label_compares_integers", "labelSelector", "rank>1", "rank<3", "rank>x")
selecting(
    "label_terms_are_anded",
    "labelSelector",
    "tier=web,rank=1",
    "tier=web,tier=db",
    " tier in ( web , db ) , ! example.com/canary ",
    "",
)
selecting(
    "label_syntax_errors", "labelSelector", "tier in web", "tier in (web", "=web", "tier=web,", "!tier=web", "tier web"
)
selecting("label_keys_and_values_are_validated", "labelSelector", "a/b/c=x", "tier=-x", "tier=" + "v" * 64)
selecting("field_name", "fieldSelector", "metadata.name=b", "metadata.name==b", "metadata.name!=b", "metadata.name=z")
selecting(
    "field_terms_are_anded",
    "fieldSelector",
    "metadata.name!=a,metadata.name!=e",
    "metadata.name=a,metadata.name=b",
    "metadata.namespace=default",
    "metadata.name=a,",
)
selecting(
    "field_errors", "fieldSelector", "metadata.uid=x", "metadata.name", "metadata.name in (a)", "metadata.name=a=b"
)


@case
def field_of_one_kind_only(api: Api) -> None:
    secrets = Objects(api, "Secret")
    secrets.given("a")
    secrets.given("b", type="example.com/x,y")
    secrets.list(fieldSelector="type=Opaque")
    secrets.list(fieldSelector=r"type=example.com/x\,y")
    Objects(api, "ConfigMap").list(fieldSelector="type=Opaque")


@case
def pod_fields(api: Api) -> None:
    pods = Objects(api, "Pod")
    pods.given("a", spec=pod_spec(nodeName=api.id, restartPolicy="Never"))
    pods.given("b")
    pods.edit("a/status", {"status": {"phase": "Running"}})
    for selector in (
        f"spec.nodeName={api.id}",
        "spec.nodeName=",
        "status.phase!=Running",
        "spec.restartPolicy=Never",
        "spec.hostNetwork=false",
        "spec.priority=0",
    ):
        pods.list(fieldSelector=selector)


@case
def labels_and_fields_together(api: Api) -> None:
    labelled(api).list(labelSelector="tier=web", fieldSelector="metadata.name!=a")


@case
def empty_list(api: Api) -> None:
    Objects(api, "Secret").list(bare)


@case
def items_carry_no_kind(api: Api) -> None:
    leases = Objects(api, "Lease")
    leases.given("a", spec={"holderIdentity": "one"})
    leases.list(bare)


@case
def order_is_by_name(api: Api) -> None:
    secrets = Objects(api, "Secret")
    for name in ("b", "a.b", "10", "ab", "a-b", "9", "a"):
        secrets.given(name)
    secrets.edit("9", {"metadata": {"labels": {"written": "last"}}})
    secrets.list()


@case
def all_namespaces(api: Api) -> None:
    for suffix, members in (("b", "a"), ("a", "zy")):
        Objects(api, "Namespace").given(f"{api.id}-{suffix}")
        maps = Objects(api, "ConfigMap", namespace=f"{api.id}-{suffix}")
        for name in members:
            maps.given(name, {"labels": {"run": api.id}})
    keep = pick("items.*.metadata.namespace", "items.*.metadata.name")
    query = {"labelSelector": f"run={api.id}"}
    api.get(maps.everywhere, query=query, keep=keep)
    api.get(maps.everywhere, query=query | {"fieldSelector": f"metadata.namespace={api.id}-b"}, keep=keep)
