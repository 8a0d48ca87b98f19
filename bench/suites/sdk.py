"""skeg's client, informers and controllers beside those of kube-rs and Go, against one server in memory."""

import os
import subprocess

from bench import cargo
from bench.options import BENCH, Options
from interop import servers

# With the flags of interop/, the two share their compiled packages.
GO_FLAGS = ["-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags=-w"]


def run(options: Options) -> str:
    program = cargo.build("skeg-bench")
    subprocess.run(["go", "build", *GO_FLAGS, "-o", f"{program.parent}/go/", "./..."], cwd=BENCH / "sdk/go", check=True)
    # kube-rs would send even loopback requests to a proxy.
    environment = {name: value for name, value in os.environ.items() if name.lower() != "https_proxy"}
    flags = ["--controllers=none", "--disable-admission-plugins=ServiceAccount"]
    with servers.skeg(options.skeg, *flags, store="memory", stock=True) as server:
        commands = [[str(program), "compare", str(server.kubeconfig), part] for part in options.workload or [""]]
        return "\n".join(subprocess.check_output(command, env=environment, text=True) for command in commands).strip()
