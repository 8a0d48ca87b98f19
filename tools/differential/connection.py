"""JSON requests to one server, which may drop a connection in place of an answer."""

import http.client
import pathlib
import ssl
from dataclasses import dataclass

from interop.client import JSON, Client, Endpoint, Json

# Codes for a request that got no answer, and for one that could not be made.
DROPPED, UNSENT = 998, 999


@dataclass(frozen=True)
class Answer:
    """What is compared of a server's reply."""

    code: int
    body: Json
    warnings: list[str]


class Connection:
    def __init__(self, kubeconfig: pathlib.Path) -> None:
        self._client = Client(Endpoint(kubeconfig))

    def send(self, method: str, url: str, body: Json = None, accept: str = JSON) -> Answer:
        content_type = "application/merge-patch+json" if method == "PATCH" else JSON
        headers = {"User-Agent": "differential", "Accept": accept, "Content-Type": content_type}
        try:
            reply = self._client.send(method, url, body, headers)
        except (http.client.HTTPException, ConnectionResetError, BrokenPipeError, ssl.SSLEOFError):
            self._client.close()
            return Answer(DROPPED, {}, [])
        is_json = reply.headers.get_content_type() == JSON
        content = reply.json if is_json else {"message": reply.raw.decode(errors="replace")}
        return Answer(reply.code, content, reply.headers.get_all("Warning", []))
