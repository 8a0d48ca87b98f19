"""Sends mutated objects to a real kube-apiserver and to skeg, and prints where their answers differ."""

import argparse
import fnmatch
import pathlib
import random
import re
import secrets
import sys
from collections import defaultdict

from interop import servers
from interop.client import JSON
from tools.differential import sample, trial
from tools.differential.connection import Connection
from tools.differential.outcome import Strictness, disagreements

TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1"
# The default ones. They would make an answer depend on what else is stored.
PLUGINS = (
    "CertificateApproval,CertificateSigning,CertificateSubjectRestriction,DefaultIngressClass,DefaultStorageClass,"
    "DefaultTolerationSeconds,LimitRanger,MutatingAdmissionWebhook,NamespaceLifecycle,PersistentVolumeClaimResize,"
    "PodSecurity,Priority,ResourceQuota,RuntimeClass,StorageObjectInUseProtection,TaintNodesByCondition,"
    "ValidatingAdmissionPolicy,ValidatingAdmissionWebhook"
)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tools.differential", description=__doc__)
    parser.add_argument("skeg", type=pathlib.Path, help="the binary to start")
    parser.add_argument("kinds", nargs="*", default=["*"], help="globs for kinds or sample titles (default: all)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000, help="how many requests each server gets")
    parser.add_argument("--extra", type=int, default=0, help="further mutations in each request")
    parser.add_argument("--match", type=re.compile, default="", help="only trials whose title has this pattern")
    parser.add_argument("--tables", action="store_true", help="compare table rows rather than objects")
    parser.add_argument("--wording", action="store_true", help="compare the text of causes and warnings too")
    parser.add_argument("--owners", action="store_true", help="compare managedFields too")
    parser.add_argument("--width", type=int, default=220, help="where lines are cut")
    return parser.parse_intermixed_args()


def choose(options: argparse.Namespace) -> dict[sample.Sample, list[trial.Trial]]:
    chance = random.Random(options.seed)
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


def compare(options: argparse.Namespace, *connections: Connection) -> bool:
    strictness = Strictness(options.wording, options.owners)
    accept, total = TABLE if options.tables else JSON, 0
    alike = defaultdict(list)
    for one, chosen in choose(options).items():
        reference, skeg = (trial.replies(server, one, chosen, accept) for server in connections)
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
    return agreed == total


def main() -> int:
    options, no_plugins = arguments(), f"--disable-admission-plugins={PLUGINS}"
    with (
        servers.reference(no_plugins) as reference,
        servers.skeg(options.skeg, no_plugins, "--controllers=none", store="memory") as skeg,
    ):
        return 0 if compare(options, Connection(reference.kubeconfig), Connection(skeg.kubeconfig)) else 1


sys.exit(main())
