"""A TLS server on loopback that answers admission and conversion reviews."""

import base64
import json
import socket
import ssl
import subprocess
import tempfile
import threading
from collections.abc import Callable
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from interop.client import JSON, Object

Answer = Callable[[Object], Object]

_identity_lock = threading.Lock()


class ReviewServer(ThreadingHTTPServer):
    """`answers` has, for each path, what makes the response to a review."""

    request_queue_size = 64

    def __init__(self) -> None:
        self.answers: dict[str, Answer] = {}
        with _identity_lock:
            context, self.authority = _identity()
        super().__init__(("127.0.0.1", 0), partial(_Handler, self.answers))
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def handle_error(self, request: object, client_address: object) -> None:
        """A caller that gave up is part of several cases."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(
        self, answers: dict[str, Answer], request: socket.socket, address: object, server: ReviewServer
    ) -> None:
        self._answers = answers
        super().__init__(request, address, server)

    def do_POST(self) -> None:
        review = json.loads(self._body())
        response = {"uid": review["request"]["uid"]} | self._answers[self.path.partition("?")[0]](review)
        body = json.dumps({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}).encode()
        self.send_response(200)
        self.send_header("Content-Type", JSON)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _body(self) -> bytes:
        if "Content-Length" in self.headers:
            return self.rfile.read(int(self.headers["Content-Length"]))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def log_message(self, format: str, *arguments: object) -> None:
        """The suite prints only its results."""


@cache
def _identity() -> tuple[ssl.SSLContext, str]:
    """A server context and, in base64, the authority that signed its certificate. Both are new for this run."""
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    signed = (
        "-CA authority.crt -CAkey authority.key"
        " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, options in (("authority", ""), ("webhook", signed)):
            command = f"{request} -subj /CN={name} -keyout {name}.key -out {name}.crt {options}"
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(Path(folder, "webhook.crt"), Path(folder, "webhook.key"))
        return context, base64.b64encode(Path(folder, "authority.crt").read_bytes()).decode()
