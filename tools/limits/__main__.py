"""Tries each of skeg's limits on a fresh server under a memory cap. Linux only."""

import argparse
import pathlib
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial

from tools.limits.floods import FLOODS
from tools.limits.inputs import Input, inputs
from tools.limits.objects import LEASES
from tools.limits.server import Request, Server, running

# How long a flood's connections stay open once it has been sent.
LINGER_SECONDS = 3
# What happened, whether it should have, and in how many seconds.
Outcome = tuple[str, bool, float]


def visit(server: Server) -> tuple[bool, float]:
    """Whether another user's probe, read and Lease all succeed, and how long the slowest takes."""
    lease = Request("POST", LEASES, {"metadata": {"generateName": "a"}})
    served, slowest = True, 0.0
    for request in (Request("GET", "/readyz"), Request("GET", "/api/v1/namespaces"), lease):
        began = time.monotonic()
        served &= server.send(request, "other") in (200, 201)
        slowest = max(slowest, time.monotonic() - began)
    return served, slowest


def try_input(case: Input, server: Server) -> Outcome:
    for request in case.setup:
        server.prepare(request)
    request = case.request.encoded()
    began = time.monotonic()
    code = server.send(request)
    return str(code), code == case.code, time.monotonic() - began


def try_flood(flood: Callable[[Server, ExitStack], None], server: Server) -> Outcome:
    """The time is the longest that another user waits meanwhile."""
    with ExitStack() as stack, ThreadPoolExecutor(1) as pool:
        sending = pool.submit(flood, server, stack)
        lingering = pool.submit(time.sleep, LINGER_SECONDS)
        visits = [visit(server)]
        while not wait([lingering], timeout=0.1).done:
            visits.append(visit(server))
        sending.result()
    served = all(served for served, _ in visits)
    return "fair" if served else "unfair", served, max(seconds for _, seconds in visits)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tools.limits", description=__doc__)
    parser.add_argument("skeg", type=pathlib.Path, help="the binary to start")
    parser.add_argument("filters", nargs="*", help="run only the cases whose name contains one of these")
    parser.add_argument("--mib", type=int, default=256, help="the memory cap")
    parser.add_argument("--seconds", type=float, default=1, help="the longest acceptable time")
    options = parser.parse_intermixed_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    cases = [(case.name, partial(try_input, case)) for case in inputs()]
    cases += [("flood: " + flood.__name__.replace("_", " "), partial(try_flood, flood)) for flood in FLOODS]
    failures = 0
    print(f"{'case':50} {'answer':>6} {'seconds':>8} {'all CPU':>8} {'peak MiB':>9} {'serves':>7}")
    for name, attempt in cases:
        if options.filters and not any(part in name for part in options.filters):
            continue
        with running(options.skeg, options.mib) as server:
            remark = ""
            try:
                answer, is_right, seconds = attempt(server)
            except (RuntimeError, OSError) as error:
                answer, is_right, seconds, remark = "-", False, 0, str(error)
            serves, cpu, peak = visit(server)[0], server.cpu_seconds(), server.peak_mib()
            remark = remark if serves else server.last_words()
        passes = is_right and serves and seconds <= options.seconds and peak is not None and peak <= options.mib
        failures += not passes
        figures = f"{answer:>6} {seconds:8.3f} {cpu:8.2f} {peak or 'died':>9} {'yes' if serves else 'no':>7}"
        print(f"{name:50} {figures} {'' if passes else 'FAILED'} {remark}".rstrip(), flush=True)
    print(f"{failures} failed")
    return min(failures, 1)


sys.exit(main())
