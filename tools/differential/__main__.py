"""Sends mutated objects to a real kube-apiserver and to skeg, and prints where their answers differ."""

import argparse
import fnmatch
import pathlib
import random
import re
import secrets
import sys
from collections import defaultdict

import sample
import trial
from outcome import Strictness, disagreements
from server import JSON, Server

TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="differential", description=__doc__)
    parser.add_argument("kinds", nargs="*", default=["*"], help="globs for kinds or sample titles (default: all)")
    parser.add_argument("--reference", type=pathlib.Path, required=True, help="kube-apiserver's kubeconfig")
    parser.add_argument("--skeg", type=pathlib.Path, required=True, help="skeg's kubeconfig")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000, help="how many requests each server gets")
    parser.add_argument("--extra", type=int, default=0, help="further mutations in each request")
    parser.add_argument("--match", type=re.compile, default="", help="only trials whose title has this pattern")
    parser.add_argument("--tables", action="store_true", help="compare table rows rather than objects")
    parser.add_argument("--wording", action="store_true", help="compare the text of causes and warnings too")
    parser.add_argument("--owners", action="store_true", help="compare managedFields too")
    parser.add_argument("--width", type=int, default=220, help="where lines are cut")
    return parser.parse_args()


def choose(options: argparse.Namespace) -> dict[sample.Sample, list[trial.Trial]]:
    chance = random.Random(options.seed)
    # The name is not seeded, so that runs can share a server.
    samples = list(sample.load(f"d{secrets.token_hex(4)}"))
    possible = [
        each
        for one in samples
        if any(fnmatch.fnmatchcase(name, glob) for name in (one.kind, one.title) for glob in options.kinds)
        for each in trial.trials(one, samples, options.extra, chance)
        if options.match.search(str(each))
    ]
    if not possible:
        raise SystemExit("differential: no trial matches")
    chosen = defaultdict(list)
    for index in sorted(chance.sample(range(len(possible)), min(options.count, len(possible)))):
        chosen[possible[index].sample].append(possible[index])
    print(f"{min(options.count, len(possible))} of {len(possible)} possible trials, seed {options.seed}")
    return chosen


def shape(lines: list[str]) -> tuple[str, ...]:
    """What disagreements with one cause have in common."""
    return tuple(sorted({re.sub(r'"(\\.|[^"])*"|\[[^]]*\]|(?<!^[-+] )\b\d+', "", line)[:120] for line in lines}))


def main() -> int:
    options = arguments()
    servers = Server(options.reference), Server(options.skeg)
    strictness = Strictness(options.wording, options.owners)
    accept, total = TABLE if options.tables else JSON, 0
    alike = defaultdict(list)
    for one, chosen in choose(options).items():
        reference, skeg = (trial.replies(server, one, chosen, accept) for server in servers)
        for index, each in enumerate(chosen):
            if lines := list(disagreements(reference[index], skeg[index], strictness)):
                alike[one.kind, shape(lines)].append((each, lines))
        total += len(chosen)
    for (each, lines), *others in alike.values():
        print(f"{each}{f' (and {len(others)} alike)' if others else ''}")
        for line in lines[:6]:
            print("   ", re.sub(r"(.)\1{15,}", r"\1\1\1...", " ".join(line.split()))[: options.width])
    agreed = total - sum(map(len, alike.values()))
    print(f"{agreed} of {total} agree ({agreed / total:.2%})")
    return 0 if agreed == total else 1


sys.exit(main())
