"""A skeg of this tool's own, on loopback and under a memory cap."""

import contextlib
import http.client
import json
import os
import pathlib
import resource
import socket
import ssl
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

MIB = 1 << 20
JSON = "application/json"
# Each user's token is its name.
USERS = ["greedy", "other"]
# The code of a request that got no answer.
DROPPED = 0


@dataclass(frozen=True)
class Request:
    """What to send. A body that is not bytes goes as JSON."""

    method: str
    path: str
    body: object = None
    content_type: str = JSON
    headers: Mapping[str, str] | None = None

    def encoded(self) -> "Request":
        if self.body is None or isinstance(self.body, bytes):
            return self
        body = json.dumps(self.body, separators=(",", ":")).encode()
        return Request(self.method, self.path, body, self.content_type, self.headers)


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[str]
    port: int
    folder: pathlib.Path

    def tls(self, protocol: str = "http/1.1") -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.folder / "data/ca.crt")
        context.set_alpn_protocols([protocol])
        return context

    def connect(self, context: ssl.SSLContext) -> ssl.SSLSocket:
        """A connection with little room for what it does not read."""
        plain = socket.socket()
        plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        plain.settimeout(30)
        plain.connect(("127.0.0.1", self.port))
        return context.wrap_socket(plain, server_hostname="localhost")

    def send(self, request: Request, user: str = "greedy") -> int:
        """The answer's code, once all of the answer has come."""
        body = request.encoded().body
        assert body is None or isinstance(body, bytes)
        headers = {"Authorization": f"Bearer {user}", "Content-Type": request.content_type, **(request.headers or {})}
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls(), timeout=120)
        with contextlib.closing(connection), contextlib.suppress(OSError, http.client.HTTPException):
            connection.connect()
            # A refusal may come, and the connection close, before all is sent.
            with contextlib.suppress(OSError):
                connection.request(request.method, request.path, body, headers)
            response = connection.getresponse()
            while response.read(MIB):
                pass
            return response.status
        return DROPPED

    def prepare(self, request: Request) -> None:
        if (code := self.send(request)) not in (200, 201):
            raise RuntimeError(f"{request.method} {request.path[:80]} got {code} during the set-up")

    def cpu_seconds(self) -> float:
        fields = pathlib.Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def last_words(self) -> str:
        return " ".join((self.folder / "log").read_text().splitlines()[-2:])

    def peak_mib(self) -> int | None:
        """The most that has been resident, unless the server has died."""
        _, found, rest = pathlib.Path(f"/proc/{self.process.pid}/status").read_text().partition("VmHWM:")
        return int(rest.split()[0]) // 1024 if found else None


@contextlib.contextmanager
def running(binary: pathlib.Path, cap_mib: int) -> Iterator[Server]:
    """A server with its data on disk, whose allocations fail past the cap."""
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        (folder / "tokens").write_text("".join(f"{user},{user},{user},system:masters\n" for user in USERS))
        flags = ["--secure-port=0", "--data-dir=data", "--token-auth-file=tokens"]
        with subprocess.Popen(
            [binary.resolve(), "serve", *flags, "--disable-admission-plugins=ServiceAccount"],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=(folder / "log").open("w"),
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap_mib * MIB, cap_mib * MIB)),
        ) as process:
            try:
                assert process.stdout
                port = int(process.stdout.readline().partition(". ")[0].rpartition(":")[2])
                yield Server(process, port, folder)
            finally:
                process.kill()
