"""The parts of a table's metadata, under the names of the Iceberg specification."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

Value: TypeAlias = bool | int | float | str | None
"""Iceberg's JSON single-value form: dates, times, decimals and UUIDs are text, binary is hex."""


@dataclass(frozen=True)
class Field:
    """A column, or a part of a nested one."""

    id: int
    name: str
    required: bool
    type: str
    """A primitive's name such as `decimal(9, 2)`, or `struct`, `list` or `map`."""
    doc: str = ""
    initial_default: str | None = None
    """As JSON text."""
    write_default: str | None = None
    """As JSON text."""
    fields: tuple["Field", ...] = ()
    """A struct's fields, a list's `element`, or a map's `key` and `value`."""


@dataclass(frozen=True)
class Schema:
    """A table schema, or a projection of one."""

    fields: tuple[Field, ...]
    schema_id: int = 0
    identifier_field_ids: tuple[int, ...] = ()


@dataclass(frozen=True)
class PartitionField:
    """One transform of a source column."""

    field_id: int
    source_id: int
    name: str
    transform: str
    type: str
    """The type of the partition value."""


@dataclass(frozen=True)
class PartitionSpec:
    """How rows map to partitions."""

    spec_id: int
    fields: tuple[PartitionField, ...]


@dataclass(frozen=True)
class Snapshot:
    """The state of a table after one commit."""

    snapshot_id: int
    parent_snapshot_id: int | None
    sequence_number: int
    timestamp_ms: int
    operation: str
    summary: Mapping[str, str]
    manifest_list: str
    schema_id: int | None
    first_row_id: int | None
    added_rows: int | None


@dataclass(frozen=True)
class HistoryEntry:
    """When a snapshot became current."""

    timestamp_ms: int
    snapshot_id: int


@dataclass(frozen=True)
class Ref:
    """A branch or a tag."""

    name: str
    type: str
    snapshot_id: int
    min_snapshots_to_keep: int | None
    max_snapshot_age_ms: int | None
    max_ref_age_ms: int | None


@dataclass(frozen=True)
class FieldSummary:
    """The range of one partition field in a manifest."""

    contains_null: bool
    contains_nan: bool | None
    lower_bound: Value
    upper_bound: Value
    lower_text: str | None = None
    """The bound of a year, a month or an hour as people write it, such as `2024-02`."""
    upper_text: str | None = None


@dataclass(frozen=True)
class Manifest:
    """An entry of a manifest list."""

    path: str
    length: int
    spec_id: int
    content: str
    """`data` or `deletes`."""
    sequence_number: int
    min_sequence_number: int
    added_snapshot_id: int
    added_timestamp_ms: int | None
    """None once that snapshot has expired."""
    added_files_count: int | None
    existing_files_count: int | None
    deleted_files_count: int | None
    added_rows_count: int | None
    existing_rows_count: int | None
    deleted_rows_count: int | None
    first_row_id: int | None
    partitions: tuple[FieldSummary, ...]


@dataclass(frozen=True)
class TableMetadata:
    """The result of `open`."""

    format_version: int
    table_uuid: str
    location: str
    properties: Mapping[str, str]
    schemas: tuple[Schema, ...]
    current_schema_id: int
    partition_specs: tuple[PartitionSpec, ...]
    default_spec_id: int
    current_snapshot: Snapshot | None
    refs: tuple[Ref, ...]
