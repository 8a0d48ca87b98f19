"""What the command line asks for."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from interop.servers import Store

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent


@dataclass(frozen=True)
class Options:
    skeg: Path
    workload: list[str]
    seed: int
    scale: float
    store: Store
    only_skeg: bool
    chart: Path | None
    crds: list[Path]

    def chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if any(part in name for part in self.workload or [""])]
