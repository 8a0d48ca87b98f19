"""Rules that see the old value."""

from interop.parity.api import Api
from interop.parity.cases.cel.fields import INTS
from interop.parity.kit.custom import Custom
from interop.parity.kit.schemas import INTEGER, SHORT, ext, keyed, rule, struct
from interop.parity.registry import case


@case
def transition_rule_needs_an_old_and_a_new_value(api: Api) -> None:
    kind = Custom(api, struct(id=SHORT | rule("self == oldSelf")))
    kind.create("a", {})
    for value in ("first", "second", None, "second"):
        kind.set("a", id=value)


@case
def transition_rule_on_the_parent_forbids_removal(api: Api) -> None:
    kind = Custom(api, struct(n=INTEGER) | rule("!has(oldSelf.n) || has(self.n) && self.n >= oldSelf.n"))
    kind.create("a", {"n": 2})
    for value in (3, 1, None):
        kind.set("a", n=value)


@case
def optional_old_self_runs_on_create(api: Api) -> None:
    kind = Custom(
        api, struct(n=INTEGER | rule("oldSelf.hasValue() ? self > oldSelf.value() : self == 0", optionalOldSelf=True))
    )
    kind.create("refused", {"n": 1})
    kind.create("a", {"n": 0})
    kind.set("a", n=4)
    kind.set("a", n=3)


@case
def list_map_items_are_correlated_by_key(api: Api) -> None:
    kind = Custom(
        api, struct(disks=keyed(struct(name=SHORT, gb=INTEGER | rule("self >= oldSelf")), "name", maxItems=8))
    )
    kind.create("a", {"disks": [{"name": "x", "gb": 10}, {"name": "y", "gb": 20}]})
    kind.set("a", disks=[{"name": "z", "gb": 1}, {"name": "y", "gb": 20}, {"name": "x", "gb": 11}])
    kind.set("a", disks=[{"name": "x", "gb": 50}, {"name": "y", "gb": 19}])


@case
def sets_compare_without_order_and_lists_with(api: Api) -> None:
    frozen = rule("self == oldSelf")
    kind = Custom(api, struct(set=INTS | ext(list_type="set") | frozen, list=INTS | frozen))
    kind.create("a", {"set": [1, 2], "list": [1, 2]})
    kind.set("a", set=[2, 1])
    kind.set("a", list=[2, 1])
    kind.set("a", set=[2, 3])


@case
def rules_guard_the_status_subresource(api: Api) -> None:
    kind = Custom(
        api,
        subresources={"status": {}},
        root=struct(spec=struct(n=INTEGER), status=struct(n=INTEGER))
        | rule("!has(self.status) || self.status.n <= self.spec.n", fieldPath=".status.n"),
    )
    kind.create("a", {"n": 2})
    kind.patch("a/status", {"status": {"n": 2}})
    kind.patch("a/status", {"status": {"n": 3}})
    kind.set("a", n=1)


@case
def new_rule_ratchets_but_a_transition_rule_does_not(api: Api) -> None:
    kind = Custom(api, struct(a=INTEGER, b=INTEGER))
    kind.create("a", {"a": 50, "b": 1}, record=False)
    kind.change_schema(struct(a=INTEGER | rule("self < 10"), b=INTEGER))
    kind.set("a", b=2)
    kind.set("a", a=49)
    kind.change_schema(struct(a=INTEGER | rule("self < oldSelf"), b=INTEGER))
    kind.set("a", b=3)
