"""A custom kind from start to end."""

from interop.client import Json, Object
from interop.parity.api import CRDS, Api
from interop.parity.cases.kubectl.commands import describe, diff, run, wait_for_discovery
from interop.parity.kit.schemas import ANYTHING, definition
from interop.parity.registry import case


def network_definition(api: Api) -> Object:
    return definition(
        api,
        {
            "type": "object",
            "description": "What the network should be.",
            "required": ["cidr"],
            "properties": {
                "cidr": {"type": "string", "description": "The address range."},
                "gateway": {"type": "string", "description": "The way out."},
            },
        },
        kind="Network",
        status=ANYTHING,
    )


def network(api: Api, name: str, **spec: Json) -> Object:
    return {"apiVersion": f"{api.group}/v1", "kind": "Network", "metadata": {"name": name}, "spec": spec}


def install_networks(api: Api) -> str:
    api.install_crd(network_definition(api))
    wait_for_discovery(api, "Network")
    return f"networks.{api.group}"


@case
def network_from_definition_to_deletion(api: Api) -> None:
    networks, lab = f"networks.{api.group}", network(api, "lab", cidr="10.1.0.0/24", gateway="10.1.0.1")
    api.later_delete(f"{CRDS}/{networks}")
    run(api, "apply", network_definition(api))
    wait_for_discovery(api, "Network")
    run(api, f"wait crd/{networks} --for condition=Established")
    run(api, "apply", lab)
    run(api, f"get {networks}")
    run(api, f"get {networks} lab -o jsonpath={{.spec}}")
    describe(api, networks, "lab")
    run(api, "delete", lab)
    run(api, f"get {networks}")
    run(api, "delete", network_definition(api))


@case
def network_definition_applied_twice_is_unchanged(api: Api) -> None:
    api.later_delete(f"{CRDS}/networks.{api.group}")
    for _ in range(2):
        run(api, "apply", network_definition(api))


@case
def network_changes_are_diffed_and_applied(api: Api) -> None:
    networks = install_networks(api)
    run(api, "apply", network(api, "lab", cidr="10.1.0.0/24", gateway="10.1.0.1"))
    wider = network(api, "lab", cidr="10.1.0.0/16")
    diff(api, wider)
    run(api, "apply", wider)
    run(api, f"get {networks} lab -o jsonpath={{.spec}}")


@case
def network_mistakes_are_named(api: Api) -> None:
    install_networks(api)
    for path, spec in (
        ("spec.cidr", {"gateway": "10.1.0.1"}),
        ("spec.cidr", {"cidr": 24}),
        ("spec.gatway", {"cidr": "10.1.0.0/24", "gatway": "10.1.0.1"}),
    ):
        api.note(f"it names {path}", path in run(api, "apply", network(api, "lab", **spec)).stderr)


@case
def network_is_explained(api: Api) -> None:
    install_networks(api)
    run(api, f"explain networks.spec --api-version {api.group}/v1")
