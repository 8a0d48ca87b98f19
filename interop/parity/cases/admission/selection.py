"""Which requests a webhook is asked about."""

from interop.parity.api import Api
from interop.parity.cases.admission.subjects import NAME, config_maps, labelled, note_requests, settle
from interop.parity.kit.objects import Objects
from interop.parity.kit.views import nothing
from interop.parity.kit.webhook import Mock, allow, deny, matching
from interop.parity.registry import case


@case
def object_selector_matches_the_old_or_the_new_object(api: Api) -> None:
    maps = config_maps(api, nothing)
    with Mock(api) as mock:
        mock.validating(
            mock.hook("check", allow, matching("configmaps", "*"), objectSelector={"matchLabels": {"watched": "yes"}})
        )
        maps.given("a")
        for patch in (
            {"metadata": labelled(watched="yes")},
            {"metadata": labelled(watched=None)},
            {"data": {"k": "v"}},
        ):
            settle(maps, "a")
            maps.edit("a", patch)
        maps.settle(maps.given("b", labelled(watched="yes")))
        maps.remove("a")
        maps.remove("b")
        note_requests(mock, "operation", "name", "oldObject.metadata.labels", "object.metadata.labels")


@case
def namespace_selector_reads_the_namespaces_labels_or_the_namespace_itself(api: Api) -> None:
    selected, maps = {api.group: "guarded"}, config_maps(api, NAME)
    namespaces = Objects(api, "Namespace", NAME)
    namespaces.given(f"{api.id}-guarded", {"labels": selected})
    with Mock(api) as mock:
        mock.validating(
            mock.hook(
                "guard",
                lambda _: deny(code=403),
                matching(),
                matching("namespaces"),
                namespaceSelector={"matchLabels": selected},
            )
        )
        maps.create(maps.new("a"))
        config_maps(api, NAME, f"{api.id}-guarded").create(maps.new("a"))
        namespaces.create(namespaces.new(f"{api.id}-plain"))
        namespaces.create(namespaces.new(f"{api.id}-labelled", {"labels": selected}))


@case
def match_conditions_must_all_hold_and_false_outweighs_an_error(api: Api) -> None:
    conditions = [
        {"name": "mode", "expression": "object.data.mode == 'strict'"},
        {"name": "name", "expression": "!request.name.startsWith('skip')"},
    ]
    maps = config_maps(api, NAME)
    with Mock(api) as mock:
        mock.validating(mock.hook("check", matchConditions=conditions))
        for name, fields in (
            ("strict", {"data": {"mode": "strict"}}),
            ("lax", {"data": {"mode": "lax"}}),
            ("skip-strict", {"data": {"mode": "strict"}}),
            ("skip-error", {}),
            ("error", {}),
        ):
            maps.create(maps.new(name, **fields))
        mock.note_calls()
