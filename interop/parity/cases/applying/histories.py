"""Three managers apply, update and patch one object in an order that a seed decides."""

import random
from collections.abc import Sequence

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.cases.applying.subject import SPEC, in_main, in_pod, overlay
from interop.parity.kit.custom import Custom
from interop.parity.kit.objects import POD, Objects, env, workload_spec
from interop.parity.kit.schemas import ANYTHING, INTEGER, STRING, array, ext, keyed, mapping, struct
from interop.parity.kit.views import ABSENT, at
from interop.parity.registry import case_named
from interop.parity.verbs import Options


def history(
    api: Api,
    seed: int,
    path: str,
    head: Object,
    base: Object,
    choices: Sequence[Sequence[Json]],
    removable: list[str],
    patch_style: str,
) -> None:
    """`choices` holds, for each field, the fragments of spec that may set it. "one" applies `base`."""
    draw = random.Random(seed).random  # the one method whose results Python promises to keep

    def one_of(options: Sequence[Json]) -> Json:
        return options[int(draw() * len(options))]

    def some(share: int, spec: Object) -> Object:
        for options in sorted(choices, key=lambda _: draw())[:share]:
            spec = overlay(spec, one_of(options))
        return spec

    for step in range(one_of(range(7, 11))):
        manager = one_of(("one", "two", "three")) if step else "one"
        verb = one_of(("apply", "apply", "apply", "force", "force", "update", "patch", "remove")) if step else "apply"
        options = Options(query={"fieldManager": manager} | ({"force": "true"} if verb == "force" else {}), keep=SPEC)
        live = api.get(path, record=False).json
        if verb in ("apply", "force"):
            spec = some(one_of((2, 3, 4, 5)), base if manager == "one" else {})
            api.patch(path, head | {"spec": spec}, "apply", **options)
        elif verb == "update":
            api.put(path, live | {"spec": some(2, live["spec"])}, **options)
        elif verb == "remove" and (present := [field for field in removable if at(live, field) != ABSENT]):
            api.patch(path, [{"op": "remove", "path": "/" + one_of(present).replace(".", "/")}], "json", **options)
        else:
            api.patch(path, {"spec": some(2, {})}, patch_style, **options)


DEPLOYMENT_CHOICES: list[list[Object]] = [
    [{"replicas": count} for count in (2, 3)],
    [{"strategy": {"rollingUpdate": {"maxSurge": surge}}} for surge in (1, "50%")],
    [{"template": {"metadata": {"annotations": {key: value}}}} for key in "ab" for value in "12"],
    [in_pod(nodeSelector={key: "1"}) for key in "ab"],
    [in_main(args=args) for args in (["x"], ["x", "y"])],
    [in_main(env=env(A=value)) for value in "12"],
    [in_main(env=variables) for variables in (env(B="1", C="1"), env(C="1", B="2"))],
    [in_main(ports=[{"containerPort": 80, "name": "web"}]), in_main(ports=[{"containerPort": 81, "name": "admin"}])],
    [in_pod(volumes=[{"name": name, "emptyDir": {}}]) for name in "vw"],
]
WIDGET = struct(
    size=INTEGER | {"default": 1},
    args=array(STRING),
    tags=array(STRING) | ext(list_type="set"),
    settings=mapping(STRING),
    selector=mapping(STRING) | ext(map_type="atomic"),
    extra=ANYTHING,
    routes=keyed(struct(name=STRING, weight=INTEGER, host=STRING), "name"),
)
WIDGET_CHOICES: list[list[Object]] = [
    [{"size": size} for size in (2, 3)],
    [{"args": args} for args in (["x"], ["x", "y"])],
    [{"tags": list(tags)} for tags in ("ab", "cb", "da")],
    [{"settings": {key: value}} for key in "ab" for value in "12"],
    [{"selector": {key: "1"}} for key in "ab"],
    [{"extra": {"deep": {key: value}}} for key in "ab" for value in (1, [1])],
    [{"routes": [{"name": name, "weight": weight}]} for name in "ab" for weight in (1, 2)],
    [{"routes": [{"name": name, "host": "h"} for name in names]} for names in ("a", "cb", "bc")],
]


def histories(seed: int) -> None:
    @case_named(f"three_managers_share_a_deployment_{seed}")
    def _(api: Api) -> None:
        objects = Objects(api, "Deployment")
        removable = [
            "spec.replicas",
            "spec.template.metadata.annotations",
            f"{POD}.nodeSelector",
            f"{POD}.containers.0.env.0",
            f"{POD}.containers.0.args",
            f"{POD}.volumes",
        ]
        history(
            api,
            seed,
            f"{objects.path}/a",
            objects.part("a"),
            workload_spec(),
            DEPLOYMENT_CHOICES,
            removable,
            "strategic-merge",
        )

    @case_named(f"three_managers_share_a_custom_resource_{seed}")
    def _(api: Api) -> None:
        widgets = Custom(api, WIDGET)
        removable = ["spec.size", "spec.tags.0", "spec.settings", "spec.extra.deep", "spec.routes.0"]
        history(api, 100 + seed, widgets.path("a"), widgets.new("a"), {}, WIDGET_CHOICES, removable, "merge")


for number in range(1, 5):
    histories(number)
