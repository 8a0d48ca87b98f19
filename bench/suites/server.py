"""The twelve most common workloads on one server, with its memory and its start."""

import time
from contextlib import closing
from dataclasses import dataclass
from statistics import median

from bench import chart
from bench.kubeload import Contender, Report
from bench.options import Options
from bench.tables import comparison, cpu_ratios, number, table
from interop.client import JSON, Client, Endpoint

WORKLOADS = {
    "create": "Create a Pod, 32 at a time",
    "create-serial": "Create a Pod, one at a time",
    "get": "Get a Pod",
    "list-json": "List 10,000 Pods as JSON",
    "list-proto": "List 10,000 Pods as protobuf",
    "list-selector": "List 1% of them by label",
    "patch": "Patch a Pod",
    "apply-create": "Apply a new Deployment",
    "apply-update": "Apply a changed Deployment",
    "watch": "One event to one of 200 watchers",
    "delete": "Delete a Pod",
    "cr-create": "Create a custom object with CEL rules",
}


@dataclass(frozen=True)
class Result:
    reports: dict[str, Report]
    memory_mib: dict[str, float]
    start_ms: float

    def costs(self) -> dict[str, float]:
        memory = {f"{when}, resident MiB": size for when, size in self.memory_mib.items()}
        return {"From start to the first write, ms": self.start_ms, **memory}


def run(options: Options) -> str:
    ours = _measure(Contender(options, is_reference=False))
    if options.only_skeg:
        rows = [[name, number(cost)] for name, cost in ours.costs().items()]
        return f"{comparison(WORKLOADS, ours.reports, {})}\n\n{table(['', 'skeg'], rows)}"
    theirs = _measure(Contender(options, is_reference=True))
    if options.chart:
        options.chart.write_text(_chart(ours, theirs))
    costs = zip(theirs.costs().items(), ours.costs().values(), strict=True)
    rows = [[name, *map(number, [their, our, their / our])] for (name, their), our in costs]
    return f"{comparison(WORKLOADS, ours.reports, theirs.reports)}\n\n{table(['', 'Reference', 'skeg', 'Ratio'], rows)}"


def _measure(contender: Contender) -> Result:
    start_ms = 1000 * median(_seconds_to_first_write(contender) for _ in range(3))
    others = [name for name in contender.options.chosen(WORKLOADS) if name != "create"]
    with contender.start() as server:
        reports = dict(contender.load(server, ["idle", "create", "loaded", *others]))
    memory = {"Idle": reports.pop("idle").resident_mib, "With 10,000 Pods": reports.pop("loaded").resident_mib}
    memory["At its peak"] = max(report.peak_mib for report in reports.values())
    return Result(reports, memory, start_ms)


def _seconds_to_first_write(contender: Contender) -> float:
    with contender.start() as server, closing(Client(Endpoint(server.kubeconfig))) as client:
        began = time.monotonic()
        reply = client.send("POST", "/api/v1/namespaces", {"metadata": {"name": "first"}}, {"Content-Type": JSON})
        if reply.code != 201:
            raise SystemExit(f"the first write got status {reply.code}")
        return server.start_seconds + time.monotonic() - began


def _chart(ours: Result, theirs: Result) -> str:
    cpu = {WORKLOADS[name]: ratio for name, ratio in cpu_ratios(ours.reports, theirs.reports).items()}
    memory = {when: theirs.memory_mib[when] / size for when, size in ours.memory_mib.items()}
    return chart.draw({"Times less CPU than kube-apiserver with etcd": cpu, "Times less memory": memory})
