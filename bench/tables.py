"""Results as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import geometric_mean

from bench.kubeload import Report

Reports = Mapping[str, Report]


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is text, and the others are figures."""
    rule = ["---", *["---:"] * (len(heading) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, rule, *rows])


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def duration(microseconds: float) -> str:
    for unit, size in [("s", 1e6), ("ms", 1e3)]:
        if microseconds >= 10 * size:
            return f"{number(microseconds / size)} {unit}"
    return f"{number(microseconds)} µs"


def cpu_ratios(ours: Reports, theirs: Reports) -> dict[str, float]:
    return {name: theirs[name].cpu_us / our.cpu_us for name, our in ours.items()}


def comparison(titles: Mapping[str, str], ours: Reports, theirs: Reports) -> str:
    """A row for each of `ours`. Without `theirs`, it has more about skeg in place of ratios."""
    if not ours:
        return "No workload was chosen."
    if not theirs:
        heading = ["Workload", "Operations", "Server CPU for each", "Client CPU for each", "Median latency", "p99"]
        times = {name: [it.cpu_us, it.client_cpu_us, 1e3 * it.p50_ms, 1e3 * it.p99_ms] for name, it in ours.items()}
        return table(
            heading, ([titles[name], f"{it.operations:,}", *map(duration, times[name])] for name, it in ours.items())
        )
    ratios, rows = cpu_ratios(ours, theirs), []
    for name, our in ours.items():
        their = theirs[name]
        gains = [ratios[name], their.p50_ms / our.p50_ms, their.p99_ms / our.p99_ms]
        rows.append([titles[name], duration(their.cpu_us), duration(our.cpu_us), *map(number, gains)])
    rows.append(["Geometric mean", "", "", number(geometric_mean(ratios.values())), "", ""])
    heading = ["Server CPU per operation", "Reference", "skeg", "Ratio", "Ratio of median latency", "Of p99"]
    return table(heading, rows)
