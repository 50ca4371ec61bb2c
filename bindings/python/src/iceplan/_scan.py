"""Scans: immutable builders with the method names of Iceberg's Java API."""

import copy
import dataclasses
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from typing import Any, Generic, Self

from iceplan._aggregate import Answer, decode_answer
from iceplan._builder import Builder, SnapshotChoice, filter_value
from iceplan._call import Call, Fork
from iceplan._metadata import Schema, Snapshot
from iceplan._reports import Explanation, ResolvedScan, ScanReport, decode_scan
from iceplan._rows import rows_json
from iceplan._tasks import Decoder, FileScanTask, Task, TaskGroup
from iceplan._threads import local_fork
from iceplan._version import Versioned
from iceplan._wire import Body, Step, decode, encode
from iceplan.filters import Expression


class Scan(Builder, Generic[Task]):
    """What all scans share. Get one from a `Table`.

    Each refinement returns a new scan. It reads the version of the table that it was made from.
    """

    def __init__(self, table: Versioned, kind: str) -> None:
        super().__init__(table._version)
        self.table: Any = table
        """The `Table` being scanned."""
        origin = self._version.origin
        self._settings = {"scan": kind, "shard-size": origin.shard_size}
        if origin.index:
            self._settings = {**self._settings, "index": True}
        self._reporters: tuple[Callable[[ScanReport], object], ...] = ()

    def filter(self, expression: Expression | str) -> Self:
        """Keep the files that may hold a matching row. Several filters must all match."""
        return self._refine("filter", value=filter_value(expression))

    def select(self, *columns: str) -> Self:
        """Project columns by name. The filter's columns are added to them."""
        return self._refine("select", names=columns)

    def project(self, schema: Schema) -> Self:
        """Set the projection as a schema. It does not combine with `select`."""
        return self._refine("project", schema=encode(schema))

    def case_sensitive(self, sensitive: bool) -> Self:
        """Say whether column names must match in case, as they do by default."""
        return self._refine("case-sensitive", flag=sensitive)

    def include_column_stats(self, *columns: str) -> Self:
        """Fill `ContentFile.stats` for the given columns, or for all."""
        return self._refine("include-column-stats", names=columns)

    def include_sql(self) -> Self:
        """Give the scan's filter and each residual a form in SQL, as `sql`.

        The plan then follows SQL's rules for nulls and NaN, so a reader that applies only the
        residuals gets an engine's rows.
        """
        return self._refine("include-sql")

    def ignore_residuals(self) -> Self:
        """Prune by the filter as usual, but give every task a residual of true."""
        return self._refine("ignore-residuals")

    def readable_partitions(self) -> Self:
        """Give years, months and hours as people write them, such as "2024-02" for 649.

        That applies to partitions, grouping keys and an explanation's reasons.
        """
        return self._refine("readable-partitions")

    def option(self, name: str, value: str | int) -> Self:
        """Override a table property for this scan, such as `read.split.target-size`."""
        return self._refine("option", name=name, value=str(value))

    def group_by_partition(self, *fields: str) -> Self:
        """Make `plan_tasks` keep apart tasks that differ in the given partition fields.

        The default is the fields that all scanned specs share. It makes `aggregate` answer for each
        value of the given fields, or else for each partition.
        """
        return self._refine("group-by-partition", names=fields)

    def min_rows_requested(self, rows: int) -> Self:
        """Let a plan stop once its files are proven to hold that many rows.

        Only rows that match the filter and are not deleted count.
        """
        return self._refine("min-rows-requested", id=rows)

    def metrics_reporter(self, report: Callable[[ScanReport], object]) -> Self:
        """Add a function that gets the report of each plan that runs to its end."""
        scan = copy.copy(self)
        scan._reporters += (report,)
        return scan

    def resolve(self) -> ResolvedScan:
        """Check the scan without planning it."""
        with self._version.call("plan") as call:
            steps = {step.kind: step for step in self._set(output="scan")._steps(call)}
        return decode_scan(steps["scan"].body())

    def schema(self) -> Schema:
        """Return the scan's projection."""
        return self.resolve().schema

    def plan_files(self) -> Generator[Task, None, None]:
        """Stream one task for each file, in manifest order and then entry order.

        Damage can come to light after some tasks, so a plan is whole only if it ends without error.
        """
        return self._plan("files")

    def plan_tasks(self) -> Generator[TaskGroup[Task], None, None]:
        """Split the files, and stream them in groups of about `read.split.target-size`."""
        return self._plan("groups")

    def aggregate(self, aggregates: str) -> Generator[Answer, None, None]:
        """Answer a list such as `count(*), max(ts)` for the rows that match, from metadata alone.

        It streams an answer for each aggregate in order, and does so for each group if there are
        any.
        """
        names: list[str] = []
        with self._version.call("plan") as call:
            for step in self._set(output="aggregates", aggregates=aggregates)._steps(call):
                if step.kind == "columns":
                    names = [column["name"] for column in step.body()]
                elif step.kind == "rows":
                    for cells in call.deliver(step.body()):
                        yield decode_answer(names, cells)

    def explain(self, max_skips: int | None = 100) -> Explanation:
        """Plan the scan, and say what was pruned and why.

        It lists up to `max_skips` of the manifests and files ruled out, or all if that is None or
        negative.
        """
        if max_skips is not None and max_skips < 0:
            max_skips = None
        last: dict[str, Step] = {}
        skips: list[Body] = []
        with self._version.call("plan") as call:
            for step in self._set(output="explanation", skip_limit=max_skips)._steps(call):
                last[step.kind] = step
                if step.kind == "skips":
                    skips.extend(call.deliver(step.body()))
        explanation = decode(Explanation, {**last["done"].body()["explanation"], "skips": skips})
        return dataclasses.replace(explanation, scan=decode_scan(last["scan"].body()))

    def match_rows(
        self, expression: Expression | str, rows: Iterable[Mapping[str, object]]
    ) -> list[bool]:
        """Say which rows pass a filter, such as a task's residual, by SQL's rules.

        It is for a reader that has no query engine. A row holds the filter's columns by the scan's
        names for them. Its values are those that the builders in `filters` take, and None.
        """
        request = {"row_filter": filter_value(expression), "rows": rows_json(rows)}
        with self._version.call("plan") as call:
            *_, done = self._set(output="matches", **request)._steps(call)
        return list((done.body() or {}).get("matches", ()))

    def _plan(self, output: str, fork: Fork | None = None) -> Generator[Any, None, None]:
        decoder = Decoder()
        with self._version.call("plan") as call:
            for step in self._set(output=output)._steps(call, fork):
                yield from call.deliver(decoder.read(step))

    def _steps(self, call: Call, fork: Fork | None = None) -> Iterator[Step]:
        for step in call.run(self._request(), fork or local_fork(call.policy)):
            report = (step.body() or {}).get("report") if step.kind == "done" else None
            if report:
                duration = {"total-planning-duration": time.monotonic() - call.meter.started}
                report["metrics"] |= duration
                for reporter in self._reporters:
                    reporter(decode(ScanReport, report))
            yield step


class BatchScan(Scan[Task], SnapshotChoice):
    """Plans one snapshot."""

    def snapshot(self) -> Snapshot | None:
        """Return the snapshot that the scan reads, or None for an empty table."""
        return self.resolve().snapshot


class TableScan(BatchScan[FileScanTask]):
    """Plans the data files of one snapshot."""

    def appends_between(self, from_snapshot_id: int, to_snapshot_id: int) -> Self:
        """Read the files appended after one snapshot, up to and including another.

        An overwrite between them is an error. Java deprecates this for the incremental scan.
        """
        return self._refine("appends-between", id=from_snapshot_id, to_id=to_snapshot_id)

    def appends_after(self, from_snapshot_id: int) -> Self:
        """Do as `appends_between`, up to the current snapshot."""
        return self._refine("appends-after", id=from_snapshot_id)


class IncrementalScan(Scan[Task]):
    """Plans a range of snapshots, by default from the oldest ancestor to the current one.

    Each end is a snapshot's id or a tag's name.
    """

    def from_snapshot_inclusive(self, snapshot: int | str) -> Self:
        """Start the range with a snapshot."""
        return self._bound("from-snapshot-inclusive", snapshot)

    def from_snapshot_exclusive(self, snapshot: int | str) -> Self:
        """Start the range after a snapshot, which may have expired."""
        return self._bound("from-snapshot-exclusive", snapshot)

    def to_snapshot(self, snapshot: int | str) -> Self:
        """End the range with a snapshot."""
        return self._bound("to-snapshot", snapshot)

    def use_branch(self, name: str) -> Self:
        """Take the range from a branch other than main."""
        return self._refine("use-branch", name=name)

    def row_deletes(self) -> Self:
        """Let a changelog scan plan ranges with delete files.

        The reader must then heed each task's `deletes` and `added_deletes`, and order the tasks
        by `change_ordinal` itself.
        """
        return self._refine("row-deletes")

    def _bound(self, op: str, snapshot: int | str) -> Self:
        if isinstance(snapshot, str):
            return self._refine(op, name=snapshot)
        return self._refine(op, id=snapshot)
