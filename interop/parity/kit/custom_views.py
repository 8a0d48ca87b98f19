"""Ways to narrow the answers about CRDs and their objects."""

from interop.client import Json, Object, Reply
from interop.parity.api import Api
from interop.parity.observation import steady


def plain(body: Object) -> Object:
    """An object, or a list of them, without managedFields."""
    if "items" in body and body.get("kind", "").endswith("List"):
        return body | {"items": [plain(item) for item in body["items"]]}
    if "metadata" not in body:
        return body
    return body | {"metadata": {k: v for k, v in body["metadata"].items() if k != "managedFields"}}


def content(body: Object) -> Object:
    """An object's name, generation and everything outside its metadata."""
    if body.get("kind") == "Status":
        return body
    return body | {"metadata": {k: v for k, v in body["metadata"].items() if k in ("name", "generation")}}


def name_only(body: Object) -> Json:
    return body["metadata"]["name"]


def event_content(event: Object) -> list[Json]:
    return [event["type"], content(event["object"])]


def crd_status(body: Object) -> Json:
    status = body["status"]
    conditions = {
        c["type"]: {"status": c["status"], "reason": c.get("reason"), "~message": c.get("message")}
        for c in status.get("conditions") or []
    }
    return status | {"conditions": conditions}


def cells(table: Object) -> Object:
    """A Table's columns and rows, without the cells that hold an age."""
    columns = table["columnDefinitions"]
    rows = [
        [
            "<age>" if column["type"] == "date" and cell else cell
            for column, cell in zip(columns, row["cells"], strict=False)
        ]
        for row in table["rows"]
    ]
    return {"columns": [[c["name"], c["type"], c["format"], c["priority"]] for c in columns], "rows": rows}


def says(api: Api, reply: Reply, *texts: str) -> None:
    """Records which of the texts a refusal quotes. They are the user's words, so they are behaviour."""
    message = reply.json.get("message", "")
    api.note("the message quotes", {text: text in message for text in texts})


def loosely(api: Api, reply: Reply) -> Reply:
    """Frees the refusal just recorded from the order of its causes, and from how "no field" is spelled."""
    if reply.code == 422 and (causes := reply.json.get("details", {}).get("causes")):
        body = api.observed[-1][1]["body"]
        kinds = {(field.replace("<nil>", ""), reason) for field, reason in body["details"]["causes"]}
        body["details"]["causes"] = [list(kind) for kind in sorted(kinds)]
        body["~message"] = sorted(steady(cause.get("message", ""), api.id) for cause in causes)
    return reply


def items(body: Object) -> list[Json]:
    return [body["apiVersion"], [content(item) for item in body["items"]]]
