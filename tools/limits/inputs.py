"""Single requests: past each limit, the worst just within it, and ten times the usual."""

from collections.abc import Iterator
from dataclasses import dataclass

from interop.client import JSON
from tools.limits.objects import (
    MAPS,
    MERGE,
    NAME,
    PODS,
    WIDGETS,
    applied,
    config_map,
    definition,
    json_patch,
    pod,
    protobuf_field,
    protobuf_pod,
    widget,
    widget_text,
)
from tools.limits.server import MIB, Request

# The most values that a body may hold, less a margin for what surrounds them.
VALUES = 199_000
ANY_WIDGET = (definition(),)


@dataclass(frozen=True)
class Input:
    name: str
    code: int
    request: Request
    setup: tuple[Request, ...] = ()


def sizes() -> Iterator[Input]:
    yield Input("body: one byte too many", 413, Request("POST", MAPS, b" " * (3 * MIB + 1)))
    yield Input("body: ten times too large", 413, Request("POST", MAPS, b" " * (30 * MIB)))
    yield Input("body: 10 GB announced", 413, Request("POST", MAPS, b"", headers={"Content-Length": str(10**10)}))
    yield Input("body: at the limit", 201, Request("POST", MAPS, b'{"metadata":{"name":"a"}}'.ljust(3 * MIB)))
    yield Input("object: 2 MB", 413, widget({"a": "x" * 2_000_000}), ANY_WIDGET)
    yield Input("object: 1.5 MB", 201, widget({"a": "x" * 1_500_000}), ANY_WIDGET)
    growth = Request("PATCH", f"{WIDGETS}/a", {"spec": {"b": "x" * MIB}}, MERGE)
    yield Input("object: grown by a patch", 413, growth, (*ANY_WIDGET, widget({"a": "x" * MIB})))
    yield Input("headers: 1 MiB", 431, Request("GET", MAPS, headers={"A": "x" * MIB}))
    yield Input("headers: 1,000 fields", 431, Request("GET", MAPS, headers={f"A{n}": "x" for n in range(1000)}))
    yield Input("headers: 60 KB", 200, Request("GET", MAPS, headers={"Accept": "a/b;q=0.5," * 6000 + JSON}))
    selector = ",".join(f"!k{n}" for n in range(8000))
    yield Input("headers: 8,000 selector terms", 200, Request("GET", f"{MAPS}?labelSelector={selector}"))


def shapes() -> Iterator[Input]:
    for name, kind in [("JSON", JSON), ("YAML", "application/yaml")]:
        for title, code, spec in [
            ("nesting: a million lists", 400, "[" * 1_000_000 + "]" * 1_000_000),
            ("nesting: 400,000 maps", 400, '{"a":' * 400_000 + "0" + "}" * 400_000),
            ("nesting: 245 maps", 201, '{"a":' * 245 + "0" + "}" * 245),
            ("values: 3 MB of numbers", 400, "[" + "0," * 1_500_000 + "0]"),
            ("values: 3 MB of lists", 400, "[" + "[[0]]," * 500_000 + "0]"),
            ("values: most lists", 201, "[" + "[[0]]," * (VALUES // 3) + "0]"),
            ("values: one key, most times", 201, "{" + '"a":{},' * VALUES + '"a":0}'),
        ]:
            yield Input(f"{title}, {name}", code, widget_text(spec, kind), ANY_WIDGET)
    keys = {f"{n:x}": 0 for n in reversed(range(VALUES))}
    yield Input("values: most keys", 413, widget(keys), ANY_WIDGET)
    yield Input("values: most keys, applied", 413, applied(widget(keys)), (*ANY_WIDGET, widget({})))
    yield Input(
        "values: most unknown fields",
        400,
        Request("POST", f"{MAPS}?fieldValidation=Strict", {"metadata": NAME, **keys}),
    )
    yield Input("values: 3 MB of containers, protobuf", 400, protobuf_pod(protobuf_field(2, b"") * 1_500_000))


def aliases() -> Iterator[Input]:
    levels = ", ".join(f"&a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(30))
    yield Input("aliases: 9 to the 30th", 400, widget_text(f"[&a0 x, {levels}]"), ANY_WIDGET)
    yield Input("aliases: after 1 MB of text", 400, widget_text(f"[&a0 x, {'y' * MIB}, {levels}]"), ANY_WIDGET)
    yield Input("aliases: of 1 MB of text", 400, widget_text(f"[&a {'x' * MIB}{', *a' * 100_000}]"), ANY_WIDGET)
    yield Input("aliases: 1.4 MB of copies", 201, widget_text(f"[&a {'x' * 20_000}{', *a' * 70}]"), ANY_WIDGET)


def patches() -> Iterator[Input]:
    empty, long = (*ANY_WIDGET, widget({"a": []})), (*ANY_WIDGET, widget({"a": [0] * 150_000}))
    prepend = {"op": "add", "path": "/spec/a/0", "value": 0}
    yield Input("patch: 10,001 steps", 413, json_patch([prepend] * 10_001), empty)
    yield Input("patch: 10,000 steps at the front of a long list", 422, json_patch([prepend] * 10_000), long)
    doubling = [{"op": "copy", "from": "/spec/a", "path": "/spec/a/-"}] * 100
    yield Input("patch: doubling 100 times", 422, json_patch(doubling), empty)
    burying = [{"op": "copy", "from": "/spec/a", "path": "/spec/a" + "/0" * 2**n} for n in range(12)]
    yield Input("patch: nesting by copies", 422, json_patch(burying), empty)
    to_and_fro = [{"op": "move", "from": f"/spec/{a}", "path": f"/spec/{b}"} for a, b in [("a", "b"), ("b", "a")]]
    yield Input("patch: 10,000 moves of a long list", 200, json_patch(to_and_fro * 5000), long)
    variables = [{"name": f"v{n}"} for n in range(20_000)]
    merge = {"spec": {"containers": [{"name": "a", "env": variables[::-1]}]}}
    strategic = Request("PATCH", f"{PODS}/a", merge, "application/strategic-merge-patch+json")
    yield Input("patch: strategic, 20,000 items reordered", 422, strategic, (pod(env=variables),))


def mistakes() -> Iterator[Input]:
    def pod_of(spec: object) -> Request:
        return Request("POST", PODS, {"metadata": NAME, "spec": spec})

    yield Input("errors: most empty containers", 422, pod_of({"containers": [{}] * VALUES}))
    yield Input("errors: most empty containers, protobuf", 422, protobuf_pod(protobuf_field(2, b"") * 66_000))
    yield Input("errors: most empty ports", 422, pod(ports=[{}] * VALUES))
    yield Input("errors: most empty volumes", 422, pod_of({"volumes": [{}] * VALUES}))
    labels = {f"!{n:x}": "!" for n in range(VALUES)}
    yield Input("errors: most bad labels", 422, Request("POST", MAPS, {"metadata": {**NAME, "labels": labels}}))
    choices = {"type": "array", "items": {"type": "string", "enum": [f"choice{n}" for n in range(1000)]}}
    yield Input("errors: most values outside a long enum", 422, widget([""] * VALUES), (definition(choices),))
    required = {"type": "array", "items": {"type": "object", "required": [f"a{n}" for n in range(1000)]}}
    yield Input("errors: most items without 1,000 fields", 422, widget([{}] * VALUES), (definition(required),))
    nested = definition({"type": "object", "additionalProperties": {"type": "array", "items": {"type": "string"}}})
    yield Input("errors: most below a key of 1 MB", 422, widget({"k" * MIB: [0] * VALUES}), (nested,))
    filled = {"type": "object", "properties": {"a": {"type": "string", "default": "x" * 100_000}}}
    setup = (definition({"type": "array", "items": filled}),)
    yield Input("defaults: 100 KB in each of most items", 413, widget([{}] * VALUES), setup)


def rules() -> Iterator[Input]:
    def numbers(rule: str, most: int) -> Request:
        checks = {"x-kubernetes-validations": [{"rule": rule}]}
        return definition({"type": "array", "maxItems": most, "items": {"type": "integer"}, **checks})

    square = "self.all(a, self.all(b, a + b >= 0))"
    yield Input("CEL: estimated too costly", 422, numbers(square, 100_000))
    yield Input("CEL: too costly when run", 422, widget([1] * 900), (numbers(square, 900),))
    yield Input("CEL: just cheap enough", 201, widget([1] * 350), (numbers(square, 900),))
    yield Input("CEL: 1 MB of source", 422, numbers("true && " * 130_000 + "true", 1))
    yield Input("CEL: 40,000 parentheses", 422, numbers("(" * 40_000 + "true" + ")" * 40_000, 1))
    doubling = "['xxxxxxxx']" + ".map(a, a + a)" * 40 + ".size() > 0"
    policy = {
        "matchConstraints": {
            "resourceRules": [{"apiGroups": [""], "apiVersions": ["*"], "operations": ["*"], "resources": ["pods"]}]
        },
        "validations": [{"expression": doubling}],
    }
    binding = {"policyName": "a", "validationActions": ["Deny"]}
    setup = tuple(
        Request("POST", f"/apis/admissionregistration.k8s.io/v1/{plural}", {"metadata": NAME, "spec": spec})
        for plural, spec in [("validatingadmissionpolicies", policy), ("validatingadmissionpolicybindings", binding)]
    )
    yield Input("CEL: a policy that doubles a string 40 times", 422, pod(), setup)
    yield Input("pattern: a billion repeats", 422, definition({"type": "string", "pattern": "((a{1000}){1000}){1000}"}))
    patterned = definition({"type": "string", "pattern": "(a|b)*a(a|b){20}c"})
    yield Input(
        "pattern: 1 MB against many states", 422, widget(f"{7**300_000:b}".translate({48: 97, 49: 98})), (patterned,)
    )


def large() -> Iterator[Input]:
    yield Input("large: a Pod with 1,000 variables", 201, pod(env=[{"name": f"v{n}"} for n in range(1000)]))
    yield Input("large: a ConfigMap of 1 MB", 201, config_map(1_000_000))
    properties = {f"p{n}": {"type": "string", "description": "x" * 100} for n in range(10_000)}
    yield Input("large: a CRD with 10,000 fields", 201, definition({"type": "object", "properties": properties}))
    unique = definition({"type": "array", "items": {"type": "integer"}, "x-kubernetes-list-type": "set"})
    setup = (unique, widget(list(range(30_000))))
    yield Input("large: a set of 30,000, applied", 200, applied(widget(list(range(45_000, 15_000, -1)))), setup)


def inputs() -> Iterator[Input]:
    for group in (sizes, shapes, aliases, patches, mistakes, rules, large):
        yield from group()
