"""A PyIceberg scan whose files iceplan plans."""

import functools
from collections.abc import Iterable
from typing import Any

from pyiceberg import manifest, types
from pyiceberg.conversions import from_bytes, from_json, to_bytes
from pyiceberg.expressions import AlwaysTrue
from pyiceberg.expressions.visitors import bind, rewrite_not, visit
from pyiceberg.table import DataScan, FileScanTask
from pyiceberg.typedef import Record
from pyiceberg.utils.datetime import timestamp_to_nanos, timestamptz_to_nanos

from iceplan._metadata import Value
from iceplan._table import Table
from iceplan._tasks import ContentFile, FileContent
from iceplan._tasks import FileScanTask as PlannedTask
from iceplan.errors import UnsupportedError
from iceplan.pyiceberg._filter import Translator


class PlannedScan(DataScan):
    """Everything but `plan_files` is PyIceberg's."""

    def __init__(self, own: DataScan, table: Table) -> None:
        # The constructor's parameters differ between releases of PyIceberg.
        vars(self).update(vars(own))
        self._own = own
        self._table = table
        self._partition_types = {
            spec.spec_id: [field.type for field in spec.fields] for spec in table.specs
        }

    def update(self, **overrides: Any) -> "PlannedScan":
        return PlannedScan(self._own.update(**overrides), self._table)

    def plan_files(self) -> Iterable[FileScanTask]:
        scan = self._table.new_scan()
        if self.snapshot_id is not None:
            scan = scan.use_snapshot(self.snapshot_id)
        translator = Translator(scan.schema())
        bound = bind(
            self.table_metadata.schema(), rewrite_not(self.row_filter), self.case_sensitive
        )
        scan = scan.filter(visit(bound, translator))

        # The reader applies the whole filter. A residual only tells `count` that it need not read.
        settled = AlwaysTrue() if translator.exact else self.row_filter
        # Many tasks share a delete file. Statistics are not needed, and cannot be hashed.
        convert = functools.cache(self._delete_file)
        return [
            FileScanTask(
                self._data_file(task.file),
                {convert(it._replace(stats=None)) for it in task.deletes},
                settled if _matches_every_row(task) else self.row_filter,
            )
            for task in scan.plan_files()
        ]

    def _delete_file(self, file: ContentFile) -> manifest.DataFile:
        if file.content == FileContent.EQUALITY_DELETES:
            message = f"PyIceberg cannot apply the equality deletes in {file.path}"
            raise UnsupportedError(message, {"path": file.path})
        return self._data_file(file)

    def _data_file(self, file: ContentFile) -> manifest.DataFile:
        partition = map(_partition_value, self._partition_types[file.spec_id], file.partition)
        converted = manifest.DataFile.from_args(
            _table_format_version=3 if self._table.format_version > 2 else 2,
            content=manifest.DataFileContent(file.content),
            file_path=file.path,
            file_format=manifest.FileFormat(file.format.upper()),
            partition=Record(*partition),
            record_count=file.record_count,
            file_size_in_bytes=file.file_size_in_bytes,
            key_metadata=file.key_metadata,
            split_offsets=file.split_offsets and list(file.split_offsets),
            sort_order_id=file.sort_order_id,
            first_row_id=file.first_row_id,
            referenced_data_file=file.referenced_data_file,
            content_offset=file.content_offset,
            content_size_in_bytes=file.content_size_in_bytes,
        )
        converted.spec_id = file.spec_id
        return converted


def _matches_every_row(task: PlannedTask) -> bool:
    # A residual takes null to be below every value, but the reader drops it from a comparison.
    return task.residual.is_always_true and None not in task.file.partition


def _partition_value(type_name: str, value: Value) -> Any:
    """Return PyIceberg's form of a value, from which it fills columns that a file lacks."""
    if not isinstance(value, str) or type_name == "string":
        return value
    return _parse(type_name, value)


@functools.lru_cache(maxsize=4096)
def _parse(type_name: str, text: str) -> Any:
    if type_name == "timestamp_ns":
        return timestamp_to_nanos(text)
    if type_name == "timestamptz_ns":
        return timestamptz_to_nanos(text)
    kind: Any = types.IcebergType.model_validate(type_name)
    value = from_json(kind, text)
    # Dates and times are numbers in a partition, as they are in a bound.
    return value if type_name == "uuid" else from_bytes(kind, to_bytes(kind, value))
