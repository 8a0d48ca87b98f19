"""Grows skeg to 100,000 Pods, 2,000 watchers and 500 CRDs, and times the same requests at four sizes."""

import os
import signal
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from bench.kubeload import Contender
from bench.options import Options
from bench.tables import duration, number, table

SIZES = 4
ROUNDS = 5
# Together they leave the cluster at its size.
WORKLOADS = {
    "tenant-patch": "Patch a Pod, 32 at a time",
    "tenant-patch-serial": "Patch a Pod, one at a time",
    "tenant-create": "Create a Pod",
    "tenant-delete": "Delete a Pod",
    "tenant-cr": "Create or delete a custom object",
    "tenant-crd": "Change a CRD's schema",
    "tenant-list": "List the Pods of a node",
}


def run(options: Options) -> str:
    skeg = Contender(options, is_reference=False)
    with tempfile.TemporaryDirectory() as folder:
        with skeg.start(folder=Path(folder)) as server:
            reports = skeg.load(server, ["grow", *list(WORKLOADS) * ROUNDS] * SIZES)
            os.kill(server.pids[0], signal.SIGKILL)
        with skeg.start(folder=Path(folder)) as server:
            [(_, restart)] = skeg.load(server, ["tenant-restart"])

    series = {name: [report for it, report in reports if it == name] for name in ["grow", *WORKLOADS]}
    rows = [_row(f"{title}, µs", [report.cpu_us for report in series[name]]) for name, title in WORKLOADS.items()]
    rows.append(_row("Resident memory, MiB", [report.resident_mib for report in series["tenant-list"]]))
    return (
        f"{table(['Pods', *(f'{report.size:,}' for report in series['grow']), 'Largest to smallest'], rows)}\n\n"
        f"After SIGKILL the server is ready in {server.start_seconds:.2f} s, and has sent every watcher its Pods after "
        f"{restart.since_start(server).wall_ms / 1000:.1f} s. That takes {duration(restart.cpu_us)} of CPU and "
        f"{number(restart.resident_mib)} MiB."
    )


def _row(title: str, samples: Sequence[float]) -> list[str]:
    figures = [median(samples[size * ROUNDS :][:ROUNDS]) for size in range(SIZES)]
    return [title, *map(number, figures), f"{figures[-1] / figures[0]:.2f}"]
