"""JSON and YAML."""

import json

import yaml

from interop.parity.api import Api
from interop.parity.cases.formats.requests import answers, one_map, post_yaml
from interop.parity.kit.media import YAML
from interop.parity.kit.objects import CustomObjects, Objects
from interop.parity.kit.views import nothing, pick
from interop.parity.registry import case


@case
def pretty_indents_by_two(api: Api) -> None:
    _, path = one_map(api)
    for query in ({}, {"pretty": "true"}, {"pretty": "false"}):
        reply = api.get(path, query=query, record=False)
        lines = reply.raw.decode().splitlines()
        api.note(
            f"query {query}",
            {
                "one line": len(lines) == 1,
                "data": reply["data"],
                "key": [line for line in lines[1:] if '"key"' in line],
            },
        )


@case
def malformed_json_is_400(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    whole = json.dumps(maps.new("a"))
    for body in (whole[:-1], whole + " x", whole[:-1] + ",}", "[]", "metadata: {name: a}"):
        maps.create(body)


@case
def text_survives_escapes_and_unicode(api: Api) -> None:
    maps = Objects(api, "ConfigMap", pick("data"))
    data = {"html": "<a>&", "control": "\0\t\n\x7f", "wide": "é\u2028😀", "slashes": '\\/"'}
    maps.create(json.dumps(maps.new("escaped", data=data)))
    maps.create(json.dumps(maps.new("raw", data=data), ensure_ascii=False))
    maps.get("escaped")


@case
def yaml_in(api: Api) -> None:
    post_yaml(
        Objects(api, "ConfigMap"),
        """\
# a comment
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
  labels: &labels {tier: web}
  annotations:
    <<: *labels
    quoted: 'it''s'
data:
  literal: |
    one
    two
  folded: >-
    one
    two
""",
        pick("metadata.labels", "metadata.annotations", "data"),
    )


@case
def yaml_out_quotes_strings_that_look_like_other_things(api: Api) -> None:
    data = {
        "a": "true",
        "b": "no",
        "c": "010",
        "d": "1.5",
        "e": "",
        "f": "null",
        "g": "x: y",
        "h": "one\ntwo\n",
        "i": "2001-01-01",
    }
    maps, path = one_map(api, data=data)
    reply = api.get(path, accept=YAML, keep=pick("kind", "apiVersion", "data"))
    api.note("reads back as the JSON does", yaml.safe_load(reply.raw) == maps.read("a"))
    answers(api, f"{maps.path}/missing", YAML)


@case
def yaml_scalars_follow_yaml_1_1(api: Api) -> None:
    widgets = CustomObjects(api, "Widget")
    post_yaml(
        widgets,
        f"""\
apiVersion: {widgets.api_version}
kind: Widget
metadata: {{name: a}}
spec:
  booleans: [yes, No, on, OFF, y, n, True]
  numbers: [0644, 0o17, 0x1F, 1_000, +3, 1e3, .5, 1.0]
  strings: ["yes", !!str 5, 1.2.3, 2001-01-01, 12:30, yEs]
  nulls: [~, null, Null]
  keys: {{1: a, on: b, 0x10: c}}
""",
        pick("spec"),
    )


@case
def yaml_scalars_are_not_turned_into_strings(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    for value in ("no", "8080", '"no"'):
        post_yaml(maps, f"metadata: {{name: a}}\ndata:\n  key: {value}\n", pick("data"))


@case
def yaml_only_the_first_document_counts(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    api.post(maps.path, "metadata: {name: a}\n---\nmetadata: {name: b}\n", content_type=YAML, keep=nothing)
    maps.list()


@case
def malformed_yaml_is_400(api: Api) -> None:
    maps = Objects(api, "ConfigMap")
    for body in ("metadata:\n\tname: a\n", "metadata: {name: a\n", "metadata: *nowhere\n"):
        post_yaml(maps, body, nothing)
