"""Metadata tables."""

from collections.abc import Generator
from typing import Any, Self

from iceplan._builder import SnapshotChoice
from iceplan._metadata import Field
from iceplan._threads import local_fork
from iceplan._wire import decode


class Inspection(SnapshotChoice):
    """Reads a metadata table. Like a scan, it is immutable."""

    def select(self, *columns: str) -> Self:
        """Keep some top-level columns."""
        return self._refine("select", names=columns)

    def offset(self, rows: int) -> Self:
        """Skip the first rows."""
        return self._set(offset=rows)

    def limit(self, rows: int) -> Self:
        """Stop after some rows."""
        return self._set(limit=rows)

    def columns(self) -> tuple[Field, ...]:
        """Return the columns without reading any row."""
        with self._version.call("inspect") as call:
            steps = {step.kind: step for step in call.run(self.limit(0)._request())}
        return tuple(decode(Field, column) for column in steps["columns"].body())

    def rows(self) -> Generator[dict[str, Any], None, None]:
        """Stream the rows, by column name. Structs and maps are dicts, and lists are lists."""
        names: list[str] = []
        with self._version.call("inspect") as call:
            for step in call.run(self._request(), local_fork(call.policy)):
                if step.kind == "columns":
                    names = [column["name"] for column in step.body() or ()]
                elif step.kind == "rows":
                    for cells in call.deliver(step.body(lists=True)):
                        yield dict(zip(names, cells, strict=True))
