"""Ways to run kubectl and to narrow what it prints."""

import contextlib
import shlex
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence

from interop.client import Json, Object
from interop.parity.api import Api
from interop.parity.kit.media import AGGREGATED
from interop.parity.kit.objects import Objects, manifest

CONTAINERS = "spec.template.spec.containers"


def kubectl_lines(
    api: Api, label: str, arguments: list[str], choose: Callable[[str], object], stdin: str | None = None
) -> None:
    """Runs kubectl and records its exit status and the lines that `choose` accepts."""
    done = api.kubectl(*arguments, stdin=stdin, record=False)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines() if choose(line)]
    api.note(label, {"exit": done.returncode, "lines": lines})


def explain(api: Api, subject: str, *flags: str) -> None:
    done = api.kubectl("explain", subject, *flags, record=False)
    lines = done.stdout.partition("FIELDS:")[2].splitlines()
    api.note(
        f"explain {subject}", {"exit": done.returncode, "fields": [line.split()[0] for line in lines if "\t<" in line]}
    )


def wait_for_discovery(api: Api, kind: str) -> None:
    """Waits until kubectl can find, validate and explain a kind in the case's group."""

    def listed() -> bool:
        groups = api.get("/apis", accept=AGGREGATED, record=False)["items"]
        return any(
            entry["responseKind"]["kind"] == kind
            for group in groups
            if group["metadata"]["name"] == api.group
            for served in group["versions"]
            for entry in served.get("resources", [])
        )

    api.until(listed, 40)
    root = f"apis/{api.group}/v1"
    api.until(lambda: root in api.get("/openapi/v3", record=False)["paths"], 40)


def run(api: Api, command: str, *objects: Object, record: bool = True) -> subprocess.CompletedProcess[str]:
    """Runs a kubectl command line; `objects` are its `-f` file."""
    arguments = shlex.split(command) + (["-f", "-"] if objects else [])
    done = api.kubectl(*arguments, stdin=manifest(*objects) if objects else None, record=record)
    assert record or done.returncode == 0, f"set-up: kubectl {command}: {done.stderr[:300]}"
    return done


def describe(api: Api, *subject: str) -> None:
    """`kubectl describe` without the lines that differ from run to run."""
    unsteady = ("Resource Version:", "CreationTimestamp:")
    kubectl_lines(
        api,
        f"describe {subject[0]}",
        ["describe", *subject],
        lambda line: line.strip() and not line.strip().startswith(unsteady),
    )


def diff(api: Api, *objects: Object, flags: Sequence[str] = ()) -> None:
    """The lines that `kubectl diff` adds and removes."""
    kubectl_lines(api, "diff", ["diff", *flags, "-f", "-"], lambda line: line[:2] in ("+ ", "- "), manifest(*objects))


@contextlib.contextmanager
def shortly(write: Callable[[], object]) -> Iterator[None]:
    """Makes a write two seconds into the block, while kubectl is waiting for it."""
    timer = threading.Timer(2, write)
    timer.start()
    try:
        yield
    finally:
        timer.join()


def managers(body: Object) -> list[Json]:
    return sorted([entry["manager"], entry["operation"]] for entry in body["metadata"]["managedFields"])


def headless_service(name: str) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": name},
        "spec": {"clusterIP": "None", "selector": {"app": "demo"}, "ports": [{"port": 80}]},
    }


def three_pods(api: Api) -> Objects:
    pods = Objects(api, "Pod")
    for name, tier in (("a", "web"), ("b", "db"), ("c", "web")):
        pods.given(name, {"labels": {"tier": tier}})
    return pods
