"""Runs the load generator on skeg or the reference."""

import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from bench import cargo
from bench.options import Options
from interop import servers


@dataclass(frozen=True)
class Report:
    """The figures of one workload, as load/src/meter.rs describes them."""

    operations: int
    size: int | None
    cpu_us: float
    client_cpu_us: float
    wall_ms: float
    p50_ms: float
    p99_ms: float
    resident_mib: float
    peak_mib: float

    def since_start(self, server: servers.Running) -> "Report":
        """For the one operation of a restart, whose clock the load generator could start only late."""
        whole = self.wall_ms + 1000 * server.start_seconds
        return replace(self, wall_ms=whole, p50_ms=whole, p99_ms=whole)


@dataclass(frozen=True)
class Contender:
    """One of the two servers."""

    options: Options
    is_reference: bool

    def start(
        self, *reference_flags: str, controllers: bool = False, folder: Path | None = None
    ) -> AbstractContextManager[servers.Running]:
        """skeg always runs its controllers, and the reference only where a workload needs them."""
        cargo.build("kubeload")
        if self.is_reference:
            return servers.reference(*reference_flags, controllers=controllers, folder=folder)
        return servers.skeg(self.options.skeg, store=self.options.store, folder=folder)

    def load(self, server: servers.Running, workloads: Sequence[str]) -> list[tuple[str, Report]]:
        """A report for each workload. It ends the program if a reply is wrong."""
        flags = [f"--kubeconfig={server.kubeconfig}", f"--seed={self.options.seed}", f"--scale={self.options.scale}"]
        flags += [f"--pids={pid}" for pid in server.pids]
        if self.is_reference:
            flags.append("--cached-lists")
        if any(name.startswith("kubectl") for name in workloads):
            flags.append(f"--kubectl={servers.tools() / 'kubectl'}")
        label, reports = "the reference" if self.is_reference else "skeg", []
        with subprocess.Popen([cargo.build("kubeload"), *flags, *workloads], stdout=subprocess.PIPE) as process:
            for name, figures in map(json.loads, process.stdout or []):
                reports.append((name, Report(**figures)))
                print(f"{label}, {name}: {figures['operations']} of {figures['cpu_us']:,.1f} µs", file=sys.stderr)
        if process.returncode:
            raise SystemExit(f"a workload failed on {label}")
        return reports
