"""An open table."""

import datetime
from collections.abc import Generator, Mapping
from typing import TypeVar

from iceplan._builder import end_of_diff
from iceplan._inspect import Inspection
from iceplan._metadata import HistoryEntry, Manifest, PartitionSpec, Ref, Schema, Snapshot
from iceplan._policy import Policy
from iceplan._rewrite import RewriteManifests
from iceplan._scan import BatchScan, IncrementalScan, TableScan
from iceplan._tasks import ChangelogScanTask, FileScanTask, PositionDeletesScanTask
from iceplan._version import Version
from iceplan._wire import decode
from iceplan.errors import InvalidArgumentError

T = TypeVar("T")


class Table:
    """A table as of its last `refresh`. Get one from `open_table` or `load_table`.

    It holds no instance, so it needs no closing, and threads may share it. Its properties are in
    memory, and its methods may read files.
    """

    def __init__(self, version: Version) -> None:
        self._version = version

    def __repr__(self) -> str:
        return f"<iceplan.Table {self.name} at {self.metadata_location}>"

    @property
    def name(self) -> str:
        """The name in the catalog, or else one made from the location."""
        return str(self._version.source.get("name", ""))

    @property
    def metadata_location(self) -> str:
        """The metadata file that was read."""
        return str(self._version.source["metadata-location"])

    @property
    def location(self) -> str:
        """The location that the metadata records. A copied table is not there."""
        return self._version.metadata.location

    @property
    def uuid(self) -> str:
        """The table's UUID, which format version 1 may lack."""
        return self._version.metadata.table_uuid

    @property
    def format_version(self) -> int:
        """1, 2 or 3."""
        return self._version.metadata.format_version

    @property
    def properties(self) -> Mapping[str, str]:
        """The table's properties."""
        return self._version.metadata.properties

    @property
    def schemas(self) -> tuple[Schema, ...]:
        """Every schema that the table has kept."""
        return self._version.metadata.schemas

    @property
    def schema(self) -> Schema:
        """The current schema."""
        metadata = self._version.metadata
        return next(it for it in metadata.schemas if it.schema_id == metadata.current_schema_id)

    @property
    def specs(self) -> tuple[PartitionSpec, ...]:
        """Every partition spec that the table has kept."""
        return self._version.metadata.partition_specs

    @property
    def spec(self) -> PartitionSpec:
        """The default partition spec."""
        metadata = self._version.metadata
        return next(it for it in metadata.partition_specs if it.spec_id == metadata.default_spec_id)

    @property
    def current_snapshot(self) -> Snapshot | None:
        """The head of main, or None for an empty table."""
        return self._version.metadata.current_snapshot

    @property
    def refs(self) -> tuple[Ref, ...]:
        """The branches and tags, sorted by name."""
        return self._version.metadata.refs

    def snapshot(self, snapshot_id: int) -> Snapshot:
        """Return the snapshot with the given id."""
        found = list(self._describe("snapshots", Snapshot, snapshot_id))
        if found:
            return found[0]
        raise InvalidArgumentError(f"{self.name} has no snapshot {snapshot_id}")

    def snapshots(self) -> Generator[Snapshot, None, None]:
        """Stream every retained snapshot, even those that were never current."""
        return self._describe("snapshots", Snapshot)

    def history(self) -> Generator[HistoryEntry, None, None]:
        """Stream the changes of the current snapshot, oldest first."""
        return self._describe("history", HistoryEntry)

    def manifests(self, snapshot_id: int | None = None) -> Generator[Manifest, None, None]:
        """Stream the data and delete manifests of a snapshot, by default the current one."""
        return self._describe("manifests", Manifest, snapshot_id)

    def refresh(self) -> None:
        """Find the table's current metadata.

        Scans made earlier keep their version, and a table opened by a metadata file stays at it.
        """
        self._version = self._version.origin.open()

    def with_policy(self, policy: Policy) -> "Table":
        """Return a copy of the table whose calls follow another policy."""
        return Table(self._version.with_policy(policy))

    def new_scan(self) -> TableScan:
        """Return a scan of the whole table."""
        return TableScan(self, "table")

    def new_batch_scan(self) -> BatchScan[FileScanTask]:
        """Return a scan of the whole table, as Java's method of this name does."""
        return BatchScan(self, "batch")

    def new_position_deletes_scan(self) -> BatchScan[PositionDeletesScanTask]:
        """Return a scan of the `position_deletes` metadata table."""
        return BatchScan(self, "position-deletes")

    def new_incremental_append_scan(self) -> IncrementalScan[FileScanTask]:
        """Return a scan of the files that append snapshots added. It attaches no delete files."""
        return IncrementalScan(self, "incremental-append")

    def new_incremental_changelog_scan(self) -> IncrementalScan[ChangelogScanTask]:
        """Return a scan of the data files that snapshots added and removed.

        As in Java, a range with delete files is unsupported, unless `row_deletes` is called.
        """
        return IncrementalScan(self, "incremental-changelog")

    def inspect(self, metadata_table: str) -> Inspection:
        """Return a reader of a metadata table, such as `files` or `all_manifests`."""
        return Inspection(self._version)._set(table=metadata_table)

    def health(self, *, worst: int = 5) -> Inspection:
        """Return a reader of what upkeep a snapshot needs: a row for each check, the gravest first.

        Each finding names at most `worst` partitions, columns or files. 0 is the default too.
        """
        return Inspection(self._version, "health")._set(worst=worst)

    def verify(self, *, data_files: bool = False, all_snapshots: bool = False) -> Inspection:
        """Return a reader of a snapshot's problems. The last row, of the kind "verdict", sums up.

        Damage is a row, and not an error. `data_files` also asks whether each data and delete file
        exists at its recorded size, if the policy lets it be read. `all_snapshots` covers every
        retained snapshot, and not only the chosen one.
        """
        inspection = Inspection(self._version, "verify")
        return inspection._set(data_files=data_files, all_snapshots=all_snapshots)

    def diff(
        self,
        from_: int | datetime.datetime | str | None = None,
        to: int | datetime.datetime | str | None = None,
        *,
        files: bool = False,
    ) -> Inspection:
        """Return a reader of what changed between two snapshots: commits, schema, specs and totals.

        An end is a snapshot id, an aware datetime, or the text of either or of a branch or a tag.
        `to` defaults to the current snapshot, and `from_` to its parent. `files` gives a row for
        each added or removed file, in place of the summary.
        """
        ends = {"from": end_of_diff(from_), "to": end_of_diff(to)}
        return Inspection(self._version, "diff")._set(files=files, **ends)

    def rewrite_manifests(self) -> RewriteManifests:
        """Return a rewrite of the manifests of the default spec."""
        return RewriteManifests(self)

    def _describe(
        self, what: str, kind: type[T], snapshot_id: int | None = None
    ) -> Generator[T, None, None]:
        version = self._version
        request = {"source": version.source, "what": what, "snapshot-id": snapshot_id}
        with version.call("describe") as call:
            for step in call.run(request):
                if step.kind == what:
                    yield from (decode(kind, item) for item in call.deliver(step.body()))
