"""ValidatingAdmissionPolicy."""

from collections.abc import Sequence

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.cases.admission.plugins import once_dry_run
from interop.parity.cases.admission.subjects import NAME, config_maps, labelled, warns
from interop.parity.kit.callers import core
from interop.parity.kit.custom_views import says
from interop.parity.kit.objects import Objects, workload_spec
from interop.parity.kit.views import pick
from interop.parity.kit.webhook import ADMISSION, matching, own_namespace, probe_warns
from interop.parity.registry import case


def check(expression: str, **fields: Json) -> Object:
    return {"expression": expression} | fields


def policy(
    api: Api, *validations: Object, rule: Object | None = None, bindings: Sequence[Object] = ({},), **spec: Json
) -> None:
    """Binds a ValidatingAdmissionPolicy to the case's namespace. A second, later one shows when it is in force."""

    def install(name: str, rule: Object, spec: Object, bindings: Sequence[Object]) -> None:
        constraints = {"resourceRules": [rule], "namespaceSelector": own_namespace(api)}
        api.setup(
            f"{ADMISSION}/validatingadmissionpolicies",
            {"metadata": {"name": name}, "spec": {"matchConstraints": constraints} | spec},
        )
        for index, fields in enumerate(bindings):
            api.setup(
                f"{ADMISSION}/validatingadmissionpolicybindings",
                {
                    "metadata": {"name": f"{name}-{index}"},
                    "spec": {"policyName": name, "validationActions": ["Deny"]} | fields,
                },
            )

    install(api.id, rule or matching(), {"validations": list(validations)} | spec, bindings)
    install(
        f"{api.id}-probe",
        matching("secrets"),
        {"validations": [check("false", message="policy in force")]},
        [{"validationActions": ["Warn"]}],
    )
    api.until(lambda: probe_warns(api, "policy in force"), 40)


@case
def policy_denies_with_the_first_failed_validation_and_its_reason(api: Api) -> None:
    maps = config_maps(api)
    policy(api, check("'a' in object.data", message="a is needed"), check("'b' in object.data", reason="Forbidden"))
    maps.create(maps.new("both", data={"a": "", "b": ""}))
    says(api, maps.create(maps.new("neither", data={"c": ""})), "a is needed", "'b' in object.data")
    says(api, maps.create(maps.new("only-a", data={"a": ""})), "'b' in object.data")


@case
def policy_builds_its_message_from_variables(api: Api) -> None:
    deployments = Objects(api, "Deployment", pick("spec.replicas"))
    variables = [
        {"name": "replicas", "expression": "object.spec.replicas"},
        {"name": "excess", "expression": "variables.replicas - 3"},
    ]
    policy(
        api,
        check(
            "variables.excess <= 0",
            messageExpression="string(variables.excess) + ' too many in ' + object.metadata.name",
        ),
        variables=variables,
        rule=matching("deployments", group="apps"),
    )
    deployments.create(deployments.new("defaulted"))
    says(api, deployments.create(deployments.new("big", spec=workload_spec(replicas=5))), "2 too many in big")


@case
def policy_sees_the_old_object_the_request_and_the_namespace(api: Api) -> None:
    maps = config_maps(api)
    policy(
        api,
        check("(oldObject == null) == (request.operation == 'CREATE')"),
        check("namespaceObject.metadata.name == request.namespace"),
        check("oldObject == null || object.data.owner == oldObject.data.owner", message="the owner is fixed"),
        rule=matching("configmaps", "CREATE", "UPDATE"),
    )
    maps.create(maps.new("a", data={"owner": "ada"}))
    maps.patch("a", {"data": {"note": "fine"}})
    says(api, maps.patch("a", {"data": {"owner": "bob"}}), "the owner is fixed")


@case
def policy_reads_parameters_and_may_require_them(api: Api) -> None:
    """The reference server stops following ConfigMaps once a policy that took one is deleted: hence an account."""

    def bound(name: str, parameters: str, missing: str) -> Object:
        return {
            "paramRef": {"name": parameters, "parameterNotFoundAction": missing},
            "matchResources": {"objectSelector": {"matchLabels": {"binding": name}}},
        }

    maps = config_maps(api)
    api.setup(core(api, "serviceaccounts"), {"metadata": {"name": "settings", "annotations": {"colour": "red"}}})
    policy(
        api,
        check("object.data.colour == params.metadata.annotations.colour"),
        paramKind={"apiVersion": "v1", "kind": "ServiceAccount"},
        bindings=[
            bound("found", "settings", "Deny"),
            bound("optional", "missing", "Allow"),
            bound("required", "missing", "Deny"),
        ],
    )
    red = maps.new("red", labelled(binding="found"), data={"colour": "red"})
    once_dry_run(maps, red, lambda reply: reply.code == 201)
    maps.create(red)
    for name in ("found", "optional", "required"):
        maps.create(maps.new(name, labelled(binding=name), data={"colour": "blue"}))


@case
def policy_bound_with_warn_admits_and_reports_every_failure(api: Api) -> None:
    maps = config_maps(api, NAME)
    policy(
        api,
        check("has(object.data)", message="no data"),
        check("has(object.metadata.labels)", message="no labels"),
        bindings=[{"validationActions": ["Warn"]}],
    )
    warns(api, maps.create(maps.new("bare")), "no data", "no labels")
    maps.create(maps.new("full", labelled(a="b"), data={"k": "v"}))


@case
def policy_that_cannot_be_evaluated_denies(api: Api) -> None:
    maps = config_maps(api)
    policy(api, check("object.data.size != '0'"))
    maps.create(maps.new("a", data={"size": "1"}))
    maps.create(maps.new("b"))
