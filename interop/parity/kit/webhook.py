"""The webhooks of a case, their answers, and the configurations that point at them."""

import base64
import json
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Self

from interop.client import Json, Object
from interop.parity.api import CRDS, DRY, Api
from interop.parity.kit.custom import Custom
from interop.parity.kit.review_server import Answer, ReviewServer

ADMISSION = "/apis/admissionregistration.k8s.io/v1"


def allow(_request: Object | None = None, **fields: Json) -> Object:
    return {"allowed": True} | fields


def deny(_request: Object | None = None, **status: Json) -> Object:
    return {"allowed": False} | ({"status": status} if status else {})


def patched(*operations: Object) -> Object:
    return allow(patchType="JSONPatch", patch=base64.b64encode(json.dumps(operations).encode()).decode())


def add(path: str, value: Json) -> Object:
    return {"op": "add", "path": path, "value": value}


def matching(
    resource: str = "configmaps", *operations: str, group: str = "", version: str = "*", **fields: Json
) -> Object:
    return {
        "apiGroups": [group],
        "apiVersions": [version],
        "resources": [resource],
        "operations": list(operations or ["CREATE"]),
    } | fields


def own_namespace(api: Api) -> Object:
    return {"matchLabels": {"kubernetes.io/metadata.name": api.ns}}


def probe_warns(api: Api, marker: str) -> bool:
    """Whether a dry-run Secret draws the warning. Cases keep their own webhooks and policies off Secrets."""
    reply = api.post(f"/api/v1/namespaces/{api.ns}/secrets", {"metadata": {"name": "probe"}}, query=DRY, record=False)
    return any(marker in warning for warning in reply.headers.get_all("Warning", []))


class Mock:
    """Use it in a `with`: whatever points at it is withdrawn before its port is released."""

    def __init__(self, api: Api) -> None:
        self.api, self.closing = api, threading.Event()
        self.calls: list[tuple[str, Object]] = []
        # A case may replace this to spoil the response to a conversion.
        self.respond: Answer = lambda response: response
        self._exit = ExitStack()

    def __enter__(self) -> Self:
        self._server = self._exit.enter_context(ReviewServer())
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        self._exit.callback(self._server.shutdown)
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self._exit.close()

    def serve(self, name: str, answer: Answer) -> Object:
        """A clientConfig for `answer`, which maps a review to a response."""
        self._server.answers[f"/{name}"] = answer
        return {"url": f"https://127.0.0.1:{self._server.server_port}/{name}", "caBundle": self._server.authority}

    def unreachable(self) -> Object:
        """A clientConfig for a port that is bound, so that nothing else has it, but does not listen."""
        held = self._exit.enter_context(socket.socket())
        held.bind(("127.0.0.1", 0))
        return {"url": f"https://127.0.0.1:{held.getsockname()[1]}/", "caBundle": self._server.authority}

    def hook(self, name: str, answer: Answer = allow, *rules: Object, **fields: Json) -> Object:
        """An admission webhook for the case's namespace. `answer` is given the review's request."""

        def logged(review: Object) -> Object:
            self.calls.append((name, review))
            return answer(review["request"])

        return {
            "name": f"{name}.example.com",
            "clientConfig": self.serve(name, logged),
            "rules": list(rules or [matching()]),
            "namespaceSelector": own_namespace(self.api),
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        } | fields

    def validating(self, *hooks: Object, name: str = "main") -> None:
        self._configure("validating", hooks, name)

    def mutating(self, *hooks: Object, name: str = "main") -> None:
        self._configure("mutating", hooks, name)

    def _configure(self, phase: str, hooks: Sequence[Object], name: str) -> None:
        """One more webhook in the configuration warns about a probe, which shows when it is in force."""
        api, path, marker = self.api, f"{ADMISSION}/{phase}webhookconfigurations", f"{phase} {name} in force"
        probe = self.hook(f"{phase}-probe", allow, matching("secrets"))
        probe["clientConfig"] = self.serve(f"{phase}-{name}-probe", lambda _: allow(warnings=[marker]))

        def withdraw() -> None:
            api.delete(f"{path}/{api.id}-{name}", record=False)
            api.until(lambda: not probe_warns(api, marker))

        api.setup(path, {"metadata": {"name": f"{api.id}-{name}"}, "webhooks": [*hooks, probe]})
        self._exit.callback(withdraw)
        api.until(lambda: probe_warns(api, marker))

    def stall(self, _request: Object) -> Object:
        """An answer that comes only when the case is over."""
        self.closing.wait(30)
        return allow()

    def requests(self) -> list[Object]:
        return [review["request"] for _, review in self.calls]

    def note_calls(self) -> None:
        """Records who was called about what, in order."""
        self.api.note(
            "calls",
            [[name, review["request"]["operation"], review["request"].get("name")] for name, review in self.calls],
        )

    def converted(self, convert: Callable[[Object, str], Object], versions: list[Object], **options: Json) -> Custom:
        """Installs a CRD whose objects are converted by `convert(object, version)`."""

        def answer(review: Object) -> Object:
            self.calls.append(("convert", review))
            wanted = review["request"]["desiredAPIVersion"]
            objects = [
                convert(item, wanted.split("/")[1]) | {"apiVersion": wanted}
                for item in json.loads(json.dumps(review["request"]["objects"]))
            ]
            return self.respond({"result": {"status": "Success"}, "convertedObjects": objects})

        webhook = {"conversionReviewVersions": ["v1"], "clientConfig": self.serve("convert", answer)}
        name = f"{options.get('kind', 'Widget').lower()}s.{self.api.group}"
        self._exit.callback(self._remove_definition, name)
        return Custom(self.api, versions=versions, conversion={"strategy": "Webhook", "webhook": webhook}, **options)

    def _remove_definition(self, name: str) -> None:
        api, path = self.api, f"{CRDS}/{name}"
        api.patch(path, {"spec": {"conversion": {"strategy": "None", "webhook": None}}}, record=False)
        api.delete(path, record=False)
        api.until(lambda: api.get(path, record=False).code == 404, 60)
