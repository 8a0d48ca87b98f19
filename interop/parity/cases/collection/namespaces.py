"""The emptying of deleted namespaces, and the default ServiceAccount of new ones."""

from interop.client import Object
from interop.parity.api import Api
from interop.parity.cases.collection.owners import HELD, PATIENCE, Collected
from interop.parity.kit.callers import other_namespace
from interop.parity.kit.custom import Custom
from interop.parity.kit.objects import HOLD
from interop.parity.kit.views import at, bare, pick
from interop.parity.registry import case


def conditions(body: Object) -> Object:
    """A namespace's progress. The conditions about failures depend on the rest of the cluster, and are left out."""
    return {
        "phase": at(body, "status.phase"),
        "finalizers": at(body, "spec.finalizers"),
        "conditions": {
            entry["type"]: {"status": entry["status"], "reason": entry["reason"], "~message": entry["message"]}
            for entry in body["status"].get("conditions", [])
            if entry["type"].endswith("Remaining")
        },
    }


def wait_for_condition(api: Api, namespace: str, kind: str) -> None:
    def holds() -> bool:
        entries = api.get(f"/api/v1/namespaces/{namespace}", record=False)["status"].get("conditions", [])
        return any(entry["type"] == kind and entry["status"] == "True" for entry in entries)

    api.until(holds, PATIENCE)


def default_account(api: Api, namespace: str, other_than: str | None = None) -> str:
    """Waits for the namespace's default ServiceAccount, and returns its uid."""

    def uid() -> str:
        reply = api.get(f"/api/v1/namespaces/{namespace}/serviceaccounts/default", record=False)
        found = reply["metadata"]["uid"] if reply.code == 200 else ""
        return "" if found == other_than else found

    return api.until(uid, PATIENCE)


@case
def deleted_namespace_is_emptied_and_its_name_can_be_used_again(api: Api) -> None:
    namespaces, name = Collected(api, "Namespace"), other_namespace(api)
    contents = [Collected(api, kind, name) for kind in ("ConfigMap", "Secret", "Pod", "Deployment", "Lease")]
    for objects in contents:
        objects.given("a")
    namespaces.delete(name, keep=conditions)
    namespaces.wait_until_gone(name)
    namespaces.create(namespaces.new(name), conditions)
    for objects in contents:
        objects.note()


@case
def deleted_namespace_takes_only_its_own_custom_resources(api: Api) -> None:
    kind, namespaces, name = Custom(api), Collected(api, "Namespace"), other_namespace(api)
    kind.create("stays", {}, record=False)
    api.setup(kind.path().replace(api.ns, name), kind.new("goes", {}))
    namespaces.collect(name)
    namespaces.wait_until_gone(name)
    api.get(f"/apis/{api.group}/v1/widgets", keep=pick("items.*.metadata.name"))


@case
def content_with_a_finalizer_holds_its_namespace(api: Api) -> None:
    namespaces, name = Collected(api, "Namespace"), other_namespace(api)
    maps = Collected(api, namespace=name)
    maps.given("held", HELD)
    maps.given("free")
    namespaces.collect(name)
    wait_for_condition(api, name, "NamespaceFinalizersRemaining")
    namespaces.get(name, conditions)
    maps.note()
    maps.release("held")
    namespaces.wait_until_gone(name)
    namespaces.get(name)


@case
def foreign_entry_in_spec_finalizers_holds_an_emptied_namespace(api: Api) -> None:
    namespaces, name = Collected(api, "Namespace"), f"{api.id}-held"
    namespaces.given(name, spec={"finalizers": [HOLD]})
    maps = Collected(api, namespace=name)
    maps.given("a")
    namespaces.collect(name)
    api.until(lambda: namespaces.read(name)["spec"] == {"finalizers": [HOLD]}, PATIENCE)
    held = namespaces.get(name, conditions).json
    maps.note()
    api.put(f"{namespaces.path}/{name}/finalize", held | {"spec": {"finalizers": []}}, keep=pick("spec"))
    namespaces.wait_until_gone(name)
    namespaces.get(name)


@case
def every_namespace_gets_a_default_service_account_and_gets_it_back(api: Api) -> None:
    path = f"/api/v1/namespaces/{api.ns}/serviceaccounts"
    first = default_account(api, api.ns)
    api.get(f"{path}/default", keep=bare)
    api.delete(f"{path}/default", record=False)
    default_account(api, api.ns, other_than=first)
    api.get(path, keep=pick("items.*.metadata.name"))
