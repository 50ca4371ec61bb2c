"""The results of a plan, and how they are read from its steps."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from iceplan._metadata import Value
from iceplan._wire import Step
from iceplan.filters import Expression


class FileContent(enum.IntEnum):
    """What a file holds, with the numbers of the Iceberg specification."""

    DATA = 0
    POSITION_DELETES = 1
    EQUALITY_DELETES = 2


class ColumnStats(NamedTuple):
    """A file's statistics by field id. Bounds are in Iceberg's binary single-value form."""

    column_sizes: Mapping[int, int] | None
    value_counts: Mapping[int, int] | None
    null_value_counts: Mapping[int, int] | None
    nan_value_counts: Mapping[int, int] | None
    lower_bounds: Mapping[int, bytes] | None
    upper_bounds: Mapping[int, bytes] | None


# A tuple in the ABI's order is built several times faster than a frozen dataclass.
class ContentFile(NamedTuple):
    """A data file or a delete file. A field that is None is not recorded."""

    content: FileContent
    path: str
    format: str
    """`parquet`, `orc`, `avro` or `puffin`."""
    spec_id: int
    partition: tuple[Value, ...]
    """In spec order."""
    record_count: int
    file_size_in_bytes: int
    data_sequence_number: int | None
    file_sequence_number: int | None
    first_row_id: int | None
    sort_order_id: int | None
    split_offsets: tuple[int, ...] | None
    equality_field_ids: tuple[int, ...] | None
    key_metadata: bytes | None
    referenced_data_file: str | None
    content_offset: int | None
    """With the next field, places a deletion vector in its file."""
    content_size_in_bytes: int | None
    stats: ColumnStats | None
    """Set for a data file only after `include_column_stats`."""


@dataclass(frozen=True, slots=True)
class ContentScanTask:
    """A range of a file, which every kind of task has."""

    file: ContentFile
    start: int
    length: int
    residual: Expression
    """The part of the filter that the reader must still apply."""
    size_bytes: int
    """`length`, plus the bytes of the task's deletes."""
    estimated_rows_count: int

    @property
    def files_count(self) -> int:
        """How many files the task opens."""
        return 1


@dataclass(frozen=True, slots=True)
class PositionDeletesScanTask(ContentScanTask):
    """Reads a position delete file or a deletion vector."""


@dataclass(frozen=True, slots=True)
class FileScanTask(ContentScanTask):
    """Reads a data file."""

    deletes: tuple[ContentFile, ...]
    """The delete files and the deletion vector that apply to it."""

    @property
    def files_count(self) -> int:
        """How many files the task opens."""
        return 1 + len(self.deletes)


@dataclass(frozen=True, slots=True)
class ChangelogScanTask(FileScanTask):
    """Reads a data file whose rows a snapshot added or removed.

    The rows that its `deletes` take are no part of the change.
    """

    operation: str
    """`insert` or `delete`."""
    change_ordinal: int
    """Numbers the snapshots of the range, from 0 for the oldest."""
    commit_snapshot_id: int
    added_deletes: tuple[ContentFile, ...] = ()
    """Set only after `row_deletes`. The change is then the rows that these take. The file stays."""

    @property
    def files_count(self) -> int:
        """How many files the task opens."""
        return 1 + len(self.deletes) + len(self.added_deletes)


Task = TypeVar("Task", bound=ContentScanTask, covariant=True)


@dataclass(frozen=True, slots=True)
class TaskGroup(Generic[Task]):
    """A unit of work for one reader."""

    grouping_key: tuple[Value, ...]
    """The partition values that the tasks share, after `group_by_partition`."""
    size_bytes: int
    estimated_rows_count: int
    files_count: int
    tasks: tuple[Task, ...]


_CONTENTS = tuple(FileContent)


class Decoder:
    """Reads a plan's steps. It keeps the delete files and residuals that tasks refer to."""

    def __init__(self) -> None:
        self._deletes: list[ContentFile] = []
        self._residuals: list[Expression] = []

    def read(self, step: Step) -> Sequence[Any]:
        """Return the tasks or groups in a step, if any."""
        if step.kind == "delete-files":
            self._deletes.extend(map(_file, step.body()))
        if step.kind not in ("tasks", "groups"):
            return ()
        first, residuals, items, *_ = step.body()
        self._residuals[first:] = [Expression(*it[:3]) for it in residuals or ()]
        return list(map(self._task if step.kind == "tasks" else self._group, items or ()))

    def _group(self, raw: Sequence[Any]) -> TaskGroup[ContentScanTask]:
        return TaskGroup(raw[0] or (), raw[1], raw[2], raw[3], tuple(map(self._task, raw[4])))

    def _task(self, raw: Sequence[Any]) -> ContentScanTask:
        file = _file(raw[0])
        shared = (file, raw[1], raw[2], self._residuals[raw[3]], raw[5], raw[6])
        if file.content:
            return PositionDeletesScanTask(*shared)
        deletes = tuple([self._deletes[index] for index in raw[4]]) if raw[4] else ()
        if change := raw[7]:
            indexes = change[3] if len(change) > 3 else None
            added = tuple([self._deletes[index] for index in indexes or ()])
            return ChangelogScanTask(*shared, deletes, change[0], change[1], change[2], added)
        return FileScanTask(*shared, deletes)


def _file(raw: Sequence[Any]) -> ContentFile:
    stats = raw[17] and ColumnStats._make(raw[17][:6])
    return ContentFile._make((_CONTENTS[raw[0]], *raw[1:4], raw[4] or (), *raw[5:17], stats))
