"""The types from `skeg gen types` beside kopium's: how many, and the CPU time to write and to compile them."""

import os
import re
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

from bench import cargo
from bench.options import ROOT, Options
from bench.tables import duration, table

# The docs and traits that skeg's types have.
ALIKE = ["--docs", "--schema=derived", "--derive=PartialEq", "--derive=@struct=Default", "--smart-derive-elision"]
MANIFEST = f"""
[package]
name = "types"
edition = "2024"

[lib]
path = "lib.rs"

[dependencies]
k8s-openapi = {{ version = "0.29", features = ["latest", "schemars"] }}
kube = {{ version = "5", default-features = false, features = ["derive"] }}
schemars = "1"
serde = {{ version = "1", features = ["derive"] }}
serde_json = "1"
skeg = {{ path = "{ROOT}/crates/skeg" }}

[profile.dev.package."*"]
debug = false
"""


def run(options: Options) -> str:
    """Compiling is a debug build of the types alone, after their dependencies."""
    if not shutil.which("kopium"):
        raise SystemExit("kopium is not on the PATH: cargo install --locked kopium@0.24.1")
    sources = {
        "skeg": _timed(options.skeg.resolve(), "gen", "types", *options.crds),
        "kopium": _kopium(options.crds),
        "kopium, with skeg's docs and traits": _kopium(options.crds, *ALIKE),
    }
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch)
        shutil.copy(ROOT / "Cargo.lock", package)
        (package / "Cargo.toml").write_text(MANIFEST)
        _compile(package, "")
        for name, (source, writing) in sources.items():
            # kopium's derive makes one more type for each CRD, which this leaves out.
            types = re.findall(r"^ *pub (?:struct|enum) ", source, re.MULTILINE)
            rows.append([name, f"{len(types):,}", duration(writing), duration(_compile(package, source))])
    return table(["Generator", "Types", "CPU to write them", "CPU to compile them"], rows)


def _kopium(crds: list[Path], *flags: str) -> tuple[str, float]:
    runs = [_timed("kopium", *flags, "--filename", crd) for crd in crds]
    modules = [f"pub mod crd{index} {{\n{source}}}\n" for index, (source, _) in enumerate(runs)]
    return "".join(modules), sum(microseconds for _, microseconds in runs)


def _compile(package: Path, source: str) -> float:
    (package / "lib.rs").write_text(source)
    places = [f"--manifest-path={package / 'Cargo.toml'}", f"--target-dir={cargo.TARGET}"]
    return _timed("cargo", "rustc", "--quiet", "--lib", *places, "--", "--cap-lints=allow")[1]


def _timed(*command: str | Path) -> tuple[str, float]:
    """A command's output, and its microseconds of CPU."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output(command, env=os.environ | {"CARGO_INCREMENTAL": "0"}, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, 1e6 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
