"""The row of each sample, in each of its states."""

import re

from interop.client import Object
from interop.parity.api import Api
from interop.parity.kit.kinds import SERVICE_IP, dry_run, set_status, stored
from interop.parity.kit.media import TABLE
from interop.parity.kit.samples import DRY_ONLY, SAMPLES, edited, load, rows
from interop.parity.registry import register


def cells(table: Object) -> Object:
    """Columns and rows, with ages and allocated values masked."""
    names = [column["name"] for column in table["columnDefinitions"]] + ["Age"]  # IPAddress has a cell too many
    for row in table["rows"]:
        for index, (name, cell) in enumerate(zip(names, row["cells"], strict=False)):
            if not isinstance(cell, str):
                continue
            if name in ("Age", "First Seen", "Last Seen", "Last Schedule", "Restarts"):
                cell = re.sub(r"(\d+[smhdy])+", "<age>", cell)
            if name == "Requestor":
                cell = cell and "<sender>"
            cell = re.sub(r"^\d+y(\d+d)?$", "<age>", SERVICE_IP.sub("<service ip>", cell))
            row["cells"][index] = re.sub(r":3\d{4}/", ":<node port>/", cell)
    return {key: table[key] for key in ("kind", "columnDefinitions", "rows")}


def table(api: Api, obj: Object, changes: Object) -> None:
    """The object's row, after `status` is written and, if `deleted`, its deletion has begun."""
    changes = dict(changes)
    status, deleted = changes.pop("status", None), changes.pop("deleted", False)
    obj = edited(obj, changes)
    if obj["kind"] in DRY_ONLY:
        dry_run(api, obj, accept=TABLE, keep=lambda body: edited(cells(body), {"rows.0.object": None}))
        return
    with stored(api, obj) as path:
        if status:
            set_status(api, path, status)
        if deleted:
            api.delete(path, record=False)
        api.get(path, accept=TABLE, query={"includeObject": "None"}, keep=cells)


ALSO_PLAIN = {"Service:balanced"}

stated = set()
for name, obj, changes in rows(load(__file__, "states.yaml")):
    register(__name__, name, table, obj, changes)
    stated.add(name.split("=")[0])
for name, obj in SAMPLES.items():
    if not name.endswith(":minimal") and not name.startswith("Pod:") and name not in stated - ALSO_PLAIN:
        register(__name__, name, table, obj, {})
