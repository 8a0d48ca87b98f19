"""HTTP requests to an API server on loopback, reached through a kubeconfig."""

import base64
import http.client
import json
import ssl
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

Json = Any
Object = dict[str, Json]
JSON = "application/json"


@dataclass(frozen=True)
class Reply:
    """A server's whole answer. Indexing it indexes the body."""

    code: int
    headers: http.client.HTTPMessage
    raw: bytes

    @property
    def json(self) -> Json:
        return json.loads(self.raw)

    def __getitem__(self, key: str) -> Json:
        return self.json[key]

    def __str__(self) -> str:
        return f"{self.code} {self.raw[:400].decode(errors='replace')}"


class Endpoint:
    """The address and credentials in a kubeconfig's current context."""

    def __init__(self, kubeconfig: Path) -> None:
        self.kubeconfig = kubeconfig.resolve()
        config = yaml.safe_load(kubeconfig.read_text())
        context = _named(config, "context", config["current-context"])
        cluster, user = _named(config, "cluster", context["cluster"]), _named(config, "user", context["user"])
        url = urlsplit(cluster["server"])
        self.host, self.port = url.hostname or "", url.port or 443
        if self.host not in ("127.0.0.1", "::1", "localhost"):
            raise SystemExit(f"{kubeconfig}: {self.host} is not a loopback address, and these checks write objects")
        self.token: str = user.get("token", "")
        self.authority = self._pem(cluster, "certificate-authority")
        self.anonymous_tls = ssl.create_default_context(cadata=self.authority)
        self.tls = ssl.create_default_context(cadata=self.authority)
        if identity := self._pem(user, "client-certificate") + self._pem(user, "client-key"):
            with tempfile.NamedTemporaryFile("w") as file:
                print(identity, file=file, flush=True)
                self.tls.load_cert_chain(file.name)

    def _pem(self, entry: Mapping[str, str], key: str) -> str:
        if f"{key}-data" in entry:
            return base64.b64decode(entry[f"{key}-data"]).decode() + "\n"
        return (self.kubeconfig.parent / entry[key]).read_text() if key in entry else ""


class Client:
    """One HTTP/1.1 connection, opened on first use. `token` replaces the kubeconfig's user; "" is anonymous."""

    def __init__(self, endpoint: Endpoint, *, token: str | None = None, timeout: float = 60) -> None:
        tls, bearer = (endpoint.tls, endpoint.token) if token is None else (endpoint.anonymous_tls, token)
        self.connection = http.client.HTTPSConnection(endpoint.host, endpoint.port, context=tls, timeout=timeout)
        self._credentials = {"Authorization": f"Bearer {bearer}"} if bearer else {}

    def start(self, method: str, path: str, body: Json = None, headers: Mapping[str, str] | None = None) -> None:
        """Sends a request. A body that is neither text nor bytes goes as JSON, but only `headers` name its type."""
        text = body if body is None or isinstance(body, str | bytes) else json.dumps(body)
        data = text.encode() if isinstance(text, str) else text
        self.connection.request(method, path, data, {**self._credentials, **(headers or {})})

    def send(self, method: str, path: str, body: Json = None, headers: Mapping[str, str] | None = None) -> Reply:
        """Sends a request as `start` does, and reads the answer."""
        self.start(method, path, body, headers)
        response = self.connection.getresponse()
        return Reply(response.status, response.headers, response.read())

    def close(self) -> None:
        self.connection.close()


def _named(config: Json, section: str, name: str) -> Json:
    return next(entry[section] for entry in config[f"{section}s"] if entry["name"] == name)
