"""Plans and rewrites a PyIceberg table with iceplan, through its own FileIO and catalog.

table = catalog.load_table("db.events")
rows = iceplan.pyiceberg.scan(table, "id > 100").to_arrow()
iceplan.pyiceberg.wrap(table).rewrite_manifests().execute()
"""

from pyiceberg.expressions import AlwaysTrue, BooleanExpression
from pyiceberg.table import DataScan
from pyiceberg.table import Table as PyIcebergTable
from pyiceberg.typedef import EMPTY_DICT, Properties

from iceplan._runtime import Runtime, default_runtime
from iceplan._table import Table
from iceplan.pyiceberg._catalog import TableCatalog
from iceplan.pyiceberg._scan import PlannedScan

__all__ = ["scan", "wrap"]

_ALL_ROWS = AlwaysTrue()


def wrap(table: PyIcebergTable, runtime: Runtime | None = None) -> Table:
    """Return iceplan's view of a table as it now stands. Refreshing it refreshes `table` too."""
    return (runtime or default_runtime()).load_table(TableCatalog(table), ".".join(table.name()))


def scan(
    table: PyIcebergTable,
    row_filter: str | BooleanExpression = _ALL_ROWS,
    selected_fields: tuple[str, ...] = ("*",),
    case_sensitive: bool = True,
    snapshot_id: int | None = None,
    options: Properties = EMPTY_DICT,
    limit: int | None = None,
    *,
    runtime: Runtime | None = None,
) -> DataScan:
    """Return `table.scan(...)`, with iceplan behind its `plan_files`.

    So `to_arrow`, `to_pandas`, `count` and the rest read the files that iceplan planned. The
    filter is PyIceberg's. Planning raises `UnsupportedError` if equality deletes apply, since
    PyIceberg cannot read them.
    """
    own = table.scan(row_filter, selected_fields, case_sensitive, snapshot_id, options, limit)
    return PlannedScan(own, wrap(table, runtime))
