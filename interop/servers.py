"""Starts skeg, or the real kube-apiserver with etcd, on loopback and set up alike.

From a shell, a server runs until it is stopped, and FOLDER/kubeconfig appears once it is ready.
Further flags, written as --name=value, go to the server.
"""

import argparse
import os
import resource
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, get_args

import yaml

from interop.client import Client, Endpoint, Json

Store = Literal["disk", "memory", "etcd"]
STORES: tuple[Store, ...] = get_args(Store)

PACKAGES = ["kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd", "kubernetes-helm"]
COMMON_FLAGS = [
    "--service-cluster-ip-range=10.0.0.0/16",
    "--disable-admission-plugins=ServiceAccount",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--allow-privileged=true",
]
# The controllers that skeg has built in.
CONTROLLERS = "garbagecollector,namespace,serviceaccount,clusterrole-aggregation"
START_SECONDS, STOP_SECONDS = 150, 10


@dataclass(frozen=True)
class Running:
    """A server that is ready. `pids` has the API server first, then its etcd and controller manager, if any."""

    folder: Path
    pids: list[int]
    start_seconds: float

    @property
    def kubeconfig(self) -> Path:
        return self.folder / "kubeconfig"


def tools() -> Path:
    """The folder of the real servers, etcd, kubectl and helm, which come from conda-forge on first use."""
    prefix = Path(os.environ.get("K8S_TOOLS") or Path.home() / ".cache/k8s-tools").resolve()
    if not (prefix / "bin/kube-apiserver").exists():
        create = ["micromamba", "create", "-y", "-q", "-p", str(prefix), "-c", "conda-forge", *PACKAGES]
        subprocess.run(create, stdout=sys.stderr, check=True)
    return prefix / "bin"


@contextmanager
def skeg(
    binary: Path,
    *flags: str,
    store: Store = "disk",
    folder: Path | None = None,
    memory_cap_mib: int | None = None,
    stock: bool = False,
) -> Iterator[Running]:
    """A `stock` server keeps its own defaults and its admin's certificate, where others are set up as the reference is.

    The server restarts on the data in `folder`, if that has any. Its allocations fail past the cap.
    """
    with ExitStack() as stack:
        site = _Site(stack, folder)
        written = site.folder / "written.kubeconfig"
        written.unlink(missing_ok=True)
        own = ["--secure-port=0", f"--write-kubeconfig={written}", f"--data-dir={site.folder / 'data'}"]
        if not stock:
            own += [f"--token-auth-file={site.tokens}", *COMMON_FLAGS]
        if store == "memory":
            own.append("--in-memory")
        elif store == "etcd":
            own.append(f"--etcd-servers={site.etcd()}")
        site.spawn("skeg", binary.resolve(), "serve", *own, *flags, memory_cap_mib=memory_cap_mib, gently=True)
        seconds = site.await_start(written.exists, every=0.0005)
        config = yaml.safe_load(written.read_text())
        if not stock:
            config["users"][0]["user"] = {"token": site.admin_token()}
        site.write("kubeconfig", yaml.safe_dump(config))
        yield Running(site.folder, site.pids()[::-1], seconds)


@contextmanager
def reference(*flags: str, controllers: bool = False, folder: Path | None = None) -> Iterator[Running]:
    """kube-apiserver 1.34.3 on a new etcd, or on the data in `folder`. `controllers` adds kube-controller-manager."""
    with ExitStack() as stack:
        site, binaries = _Site(stack, folder), tools()
        signer, key, certificate = (site.folder / name for name in ("sa.key", "tls.key", "tls.crt"))
        if not certificate.exists():
            _generate(signer, key, certificate)
        port, *etcd_ports = _free_ports(3)
        own = {
            "etcd-servers": site.etcd(*etcd_ports),
            "bind-address": "127.0.0.1",
            "secure-port": port,
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "tls-cert-file": certificate,
            "tls-private-key-file": key,
            "token-auth-file": site.tokens,
            "authorization-mode": "RBAC",
            "service-account-key-file": signer,
            "service-account-signing-key-file": signer,
        }
        site.spawn("kube-apiserver", binaries / "kube-apiserver", *_flags(own), *COMMON_FLAGS, *flags)
        config = yaml.safe_dump(_kubeconfig(port, certificate, site.admin_token()))
        early = site.write("early.kubeconfig", config)
        seconds = site.await_start(partial(_is_ready, Endpoint(early)), every=0.05)
        if controllers:
            own = {"kubeconfig": early, "secure-port": 0, "leader-elect": "false", "controllers": CONTROLLERS}
            own |= {"kube-api-qps": 500, "kube-api-burst": 1000}
            site.spawn("kube-controller-manager", binaries / "kube-controller-manager", *_flags(own))
        site.write("kubeconfig", config)
        etcd, server, *manager = site.pids()
        yield Running(site.folder, [server, etcd, *manager], seconds)


class _Site:
    """A server's folder and processes. The processes end with the stack, the last started first."""

    def __init__(self, stack: ExitStack, folder: Path | None) -> None:
        self.folder = (folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.folder / "kubeconfig").unlink(missing_ok=True)
        self.tokens = self.folder / "tokens.csv"
        if not self.tokens.exists():
            self.write(self.tokens.name, f"{secrets.token_hex(16)},admin,admin,system:masters\n")
        self._stack = stack
        self._processes: dict[Path, subprocess.Popen[bytes]] = {}
        self._began = 0.0

    def admin_token(self) -> str:
        return self.tokens.read_text().partition(",")[0]

    def pids(self) -> list[int]:
        return [process.pid for process in self._processes.values()]

    def write(self, name: str, text: str) -> Path:
        """Writes a private file, which appears whole."""
        with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as file:
            file.write(text)
        return Path(file.name).replace(self.folder / name)

    def spawn(self, name: str, *command: str | Path, memory_cap_mib: int | None = None, gently: bool = False) -> None:
        log, cap = self.folder / f"{name}.log", None
        if memory_cap_mib:
            cap = partial(resource.setrlimit, resource.RLIMIT_DATA, (memory_cap_mib << 20,) * 2)
        self._began = self._began or time.monotonic()
        with log.open("a") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, preexec_fn=cap)
        self._processes[log] = process
        self._stack.callback(_stop, process, gently)

    def etcd(self, *ports: int) -> str:
        """Gives the URL at once, since both servers wait for etcd. $ETCD names another build."""
        client, peer = (f"http://127.0.0.1:{port}" for port in ports or _free_ports(2))
        own = {
            "data-dir": self.folder / "etcd",
            "quota-backend-bytes": 8_000_000_000,
            "listen-client-urls": client,
            "advertise-client-urls": client,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
        }
        self.spawn("etcd", os.environ.get("ETCD") or tools() / "etcd", *_flags(own))
        return client

    def await_start(self, is_ready: Callable[[], bool], every: float) -> float:
        """The seconds from the first process's start until the server is ready."""
        while not is_ready():
            ended = [log for log, process in self._processes.items() if process.poll() is not None]
            if ended or time.monotonic() - self._began > START_SECONDS:
                log = (ended or list(self._processes))[-1]
                raise SystemExit(f"{log.stem} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(every)
        return time.monotonic() - self._began


def _stop(process: subprocess.Popen[bytes], gently: bool) -> None:
    if gently:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(STOP_SECONDS)
    process.kill()
    process.wait()


def _flags(values: dict[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in values.items()]


def _free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def _generate(signer: Path, key: Path, certificate: Path) -> None:
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj /CN=reference"
        " -addext subjectAltName=IP:127.0.0.1,DNS:localhost -addext basicConstraints=critical,CA:FALSE"
    )
    subprocess.run(["openssl", "genrsa", "-out", signer, "2048"], capture_output=True, check=True)
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], capture_output=True, check=True)


def _kubeconfig(port: int, authority: Path, token: str) -> Json:
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(authority)}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "reference",
        "clusters": [{"name": "reference", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "reference", "context": {"cluster": "reference", "user": "admin"}}],
    }


def _is_ready(endpoint: Endpoint) -> bool:
    with closing(Client(endpoint, timeout=10)) as client, suppress(OSError):
        return client.send("GET", "/readyz").code == 200
    return False


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m interop.servers", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("tools", help="print the folder of kubectl, helm, etcd and the real servers")
    ours = commands.add_parser("skeg", help="run a build of skeg", allow_abbrev=False)
    ours.add_argument("binary", type=Path)
    ours.add_argument("folder", type=Path)
    ours.add_argument("--store", choices=STORES, default="disk")
    ours.add_argument("--stock", action="store_true", help="keep skeg's defaults, and its admin's certificate")
    theirs = commands.add_parser("reference", help="run kube-apiserver and etcd", allow_abbrev=False)
    theirs.add_argument("folder", type=Path)
    theirs.add_argument("--controllers", action="store_true", help=f"add kube-controller-manager, for {CONTROLLERS}")
    options, flags = parser.parse_known_args()
    if options.command == "tools":
        print(tools())
        return
    if options.command == "skeg":
        launch = skeg(options.binary, *flags, store=options.store, folder=options.folder, stock=options.stock)
    else:
        launch = reference(*flags, controllers=options.controllers, folder=options.folder)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())
    with launch as server:
        print(f"export KUBECONFIG={server.kubeconfig}", flush=True)
        os.wait()
    raise SystemExit(f"a process of the server has ended; its log is in {server.folder}")


if __name__ == "__main__":
    main()
