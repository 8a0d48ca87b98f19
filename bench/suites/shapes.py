"""Everything else that users ask of a server, small and large."""

import subprocess
import tempfile
from pathlib import Path

from bench.kubeload import Contender, Report
from bench.options import Options
from bench.tables import comparison

# Each group gets a new server, so that none pays for what another has left behind.
GROUPS = [
    {
        "list-paged": "List 10,000 Pods in pages of 500",
        "list-table": "List them as a Table",
        "list-metadata": "List their metadata as JSON",
        "list-metadata-proto": "List their metadata as protobuf",
        "kubectl-list": "`kubectl get pods`, of 10,000",
        "kubectl-get": "`kubectl get pod NAME`",
        "update": "Replace a Pod",
        "patch-strategic": "Patch a Pod strategically",
        "patch-json": "Patch a Pod with a JSON Patch",
        "watch-selectors": "Patch a Pod under 2,000 watchers with different selectors",
        "restart": "Restart with 10,000 Pods",
    },
    {
        "connect": "A new TLS connection, and one request",
        "token-issue": "Issue a service account token",
        "token-use": "A request with one of 500 tokens",
        "create-proto": "Create a Pod as protobuf",
        "create-yaml": "Create a Pod as YAML",
        "kubectl-apply": "`kubectl apply` of 100 Deployments",
        "convert-builtin": "List 1,000 autoscalers in another version",
        "convert-cr": "List 1,000 custom objects in another version",
        "convert-webhook": "The same, with a conversion webhook",
    },
    {
        "keyed-apply": "Apply a list of 5,000 keyed items",
        "keyed-patch": "Patch it strategically",
        "large-create": "Create a ConfigMap of 1 MB",
        "large-get": "Get that ConfigMap",
        "large-cr-create": "Create a custom object of 1 MB and 10,000 fields",
        "large-cr-get": "Get that custom object",
    },
    {
        "webhook-mutating": "Create a Pod under a mutating webhook",
        "webhook-validating": "Create a Pod under a validating webhook",
        "policies": "Create a Pod under ten policies",
        "rbac-bind": "Create one of 5,000 role bindings",
        "rbac-get": "A request authorized among them",
        "rbac-change": "One more binding, and then a request",
    },
    {
        "crd-install": "Install one of 500 CRDs",
        "discovery": "Aggregated discovery with 500 CRDs",
        "discovery-groups": "Discovery of one group",
        "discovery-changed": "Change a CRD, and see it in discovery",
        "openapi-v3": "OpenAPI v3 of one group",
        "openapi-v3-changed": "Change a CRD, and see it in OpenAPI v3",
        "openapi-v2": "OpenAPI v2 with 500 CRDs, as plain JSON",
        "openapi-v2-proto": "The same as client-go asks for it, as protobuf with gzip",
        "openapi-v2-changed": "Change a CRD, and see it in OpenAPI v2",
    },
    {"delete-namespace": "Delete a namespace of 10,000 objects"},
]
WORKLOADS = {name: title for group in GROUPS for name, title in group.items()}


def run(options: Options) -> str:
    groups = [names for group in GROUPS if (names := options.chosen(group))]
    ours: dict[str, Report] = {}
    theirs: dict[str, Report] = {}
    for names in groups:
        ours |= _measure(Contender(options, is_reference=False), names)
        if not options.only_skeg:
            theirs |= _measure(Contender(options, is_reference=True), names)
    return comparison(WORKLOADS, ours, theirs)


def _measure(contender: Contender, names: list[str]) -> dict[str, Report]:
    restarts = "restart" in names and contender.options.store != "memory"
    before = [name for name in names if name != "restart"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        flags = _signing_flags(folder / "p256.key")
        with contender.start(*flags, controllers="delete-namespace" in names, folder=folder) as server:
            reports = dict(contender.load(server, ["create", *before] if "restart" in names else before))
        if restarts:
            with contender.start(*flags, folder=folder) as server:
                reports |= {name: report.since_start(server) for name, report in contender.load(server, ["restart"])}
    return {name: reports[name] for name in names if name in reports}


def _signing_flags(key: Path) -> list[str]:
    """Has the reference sign tokens with P-256, as skeg does, which costs less than RSA."""
    subprocess.run(["openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", key], check=True)
    return [f"--service-account-signing-key-file={key}", f"--service-account-key-file={key}"]
