"""Builds the Rust programs of this folder."""

import subprocess
from functools import cache
from pathlib import Path

from bench.options import BENCH

TARGET = BENCH / "target"


@cache
def build(package: str) -> Path:
    """A package is built alone, so that it gets no features from the other's dependencies."""
    command = ["cargo", "build", "--quiet", "--release", "--package", package, f"--target-dir={TARGET}"]
    subprocess.run(command, cwd=BENCH, check=True)
    return TARGET / "release" / package
