"""Metadata tables."""

from collections.abc import Generator
from typing import Any, Self

from iceplan._builder import SnapshotChoice, filter_value
from iceplan._metadata import Field
from iceplan._threads import local_fork
from iceplan._version import Version
from iceplan._wire import decode
from iceplan.filters import Expression


class Inspection(SnapshotChoice):
    """Reads rows: a metadata table, or the result of `health`, `verify` or `diff`.

    Like a scan, it is immutable.
    """

    def __init__(self, version: Version, operation: str = "inspect") -> None:
        super().__init__(version)
        self._operation = operation

    def filter(self, expression: Expression | str) -> Self:
        """Keep the rows that match, by SQL's rules for nulls. Several filters must all match.

        It names the metadata table's columns, such as `partition.region`.
        """
        return self._refine("filter", value=filter_value(expression))

    def sort_by(self, *columns: str) -> Self:
        """Order the rows by some columns, each of which may end in ":desc". Nulls come last.

        With a limit, only the rows up to it are held in memory.
        """
        return self._refine("sort-by", names=columns)

    def readable_partitions(self) -> Self:
        """Give a partition's years, months and hours as text, such as "2024-02" for 649."""
        return self._refine("readable-partitions")

    def select(self, *columns: str) -> Self:
        """Keep some columns.

        A dotted name, such as `summary.added-records`, gives a nested value a column of its own.
        """
        return self._refine("select", names=columns)

    def offset(self, rows: int) -> Self:
        """Skip the first rows."""
        return self._set(offset=rows)

    def limit(self, rows: int) -> Self:
        """Stop after some rows."""
        return self._set(limit=rows)

    def columns(self) -> tuple[Field, ...]:
        """Return the columns without reading any row."""
        with self._version.call(self._operation) as call:
            steps = {step.kind: step for step in call.run(self.limit(0)._request())}
        return tuple(decode(Field, column) for column in steps["columns"].body())

    def rows(self) -> Generator[dict[str, Any], None, None]:
        """Stream the rows, by column name. Structs and maps are dicts, and lists are lists."""
        names: list[str] = []
        with self._version.call(self._operation) as call:
            for step in call.run(self._request(), local_fork(call.policy)):
                if step.kind == "columns":
                    names = [column["name"] for column in step.body() or ()]
                elif step.kind == "rows":
                    for cells in call.deliver(step.body(lists=True)):
                        yield dict(zip(names, cells, strict=True))
