"""Protobuf."""

from typing import Unpack

from interop.client import Object, Reply
from interop.parity.api import Api
from interop.parity.cases.formats.requests import answers, one_map
from interop.parity.kit.media import METADATA_LIST, PROTOBUF, YAML
from interop.parity.kit.objects import CustomObjects, Objects
from interop.parity.kit.protobuf import decode, encode, field, string_map, text, unwrap, wrap
from interop.parity.kit.views import bare, pick, version
from interop.parity.registry import case
from interop.parity.verbs import Options


def protobuf_status(reply: Reply) -> Object:
    """A Status that came as protobuf, with its causes as [field, reason]."""
    kind, message = unwrap(reply.raw)
    details = field(message, 5) or b""
    return {
        "code": reply.code,
        "type": reply.headers["Content-Type"],
        "envelope": kind,
        "status": text(message, 2),
        "~message": text(message, 3),
        "reason": text(message, 4),
        "code inside": field(message, 6),
        "details": [text(details, n) for n in (1, 2, 3)],
        "causes": sorted([text(cause, 3), text(cause, 1)] for cause in decode(details).get(4, [])),
    }


def send_protobuf(api: Api, method: str, path: str, body: bytes, **options: Unpack[Options]) -> Reply:
    options["content_type"] = PROTOBUF
    return api.request(method, path, body, **options)


@case
def protobuf_out(api: Api) -> None:
    maps, path = one_map(api, data={"key": "1"}, binaryData={"raw": "AP8="}, immutable=True)
    stored, reply = maps.read("a"), api.get(path, accept=PROTOBUF)
    kind, message = unwrap(reply.raw)
    meta = field(message, 1)
    api.note(
        "object",
        {
            "envelope": kind,
            "name": text(meta, 1),
            "namespace": text(meta, 3),
            "labels": string_map(meta, 11),
            "data": string_map(message, 2),
            "binary": field(message, 3, 2).hex(),
            "immutable": field(message, 4),
        },
    )
    api.note(
        "uid and version as in JSON", [text(meta, 5), text(meta, 6)] == [stored["metadata"]["uid"], version(stored)]
    )


@case
def protobuf_list_has_one_envelope(api: Api) -> None:
    maps, _ = one_map(api)
    for name in "bc":
        maps.given(name)
    kind, message = unwrap(api.get(maps.path, query={"limit": 2}, accept=PROTOBUF).raw)
    api.note(
        "list",
        {
            "envelope": kind,
            "names": [text(item, 1, 1) for item in decode(message)[2]],
            "resourceVersion": text(message, 1, 2),
            "continue": text(message, 1, 3),
            "remaining": field(message, 1, 4),
        },
    )


@case
def protobuf_in(api: Api) -> None:
    maps = Objects(api, "ConfigMap")

    def body(value: str) -> bytes:
        meta = encode((1, "a"), (2, ""), (11, encode((1, "tier"), (2, "web"))))
        data = encode((1, "key"), (2, value))
        return wrap("v1", "ConfigMap", encode((1, meta), (2, data), (99, "from a newer client")))

    send_protobuf(api, "POST", maps.path, body("1"), keep=bare)
    send_protobuf(api, "PUT", f"{maps.path}/a", body("2"), keep=bare)


@case
def protobuf_quantities_ports_and_zero_pointers(api: Api) -> None:
    deployments = Objects(api, "Deployment")
    label = encode((1, "app"), (2, "demo"))
    limits = encode((1, encode((1, "cpu"), (2, encode((1, "0.5"))))))
    pod = encode((2, encode((1, "main"), (2, "example.com/main:1"), (8, limits))))
    rolling = encode((1, encode((1, 0), (2, 2), (3, ""))), (2, encode((1, 1), (2, 0), (3, "50%"))))
    spec = encode(
        (1, 0),
        (2, encode((1, label))),
        (3, encode((1, encode((11, label))), (2, pod))),
        (4, encode((1, ""), (2, rolling))),
    )
    send_protobuf(
        api,
        "POST",
        deployments.path,
        wrap("apps/v1", "Deployment", encode((1, encode((1, "a"))), (2, spec))),
        keep=pick("spec.replicas", "spec.strategy", "spec.template.spec.containers.0.resources"),
    )
    spec = field(unwrap(api.get(f"{deployments.path}/a", accept=PROTOBUF).raw)[1], 2)
    api.note(
        "read back",
        {
            "replicas": field(spec, 1),
            "cpu": text(spec, 3, 2, 2, 8, 1, 2, 1),
            "unavailable": field(spec, 4, 2, 1, 2),
            "surge": [field(spec, 4, 2, 2, 1), text(spec, 4, 2, 2, 3)],
        },
    )


@case
def protobuf_errors_are_a_protobuf_status(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    for reply in (
        api.get(f"{maps.path}/a", accept=PROTOBUF, record=False),
        api.post(maps.path, maps.new("Bad"), accept=PROTOBUF, record=False),
    ):
        api.note("status", protobuf_status(reply))


@case
def protobuf_delete_options(api: Api) -> None:
    maps, path = one_map(api)
    for uid in ("another", maps.read("a")["metadata"]["uid"]):
        options = wrap("v1", "DeleteOptions", encode((2, encode((1, uid)))))
        reply = send_protobuf(api, "DELETE", path, options, accept=PROTOBUF, record=False)
        api.note("status", protobuf_status(reply))


@case
def malformed_protobuf_is_400(api: Api) -> None:
    maps, message = Objects(api, "ConfigMap"), encode((1, encode((1, "a"))))
    for body in (message, wrap("v1", "ConfigMap", message[:-1]), wrap("v1", "Secret", message)):
        send_protobuf(api, "POST", maps.path, body)


@case
def custom_resources_have_no_protobuf_but_their_metadata_has(api: Api) -> None:
    widgets = CustomObjects(api, "Widget")
    widgets.given("a", spec={})
    api.note("protobuf alone", api.get(widgets.path, accept=PROTOBUF, record=False).code)
    answers(api, widgets.path, f"{PROTOBUF}, */*", YAML, METADATA_LIST.replace("application/json", PROTOBUF))
