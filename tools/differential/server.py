"""An API server on loopback, reached through a kubeconfig."""

import base64
import http.client
import ipaddress
import json
import pathlib
import ssl
import tempfile
import urllib.parse
from dataclasses import dataclass

import yaml

from tree import Json

JSON = "application/json"
# Codes for a request that got no answer, and for one that could not be made.
DROPPED, UNSENT = 998, 999


@dataclass(frozen=True)
class Reply:
    """A server's answer."""

    code: int
    body: Json
    warnings: list[str]


class Server:
    """One connection to the current context of a kubeconfig."""

    def __init__(self, kubeconfig: pathlib.Path) -> None:
        config = yaml.safe_load(kubeconfig.read_text())
        context = named(config, "context", config["current-context"])
        cluster, user = named(config, "cluster", context["cluster"]), named(config, "user", context["user"])
        url = urllib.parse.urlsplit(cluster["server"])
        if not is_loopback(url.hostname or ""):
            raise SystemExit(f"{kubeconfig}: {url.hostname} is not a loopback address, and this tool writes objects")
        tls = ssl.create_default_context(cadata=pem(kubeconfig, cluster, "certificate-authority"))
        if identity := pem(kubeconfig, user, "client-certificate") + pem(kubeconfig, user, "client-key"):
            with tempfile.NamedTemporaryFile("w") as file:
                print(identity, file=file, flush=True)
                tls.load_cert_chain(file.name)
        self._headers = {"User-Agent": "differential"}
        if "token" in user:
            self._headers["Authorization"] = f"Bearer {user['token']}"
        self._connection = http.client.HTTPSConnection(url.netloc, context=tls, timeout=60)

    def send(self, method: str, url: str, body: Json = None, accept: str = JSON) -> Reply:
        content_type = "application/merge-patch+json" if method == "PATCH" else JSON
        headers = self._headers | {"Accept": accept, "Content-Type": content_type}
        try:
            self._connection.request(method, url, None if body is None else json.dumps(body).encode(), headers)
            response = self._connection.getresponse()
            text = response.read()
        except (http.client.HTTPException, ConnectionResetError, BrokenPipeError, ssl.SSLEOFError):
            self._connection.close()
            return Reply(DROPPED, {}, [])
        is_json = response.headers.get_content_type() == JSON
        answer = json.loads(text) if is_json else {"message": text.decode(errors="replace")}
        return Reply(response.status, answer, response.headers.get_all("Warning") or [])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def named(config: Json, section: str, name: str) -> Json:
    return next(entry[section] for entry in config[f"{section}s"] if entry["name"] == name)


def pem(kubeconfig: pathlib.Path, entry: dict[str, str], key: str) -> str:
    """Text that a kubeconfig holds inline or names a file for."""
    if f"{key}-data" in entry:
        return base64.b64decode(entry[f"{key}-data"]).decode() + "\n"
    return (kubeconfig.parent / entry[key]).read_text() if key in entry else ""
