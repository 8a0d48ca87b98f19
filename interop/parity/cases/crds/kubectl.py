"""kubectl on a custom kind."""

import json
import re

from interop.parity.api import Api
from interop.parity.cases.crds.parts import column
from interop.parity.kit.custom import Custom, aggregated_group, discovered
from interop.parity.kit.custom_views import plain
from interop.parity.kit.schemas import STRING, struct
from interop.parity.registry import case


def network_kind(api: Api) -> Custom:
    networks = Custom(
        api,
        struct(cidr=STRING | {"format": "cidr", "description": "The address range."}, gateway=STRING)
        | {"required": ["cidr"]},
        kind="Network",
        names={"shortNames": [f"net{api.id}"], "categories": [f"infra{api.id}"]},
        additionalPrinterColumns=[
            column("CIDR", "string", ".spec.cidr"),
            column("Gateway", "string", ".spec.gateway", priority=1),
        ],
    )
    aggregated_group(api)
    discovered(api, f"/openapi/v3/apis/{api.group}/v1")
    discovered(api, "/openapi/v3", lambda body: f"apis/{api.group}/v1" in body["paths"])
    return networks


@case
def kubectl_applies_a_network(api: Api) -> None:
    networks = network_kind(api)
    for spec in ({"cidr": "10.1.0.0/24", "gateway": "10.1.0.1"}, {"cidr": "10.2.0.0/24"}, {"cidr": "wide"}):
        api.kubectl("apply", "-f", "-", stdin=json.dumps(networks.new("lab", spec)))
    networks.get("lab", keep=plain)


@case
def kubectl_gets_networks_by_short_name_and_category(api: Api) -> None:
    network_kind(api).create("lab", {"cidr": "10.1.0.0/24", "gateway": "10.1.0.1"}, record=False)
    api.kubectl("get", f"net{api.id}")
    api.kubectl("get", f"infra{api.id}", "-o", "wide")


@case
def kubectl_describes_and_explains_a_network(api: Api) -> None:
    networks = network_kind(api)
    networks.create("lab", {"cidr": "10.1.0.0/24", "gateway": "10.1.0.1"}, record=False)
    done = api.kubectl("describe", networks.name, "lab", record=False)
    lines = [re.sub(r"\s+", " ", line) for line in done.stdout.splitlines() if "Resource Version" not in line]
    api.note("describe", [done.returncode, lines])
    api.kubectl("explain", "networks.spec", "--api-version", f"{api.group}/v1")
