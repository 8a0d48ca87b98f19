"""A skeg of this tool's own, on loopback and under a memory cap."""

import contextlib
import http.client
import json
import os
import pathlib
import socket
import ssl
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from interop import servers
from interop.client import JSON, Client, Endpoint

MIB = 1 << 20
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
    pid: int
    endpoint: Endpoint
    log: pathlib.Path

    def tls(self, protocol: str = "http/1.1") -> ssl.SSLContext:
        context = ssl.create_default_context(cadata=self.endpoint.authority)
        context.set_alpn_protocols([protocol])
        return context

    def connect(self, context: ssl.SSLContext) -> ssl.SSLSocket:
        """A connection with little room for what it does not read."""
        plain = socket.socket()
        plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        plain.settimeout(30)
        plain.connect((self.endpoint.host, self.endpoint.port))
        return context.wrap_socket(plain, server_hostname="localhost")

    def send(self, request: Request, user: str = "greedy") -> int:
        """The answer's code, once all of the answer has come."""
        client = Client(self.endpoint, token=user, timeout=120)
        headers = {"Content-Type": request.content_type, **(request.headers or {})}
        with contextlib.closing(client), contextlib.suppress(OSError, http.client.HTTPException):
            client.connection.connect()
            # A refusal may come, and the connection close, before all is sent.
            with contextlib.suppress(OSError):
                client.start(request.method, request.path, request.encoded().body, headers)
            response = client.connection.getresponse()
            while response.read(MIB):
                pass
            return response.status
        return DROPPED

    def prepare(self, request: Request) -> None:
        if (code := self.send(request)) not in (200, 201):
            raise RuntimeError(f"{request.method} {request.path[:80]} got {code} during the set-up")

    def cpu_seconds(self) -> float:
        fields = pathlib.Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def last_words(self) -> str:
        return " ".join(self.log.read_text().splitlines()[-2:])

    def peak_mib(self) -> int | None:
        """The most that has been resident, unless the server has died."""
        _, found, rest = pathlib.Path(f"/proc/{self.pid}/status").read_text().partition("VmHWM:")
        return int(rest.split()[0]) // 1024 if found else None


@contextlib.contextmanager
def running(binary: pathlib.Path, cap_mib: int) -> Iterator[Server]:
    """A server with its data on disk, whose allocations fail past the cap."""
    with tempfile.NamedTemporaryFile("w") as tokens:
        print(*(f"{user},{user},{user},system:masters" for user in USERS), sep="\n", file=tokens, flush=True)
        flags = [f"--token-auth-file={tokens.name}", "--disable-admission-plugins=ServiceAccount"]
        with servers.skeg(binary, *flags, memory_cap_mib=cap_mib, stock=True) as server:
            yield Server(server.pids[0], Endpoint(server.kubeconfig), server.folder / "skeg.log")
