"""Compares a Kubernetes API server's answers with those recorded from kube-apiserver 1.34.3."""

import argparse
import gzip
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from interop import servers
from interop.client import Endpoint
from interop.parity import registry
from interop.parity.api import Api
from interop.parity.comparison import STOPPED, Steps, compare

Answers = dict[str, Steps]
Run = Callable[[list[str]], Answers]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m interop.parity", description=__doc__)
    parser.add_argument("action", choices=["check", "show", "record"])
    parser.add_argument("patterns", nargs="*", default=["*"], help="areas, or globs such as 'watching/*bookmark*'")
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--skeg", type=Path, metavar="BINARY", help="start this build of skeg")
    target.add_argument("--reference", action="store_true", help="start kube-apiserver")
    target.add_argument("--kubeconfig", type=Path, help="use a server on loopback that is already up")
    parser.add_argument("--store", choices=servers.STORES, default="disk", help="the store of --skeg")
    parser.add_argument("--expected", type=Path, default=Path(__file__).parent / "expected", metavar="FOLDER")
    parser.add_argument("--jobs", type=int, default=8, help="how many cases run at once")
    parser.add_argument("--wording", action="store_true", help="list differing messages too")
    options = parser.parse_intermixed_args()
    if options.action != "show" and not (options.skeg or options.reference or options.kubeconfig):
        parser.error("one of --skeg, --reference and --kubeconfig is required")
    if options.action == "record" and options.skeg:
        parser.error("answers are recorded from the real server, not from --skeg")
    return options


def observe(server: Endpoint, name: str) -> Steps:
    with closing(Api(server)) as api:
        try:
            registry.CASES[name](api)
        except Exception as error:  # A server that answers oddly can break a case anywhere.
            api.note(STOPPED, f"{type(error).__name__}: {error}")
    steps: Steps = json.loads(json.dumps(api.observed))
    return steps


@contextmanager
def runner(options: argparse.Namespace) -> Iterator[Run]:
    # Installing kubectl must not count against a case's patience, nor happen in several threads.
    servers.tools()
    with ExitStack() as stack:
        kubeconfig = options.kubeconfig
        if options.skeg:
            kubeconfig = stack.enter_context(servers.skeg(options.skeg, store=options.store)).kubeconfig
        elif options.reference:
            kubeconfig = stack.enter_context(servers.reference(controllers=True)).kubeconfig
        pool, run = stack.enter_context(ThreadPoolExecutor(options.jobs)), partial(observe, Endpoint(kubeconfig))
        yield lambda names: dict(zip(names, pool.map(run, names), strict=True))


def by_area(names: list[str]) -> dict[str, list[str]]:
    areas = defaultdict(list)
    for name in names:
        areas[name.partition("/")[0]].append(name)
    return areas


def recorded(folder: Path) -> Answers:
    files = (json.loads(gzip.decompress(path.read_bytes())) for path in folder.glob("*.json.gz"))
    return {name: steps for file in files for name, steps in file.items()}


def check(names: list[str], run: Run, expected: Answers, list_wording: bool) -> bool:
    if unrecorded := [name for name in names if name not in expected]:
        raise SystemExit(f"no answers are recorded for {', '.join(unrecorded)}")
    actual = run(names)
    behaviour = {name: compare(expected[name], actual[name]) for name in names}
    wording = {name: compare(expected[name], actual[name], wording=True) for name in names}
    for name, problem in (wording if list_wording else behaviour).items():
        if problem:
            print(f"DIFFERS {name}: {problem}")
    for area, members in (by_area(names) | {"all": names}).items():
        same, worded = (sum(not problems[name] for name in members) for problems in (behaviour, wording))
        print(f"{area:16} {same:5}/{len(members):<5} same behaviour {worded:5} same wording too")
    return not any(behaviour.values())


def record(names: list[str], run: Run, folder: Path) -> bool:
    """Keeps a case only where two runs agree."""
    first, second, dropped = run(names), run(names), 0
    kept = {name: steps for name, steps in recorded(folder).items() if name in registry.CASES}
    for name in names:
        kept[name] = first[name]
        if problem := compare(first[name], second[name]) if first[name] else "it observes nothing":
            print(f"NOT RECORDED {name}: {problem}")
            del kept[name]
            dropped += 1
    folder.mkdir(parents=True, exist_ok=True)
    areas = by_area(list(kept))
    for area in by_area(names):
        text = json.dumps({name: kept[name] for name in areas[area]}, sort_keys=True)
        (folder / f"{area}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"{len(names) - dropped} recorded, {dropped} not")
    return dropped == 0


def main() -> bool:
    options = arguments()
    if not (names := registry.matching(options.patterns)):
        raise SystemExit("no case matches")
    expected = recorded(options.expected)
    if options.action == "show":
        print(json.dumps({name: expected.get(name) for name in names}, indent=1))
        return True
    with runner(options) as run:
        if options.action == "record":
            return record(names, run, options.expected)
        return check(names, run, expected, options.wording)


sys.exit(0 if main() else 1)
