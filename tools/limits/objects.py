"""Requests for ordinary objects, with room for something extraordinary."""

from tools.limits.server import Request

MAPS = "/api/v1/namespaces/default/configmaps"
PODS = "/api/v1/namespaces/default/pods"
WIDGETS = "/apis/example.com/v1/namespaces/default/widgets"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/default/leases"
NAME = {"name": "a"}
ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
MERGE = "application/merge-patch+json"
APPLY = "application/apply-patch+yaml"


def definition(spec: object = ANYTHING) -> Request:
    """The CRD of Widgets, with this schema for their spec."""
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    body = {
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Widget", "plural": "widgets"},
            "scope": "Namespaced",
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
    return Request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", body)


def widget(spec: object, name: str = "a") -> Request:
    body = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name}, "spec": spec}
    return Request("POST", WIDGETS, body)


def widget_text(spec: str, content_type: str = "application/yaml") -> Request:
    """`spec` is JSON, or YAML in flow style."""
    text = f'{{"apiVersion":"example.com/v1","kind":"Widget","metadata":{{"name":"a"}},"spec":{{"a": {spec}}}}}'
    # Without the comment, YAML that is also JSON would be read as JSON.
    return Request("POST", WIDGETS, (("#\n" if "yaml" in content_type else "") + text).encode(), content_type)


def config_map(size: int, name: str = "a") -> Request:
    return Request("POST", MAPS, {"metadata": {"name": name}, "data": {"a": "x" * size}})


def pod(**container: object) -> Request:
    return Request("POST", PODS, {"metadata": NAME, "spec": {"containers": [{"name": "a", "image": "a", **container}]}})


def applied(creation: Request) -> Request:
    return Request("PATCH", f"{creation.path}/a?fieldManager=m&force=true", creation.body, APPLY)


def json_patch(operations: object) -> Request:
    return Request("PATCH", f"{WIDGETS}/a", operations, "application/json-patch+json")


def protobuf_field(number: int, payload: bytes) -> bytes:
    length, prefix = len(payload), bytearray([number << 3 | 2])
    while length >= 0x80:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*prefix, length]) + payload


def protobuf_pod(spec: bytes) -> Request:
    kind = protobuf_field(1, protobuf_field(1, b"v1") + protobuf_field(2, b"Pod"))
    body = protobuf_field(2, protobuf_field(1, protobuf_field(1, b"a")) + protobuf_field(2, spec))
    return Request("POST", PODS, b"k8s\0" + kind + body, "application/vnd.kubernetes.protobuf")
