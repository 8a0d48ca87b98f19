"""get and describe, and questions about the server."""

from interop.parity.api import Api
from interop.parity.cases.kubectl.commands import describe, explain, headless_service, run, three_pods
from interop.parity.kit.objects import Objects, workload_spec
from interop.parity.registry import case


@case
def get_prints_the_servers_columns(api: Api) -> None:
    Objects(api, "Deployment").given("web", spec=workload_spec(replicas=2))
    run(api, "get deploy")
    run(api, "get deploy web -o wide")


@case
def get_prints_names_and_fields(api: Api) -> None:
    three_pods(api)
    run(api, "get pods -o name")
    run(api, "get pods -o jsonpath={.items[*].metadata.labels.tier}")
    run(api, "get pod/b -o custom-columns=NAME:.metadata.name,PHASE:.status.phase")


@case
def get_selects_and_shows_labels(api: Api) -> None:
    three_pods(api)
    run(api, "get pods -l tier=web --show-labels")
    run(api, "get pods --field-selector metadata.name!=a -L tier")


@case
def get_sorts_across_pages(api: Api) -> None:
    three_pods(api)
    run(api, "get pods --chunk-size 2 --sort-by .metadata.labels.tier")


@case
def get_all_covers_the_category(api: Api) -> None:
    for kind in ("Pod", "Deployment", "ConfigMap"):
        Objects(api, kind).given("web")
    api.setup(f"/api/v1/namespaces/{api.ns}/services", headless_service("web"))
    run(api, "get all")


@case
def get_of_nothing(api: Api) -> None:
    run(api, "get pods")
    api.note("it says why", "(NotFound)" in run(api, "get pod missing").stderr)
    run(api, "get pod missing --ignore-not-found")


@case
def describe_a_deployment(api: Api) -> None:
    Objects(api, "Deployment").given("web", spec=workload_spec(replicas=2))
    describe(api, "deployment", "web")


@case
def describe_lists_the_objects_own_events(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    for name in "ab":
        uid = maps.given(name, data={"key": "1"})["metadata"]["uid"]
        api.setup(
            f"/api/v1/namespaces/{api.ns}/events",
            {
                "metadata": {"name": name},
                "type": "Normal",
                "reason": "Seen",
                "message": f"about {name}",
                "involvedObject": {"kind": "ConfigMap", "namespace": api.ns, "name": name, "uid": uid},
            },
        )
    describe(api, "configmap", "a")


@case
def auth_can_i_follows_a_role_binding(api: Api) -> None:
    ask = f"auth can-i --as system:serviceaccount:{api.ns}:robot"
    run(api, f"{ask} list pods")
    run(api, "create role reader --verb list --resource pods")
    run(api, f"create rolebinding reader --role reader --serviceaccount {api.ns}:robot")
    api.until(lambda: api.kubectl(*f"{ask} list pods".split(), record=False).returncode == 0)
    run(api, f"{ask} list pods")
    run(api, f"{ask} delete pods")


@case
def api_resources_of_a_group(api: Api) -> None:
    run(api, "api-resources --api-group apps")
    run(api, "api-resources --api-group apps --categories all --verbs list,delete -o name")


@case
def explain_a_built_in_kind(api: Api) -> None:
    explain(api, "deployment.spec.strategy", "--recursive")
