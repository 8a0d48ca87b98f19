"""The addresses and node ports that Services get."""

import ipaddress
import random
from collections.abc import Sequence

from interop.client import Object
from interop.parity.api import Api
from interop.parity.kit.kinds import around, change, create
from interop.parity.kit.samples import SAMPLES, edited, sample, split
from interop.parity.registry import case, register

# The low end of each range goes only to services that ask for it.
LOW_ADDRESSES, LOW_PORTS = [f"10.0.0.{n}" for n in range(100, 250)], range(30010, 30070)


def held_until_delete(api: Api, service: Object, field: str, candidates: Sequence[str | int]) -> None:
    """One service asks for an address or a port, and a second can have it only once the first is gone."""
    for value in random.sample(candidates, 10):
        first, second = (edited(service, {field: value, "metadata.name": name}) for name in "ab")
        path, reply = create(api, first, record=False)
        if reply.code == 201:
            break
    api.note("granted", [reply.code, around(reply.json, field)[split(field)[-1]] == value])
    create(api, second)
    refusal = api.observed[-1][1]["body"]
    refusal["~message"] = refusal.get("~message", "").replace(str(value), "<asked for>")
    api.delete(path, record=False)
    api.until(lambda: create(api, second, record=False)[1].code == 201)
    api.note("granted to the second", True)


@case
def allocations_are_in_range_and_unique(api: Api) -> None:
    specs = [
        create(api, sample("Service:balanced", {"metadata.name": f"s{n}"}), record=False)[1]["spec"] for n in range(5)
    ]
    addresses = {ipaddress.ip_address(spec["clusterIP"]) for spec in specs}
    ports = {port for spec in specs for port in (spec["ports"][0]["nodePort"], spec["healthCheckNodePort"])}
    api.note("addresses", [len(addresses), all(a in ipaddress.ip_network("10.0.0.0/16") for a in addresses)])
    api.note("ports", [len(ports), all(30000 <= port <= 32767 for port in ports)])
    api.note("clusterIPs repeats clusterIP", all(spec["clusterIPs"] == [spec["clusterIP"]] for spec in specs))


@case
def allocations_outlive_an_update_that_omits_them(api: Api) -> None:
    path, before = create(api, SAMPLES["Service:balanced"], record=False)
    after = change(api, path, {"spec": SAMPLES["Service:balanced"]["spec"]})
    api.note("kept", after["spec"] == before["spec"])


@case
def cluster_ip_is_published_as_an_address_object(api: Api) -> None:
    path, service = create(api, SAMPLES["Service:minimal"], record=False)
    address = f"/apis/networking.k8s.io/v1/ipaddresses/{service['spec']['clusterIP']}"
    reply = api.get(address, record=False)
    api.note("address", [reply.code, reply["metadata"]["labels"], reply["spec"]])
    api.delete(path, record=False)
    api.until(lambda: api.get(address, record=False).code == 404)
    api.note("gone with the service", True)


register(
    __name__,
    "cluster_ip_is_held_until_delete",
    held_until_delete,
    SAMPLES["Service:node-port"],
    "spec.clusterIP",
    LOW_ADDRESSES,
)
register(
    __name__,
    "node_port_is_held_until_delete",
    held_until_delete,
    SAMPLES["Service:node-port"],
    "spec.ports.0.nodePort",
    LOW_PORTS,
)
