"""Cases that are a row of a table: values for a schema, rules, or CRDs."""

from collections.abc import Sequence

from interop.client import Json, Object
from interop.parity.api import CRDS, DRY, Api
from interop.parity.kit.custom import Custom
from interop.parity.kit.custom_views import loosely, name_only
from interop.parity.kit.schemas import definition, rule, struct
from interop.parity.registry import register


def values_case(module: str, name: str, schema: Object, accepted: Sequence[Json], refused: Sequence[Json]) -> None:
    """Creates one object per value, with the value in spec.value."""

    def run(api: Api) -> None:
        kind = Custom(api, struct(value=schema), scope="Cluster")
        for verdict, values in (("accepted", accepted), ("refused", refused)):
            for index, value in enumerate(values):
                loosely(api, kind.create(f"{verdict}-{index}", {"value": value}))

    register(module, name, run)


def rules_case(module: str, name: str, *rows: tuple[Object, str, Json, Json]) -> None:
    """Each row is (schema, rule, a passing value, a failing value), and gets a field of its own."""

    def run(api: Api) -> None:
        fields = {f"f{index}": row for index, row in enumerate(rows)}
        kind = Custom(api, struct(**{f: row[0] | rule(row[1]) for f, row in fields.items()}), scope="Cluster")
        kind.create("accepted", {f: row[2] for f, row in fields.items()}, keep=name_only)
        loosely(api, kind.create("refused", {f: row[3] for f, row in fields.items()}, keep=name_only))

    register(module, name, run)


def definitions_case(module: str, name: str, accepted: Object, *refused: Object) -> None:
    """Dry-runs CRDs. Each is given as the keyword arguments of `definition`."""

    def run(api: Api) -> None:
        for options in (accepted, *refused):
            api.post(CRDS, definition(api, **options), query=DRY, keep=name_only)

    register(module, name, run)


def schemas_case(module: str, name: str, accepted: Object, *refused: Object) -> None:
    """Dry-runs CRDs that differ in the schema of spec."""
    definitions_case(module, name, *({"spec": schema} for schema in (accepted, *refused)))
