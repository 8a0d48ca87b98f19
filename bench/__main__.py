"""Runs benchmarks, and prints their results as Markdown tables."""

import argparse
from collections.abc import Callable
from pathlib import Path

from bench import builds
from bench.options import ROOT, Options
from bench.suites import generate, scale, sdk, server, shapes
from interop import servers

SUITES: dict[str, Callable[[Options], str]] = {
    "server": server.run,
    "shapes": shapes.run,
    "scale": scale.run,
    "sdk": sdk.run,
    "generate": generate.run,
    "builds": builds.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: server)")
    add("--skeg", type=Path, default=ROOT / "target/release/skeg", help="the binary (default: the release build)")
    add(
        "--workload", action="append", default=[], metavar="PART", help="only those with this in their name; repeatable"
    )
    add("--list", action="store_true", help="name the workloads of server and shapes")
    add("--seed", type=int, default=1, help="chooses names and contents")
    add("--scale", type=float, default=1, help="multiplies counts and sizes")
    add("--store", choices=servers.STORES, default="disk", help="where skeg keeps its objects")
    add("--only-skeg", action="store_true", help="leave kube-apiserver out")
    add("--chart", type=Path, metavar="FILE", help="draw the ratios of the suite server as SVG")
    add("--crds", type=Path, nargs="+", default=[], metavar="FILE", help="for the suite generate, one CRD in each")
    arguments = vars(parser.parse_intermixed_args())
    suites, only_list = arguments.pop("suites") or ["server"], arguments.pop("list")
    options = Options(**arguments)

    if unknown := set(suites) - set(SUITES):
        parser.error(f"there is no suite {', '.join(unknown)}")
    if options.chart and (options.only_skeg or "server" not in suites):
        parser.error("--chart needs the suite server, on both servers")
    if "generate" in suites and not options.crds:
        parser.error("the suite generate needs --crds")
    if "scale" in suites and options.store == "memory":
        parser.error("the suite scale restarts the server, so it needs --store disk or etcd")
    if only_list:
        for name, title in (server.WORKLOADS | shapes.WORKLOADS).items():
            print(f"{name:22}{title}")
        return
    for name in suites:
        print(f"## {name}\n\n{SUITES[name](options)}\n", flush=True)


if __name__ == "__main__":
    main()
