"""Where two runs of a case first differ."""

import json

from interop.client import Json

# A label and a value for each thing that a case has observed.
Steps = list[list[Json]]
# The label of the last step of a case that raised an error.
STOPPED = "stopped"


def compare(expected: Steps, actual: Steps, wording: bool = False) -> str | None:
    for step, ((label, wanted), (got_label, got)) in enumerate(zip(expected, actual, strict=False), 1):
        if got_label == STOPPED:
            return f"step {step} ({label}): {got}"
        if found := _difference(wanted, got, wording):
            return f"step {step} ({label}): {found}"
    if len(expected) != len(actual):
        return f"{len(actual)} steps, expected {len(expected)}; the last: {_brief(actual[-1:])}"
    return None


def _difference(expected: Json, actual: Json, wording: bool, at: str = "") -> str | None:
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in sorted(expected.keys() | actual.keys(), key=lambda key: (key != "code", key)):
            if key.startswith("~") and not wording:
                continue
            if key not in expected or key not in actual:
                side = "missing" if key in expected else "unexpected"
                return f"{at}.{key}: {side} {_brief((expected | actual)[key])}"
            if found := _difference(expected[key], actual[key], wording, f"{at}.{key}"):
                return found
        return None
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (wanted, got) in enumerate(zip(expected, actual, strict=True)):
            if found := _difference(wanted, got, wording, f"{at}[{index}]"):
                return found
        return None
    if expected == actual and isinstance(expected, bool) == isinstance(actual, bool):
        return None
    return f"{at}: expected {_brief(expected)}, got {_brief(actual)}"


def _brief(value: Json) -> str:
    return json.dumps(value)[:300]
