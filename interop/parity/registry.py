"""The cases by id. An id is `area/name`, where the area is the module or package in cases/ that defines the case."""

import importlib
import pkgutil
from collections.abc import Callable
from fnmatch import fnmatch
from typing import Concatenate, ParamSpec

from interop.parity import cases
from interop.parity.api import Api

Case = Callable[[Api], object]
Arguments = ParamSpec("Arguments")

CASES: dict[str, Case] = {}


def register(
    module: str,
    name: str,
    run: Callable[Concatenate[Api, Arguments], object],
    *arguments: Arguments.args,
    **keywords: Arguments.kwargs,
) -> None:
    """Adds a case to the area of `module`. It calls `run` with the arguments after its Api."""
    key = f"{_area(module)}/{name}"
    assert key not in CASES, f"two cases are called {key}"
    CASES[key] = lambda api: run(api, *arguments, **keywords)


def case(run: Case) -> None:
    """Makes a function a case of the same name."""
    register(run.__module__, run.__name__, run)


def case_named(name: str) -> Callable[[Case], None]:
    return lambda run: register(run.__module__, name, run)


def matching(patterns: list[str]) -> list[str]:
    """Loads every case, and gives the ids that match an area or a glob."""
    for module in pkgutil.walk_packages(cases.__path__, f"{cases.__name__}."):
        importlib.import_module(module.name)
    globs = [pattern if "/" in pattern else f"{pattern}/*" for pattern in patterns]
    return [key for key in CASES if any(fnmatch(key, glob) for glob in globs)]


def _area(module: str) -> str:
    return module.removeprefix(f"{cases.__name__}.").partition(".")[0]
