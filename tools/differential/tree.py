"""JSON trees, and paths into them."""

import copy
from collections.abc import Iterator

from interop.client import Json

Path = tuple[str | int, ...]


def walk(value: Json, path: Path = ()) -> Iterator[tuple[Path, Json]]:
    """Every value in a tree with its path, parents first."""
    yield path, value
    if isinstance(value, dict):
        for key, member in value.items():
            yield from walk(member, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from walk(item, (*path, index))


def edited(tree: Json, path: Path, value: Json) -> Json:
    """A copy with `value` at `path`; None removes what is there. A path that leads nowhere changes nothing."""
    tree = parent = copy.deepcopy(tree)
    try:
        for step in path[:-1]:
            parent = parent.setdefault(step, {}) if isinstance(parent, dict) else parent[step]
        if value is None:
            del parent[path[-1]]
        else:
            parent[path[-1]] = copy.deepcopy(value)
    except (LookupError, TypeError):
        pass
    return tree


def differences(left: Json, right: Json, path: Path = ()) -> Iterator[tuple[Path, Json, Json]]:
    """The deepest places where two trees differ. A missing member shows as an ellipsis."""
    if isinstance(left, dict) and isinstance(right, dict):
        for key in sorted(left.keys() | right.keys()):
            yield from differences(left.get(key, ...), right.get(key, ...), (*path, key))
    elif isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        for index, (one, other) in enumerate(zip(left, right, strict=True)):
            yield from differences(one, other, (*path, index))
    elif left != right:
        yield path, left, right


def dotted(path: Path) -> str:
    """A path as Kubernetes writes it."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
