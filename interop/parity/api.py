"""What a case is written with: a client that records what the server answers."""

import http.client
import json
import re
import secrets
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import TypeVar, Unpack
from urllib.parse import urlencode

from interop import servers
from interop.client import JSON, Client, Endpoint, Json, Object, Reply
from interop.parity.comparison import Steps
from interop.parity.observation import steady, summary
from interop.parity.verbs import Options, Verbs

Found = TypeVar("Found")

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
DRY = {"dryRun": "All"}
AGE = re.compile(r"(?<![\w.-])(\d+[smh])+(?![\w.-])")
REQUEST_SECONDS = 15


class Api(Verbs):
    """One case's view of the server.

    `id` is unique to the run; put it in every cluster-scoped name. `ns` is the case's own
    namespace and `group` its own API group.
    """

    def __init__(self, server: Endpoint) -> None:
        self.server = server
        self.id = "x" + secrets.token_hex(4)
        self.group = f"{self.id}.example.com"
        self.observed: Steps = []
        self._admin = Client(server, timeout=REQUEST_SECONDS)
        self._cleanup: list[str] = []
        self._has_namespace = False

    @property
    def ns(self) -> str:
        name = f"ns-{self.id}"
        if not self._has_namespace:
            self._has_namespace = True
            self.setup("/api/v1/namespaces", {"metadata": {"name": name}})
        return name

    def note(self, label: str, value: Json) -> None:
        """Records a value that the case worked out itself."""
        self.observed.append([label.replace(self.id, "<id>"), steady(value, self.id)])

    def request(self, method: str, path: str, body: Json = None, **options: Unpack[Options]) -> Reply:
        target, headers = _target(path, options.get("query")), _headers(options)
        if body is not None and (content_type := options.get("content_type", JSON)):
            headers["Content-Type"] = content_type
        if (token := options.get("token")) is None:
            reply = self._admin.send(method, target, body, headers)
        else:
            with closing(Client(self.server, token=token, timeout=REQUEST_SECONDS)) as client:
                reply = client.send(method, target, body, headers)
        if options.get("record", True):
            self.note(f"{method} {path.partition('?')[0]}", summary(reply, options.get("keep")))
        return reply

    def setup(self, path: str, body: Object) -> Reply:
        """Creates something that the case needs, unrecorded, and deletes it afterwards."""
        reply = self.post(path, body, record=False)
        assert reply.code == 201, f"set-up: POST {path}: {reply}"
        self.later_delete(f"{path}/{reply['metadata']['name']}")
        return reply

    def later_delete(self, path: str) -> None:
        self._cleanup.append(path)

    def install_crd(self, crd: Object) -> None:
        """Creates a CRD, unrecorded, and waits until its resource is served."""
        self.setup(CRDS, crd)
        spec = crd["spec"]
        version = next(v["name"] for v in spec["versions"] if v["served"])
        path = f"/apis/{spec['group']}/{version}/{spec['names']['plural']}"
        self.until(lambda: self.get(path, record=False).code == 200)

    def until(self, holds: Callable[[], Found], seconds: float = 20) -> Found:
        deadline = time.monotonic() + seconds
        while not (result := holds()):
            assert time.monotonic() < deadline, f"nothing changed in {seconds} s"
            time.sleep(0.02)
        return result

    @contextmanager
    def open_watch(self, path: str, seconds: float, **options: Unpack[Options]) -> Iterator[http.client.HTTPResponse]:
        """The unread answer to a watch, which may be silent for so many seconds. Nothing is recorded."""
        target = _target(path, {"watch": "true", **(options.get("query") or {})})
        with closing(Client(self.server, token=options.get("token"), timeout=seconds)) as client:
            client.start("GET", target, headers=_headers(options))
            yield client.connection.getresponse()

    def watch(self, path: str, count: int, **options: Unpack[Options]) -> list[Json]:
        """Reads up to `count` events. Pass a resourceVersion to replay what the case did."""
        with self.open_watch(path, 5, **options) as response:
            opened = response.status == 200
            events = [json.loads(text) for text in (islice(response, count) if opened else [response.read()])]
        if options.get("record", True):
            keep = options.get("keep")
            kept = [keep(event) for event in events] if keep and opened else events
            self.note(f"WATCH {path}", {"code": response.status, "events": kept})
        return events

    def kubectl(
        self, *arguments: str, stdin: str | None = None, record: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Runs the real kubectl in the case's namespace; standard error counts as wording."""
        with tempfile.TemporaryDirectory() as cache:
            flags = [f"--kubeconfig={self.server.kubeconfig}", f"--cache-dir={cache}", f"--namespace={self.ns}"]
            command = [str(servers.tools() / "kubectl"), *flags, *arguments]
            done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=60, check=False)
        if record:
            lines = [" ".join(AGE.sub("<age>", line).split()) for line in done.stdout.splitlines()]
            outcome = {"exit": done.returncode, "stdout": lines, "~stderr": done.stderr}
            self.note(f"kubectl {' '.join(arguments[:2])}", outcome)
        return done

    def close(self) -> None:
        with closing(self._admin), suppress(OSError, http.client.HTTPException):
            for path in reversed(self._cleanup):
                self.delete(path, record=False)


def _target(path: str, query: Mapping[str, Json] | None) -> str:
    return f"{path}?{urlencode(query, doseq=True)}" if query else path


def _headers(options: Options) -> dict[str, str]:
    accept = options.get("accept", JSON)
    return {"User-Agent": "parity", **({"Accept": accept} if accept else {}), **options.get("headers", {})}
