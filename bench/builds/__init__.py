"""How long examples/network takes to build, beside the same operator on kube-rs."""

import os
import resource
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench.options import ROOT, Options
from bench.tables import number, table

HERE = Path(__file__).resolve().parent
TARGETS = {"Operator": ["build"], "Tests": ["test", "--no-run"]}
# Cargo would compile skeg incrementally because it is named by a path, as it does no crate from a registry or Git.
AS_IF_FETCHED = '--config=profile.dev.package."*".incremental=false'
# Both reconcilers have this message, and an edit lengthens it.
MESSAGE = "The ConfigMap has"
EDITS = 3
JOBS = max(1, len(os.sched_getaffinity(0)) // 2)

Figures = dict[str, float]


def run(_: Options) -> str:
    """The two build at once, on half of the cores each, so that both meet the same drift in the machine's speed."""
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(2) as builders:
        ours, theirs = Path(scratch, "skeg"), Path(scratch, "kube-rs")
        shutil.copytree(ROOT / "examples/network", ours)
        shutil.copy(ROOT / "Cargo.lock", ours)
        (ours / "Cargo.toml").write_text((HERE / "skeg.toml").read_text().replace('"SDK"', f'"{ROOT}/crates/skeg"'))
        shutil.copytree(HERE / "kube-rs", theirs, ignore=shutil.ignore_patterns("target"))

        rows = []
        for title, command in TARGETS.items():
            their, our = builders.map(_measure, [theirs, ours], [command] * 2)
            rows += [[f"{title}: {it}", number(their[it]), number(our[it]), f"{their[it] / our[it]:.2f}"] for it in our]
    return table(["Debug build", "kube-rs", "skeg", "Gain"], rows)


def _measure(project: Path, command: list[str]) -> Figures:
    shutil.rmtree(project / "target", ignore_errors=True)
    _cargo(project, "fetch")
    clean = _timed(project, command)
    edit = sorted(_timed_edit(project, command) for _ in range(EDITS))[EDITS // 2]
    edges = "normal,build,dev" if "test" in command else "normal,build"
    crates = {line.removesuffix(" (*)") for line in _cargo(project, "tree", f"--edges={edges}", "--prefix=none")}
    programs = [path for path in (project / "target/debug/deps").glob("network*") if not path.suffix]
    return {
        "clean, CPU seconds": clean[0],
        "clean, seconds": clean[1],
        "after an edit, CPU seconds": edit[0],
        "after an edit, seconds": edit[1],
        "crates": len(crates),
        "largest binary, MiB": max(path.stat().st_size for path in programs) / 2**20,
    }


def _timed_edit(project: Path, command: list[str]) -> tuple[float, float]:
    reconciler = project / "src/controller.rs"
    before, after = reconciler.read_text().split(MESSAGE)
    reconciler.write_text(f"{before}{MESSAGE} now{after}")
    return _timed(project, command)


def _timed(project: Path, command: list[str]) -> tuple[float, float]:
    """Seconds of CPU, and on the clock."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    _cargo(project, *command, "--offline", f"--jobs={JOBS}", AS_IF_FETCHED)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.monotonic() - start


def _cargo(project: Path, *arguments: str) -> list[str]:
    """The lines of its output. Settings that would change how it builds are left out of its environment."""
    settings = ("CARGO_BUILD_", "CARGO_INCREMENTAL", "CARGO_PROFILE_", "CARGO_TARGET_", "RUSTC_WRAPPER", "RUSTFLAGS")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(settings)}
    command = ["cargo", "--quiet", *arguments]
    return subprocess.check_output(command, cwd=project, env=environment, text=True).splitlines()
