"""Writes a benchmark table with PyIceberg, whose manifests have one Avro block for each entry.

It has the shape of the oracle's tables: a manifest holds one day with its regions interleaved,
and a file's range of ids says nothing about its manifest.
"""

import argparse
import datetime
import json
import random
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Any

from pyiceberg import types
from pyiceberg.conversions import to_bytes
from pyiceberg.io import load_file_io
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    FileFormat,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    write_manifest,
    write_manifest_list,
)
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.refs import SnapshotRefType
from pyiceberg.table.snapshots import Operation, Snapshot, Summary
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER
from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate, update_table_metadata
from pyiceberg.transforms import DayTransform, IdentityTransform
from pyiceberg.typedef import Record

MANIFESTS = 20
FILES_A_MANIFEST = 1000
FILES = MANIFESTS * FILES_A_MANIFEST
REGIONS = 20
IDS_A_FILE = 1_000_000
SNAPSHOT_ID = 1
FIRST_DAY = datetime.date(2020, 1, 1)
DAY_MICROS = 86_400_000_000

PAYLOADS: list[tuple[types.PrimitiveType, Any]] = [
    (types.LongType(), int),
    (types.StringType(), lambda n: f"item-{1_000_000 + n}"),
    (types.DoubleType(), lambda n: n / 8),
    (types.IntegerType(), int),
    (types.DecimalType(12, 2), lambda n: Decimal(n).scaleb(-2)),
]
SCHEMA = Schema(
    types.NestedField(1, "id", types.LongType(), required=True),
    types.NestedField(2, "ts", types.TimestamptzType(), required=True),
    types.NestedField(3, "region", types.StringType(), required=True),
    *(types.NestedField(n, f"c{n}", PAYLOADS[n % len(PAYLOADS)][0]) for n in range(4, 21)),
)
TYPES: dict[int, Any] = {field.field_id: field.field_type for field in SCHEMA.fields}
SPEC = PartitionSpec(
    PartitionField(2, 1000, DayTransform(), "ts_day"),
    PartitionField(3, 1001, IdentityTransform(), "region"),
)


def data_file(folder: Path, number: int) -> DataFile:
    draw = random.Random(number)
    date = FIRST_DAY + datetime.timedelta(days=number // FILES_A_MANIFEST)
    day = (date - datetime.date(1970, 1, 1)).days
    region = f"region-{number % REGIONS:03}"
    first_id = number * 1_000_003 % FILES * IDS_A_FILE
    rows = draw.randrange(IDS_A_FILE // 2, IDS_A_FILE)
    bounds: dict[int, tuple[Any, Any]] = {
        1: (first_id, first_id + IDS_A_FILE - 1),
        2: (day * DAY_MICROS, (day + 1) * DAY_MICROS - 1),
        3: (region, region),
    }
    for field in SCHEMA.fields[3:]:
        value = PAYLOADS[field.field_id % len(PAYLOADS)][1]
        low, high = draw.randrange(100_000), draw.randrange(100_000, 1_000_000)
        bounds[field.field_id] = (value(low), value(high))
    lower, upper = (
        {n: to_bytes(TYPES[n], pair[end]) for n, pair in bounds.items()} for end in (0, 1)
    )
    sizes = {n: rows * draw.randrange(2, 9) + draw.randrange(4096) for n in bounds}
    name = uuid.UUID(int=draw.getrandbits(128))
    return DataFile.from_args(
        content=DataFileContent.DATA,
        file_path=f"{folder}/data/ts_day={date}/region={region}/{name}.parquet",
        file_format=FileFormat.PARQUET,
        partition=Record(day, region),
        record_count=rows,
        file_size_in_bytes=sum(sizes.values()),
        column_sizes=sizes,
        value_counts=dict.fromkeys(bounds, rows),
        null_value_counts={n: draw.randrange(100) if n > 3 else 0 for n in bounds},
        nan_value_counts={},
        lower_bounds=lower,
        upper_bounds=upper,
        split_offsets=[4],
    )


def manifest(folder: Path, number: int) -> ManifestFile:
    output = load_file_io().new_output(f"{folder}/metadata/m{number}.avro")
    with write_manifest(2, SPEC, SCHEMA, output, SNAPSHOT_ID, "deflate") as writer:
        for index in range(number * FILES_A_MANIFEST, (number + 1) * FILES_A_MANIFEST):
            file = data_file(folder, index)
            writer.add(ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, data_file=file))
    return writer.to_manifest_file()


def metadata(folder: Path) -> str:
    output = load_file_io().new_output(f"{folder}/metadata/snap-{SNAPSHOT_ID}.avro")
    with write_manifest_list(2, output, SNAPSHOT_ID, None, 1, "deflate") as writer:
        writer.add_manifests([manifest(folder, number) for number in range(MANIFESTS)])
    snapshot = Snapshot.model_validate(
        {
            "snapshot-id": SNAPSHOT_ID,
            "sequence-number": 1,
            "manifest-list": output.location,
            "summary": Summary(Operation.APPEND),
            "schema-id": 0,
        }
    )
    main = {"ref-name": "main", "type": SnapshotRefType.BRANCH, "snapshot-id": SNAPSHOT_ID}
    updates = (AddSnapshotUpdate(snapshot=snapshot), SetSnapshotRefUpdate.model_validate(main))
    empty = new_table_metadata(SCHEMA, SPEC, UNSORTED_SORT_ORDER, str(folder), {})
    return update_table_metadata(empty, updates).model_dump_json()


def query(column: str, low: int | str, high: int | str) -> dict[str, Any]:
    return {
        "text": f"{column} >= {low!r} AND {column} < {high!r}",
        "json": {
            "type": "and",
            "left": {"type": "gt-eq", "term": column, "value": low},
            "right": {"type": "lt", "term": column, "value": high},
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the table's folder")
    folder = parser.parse_args().folder.resolve()
    (folder / "metadata").mkdir(parents=True, exist_ok=True)
    (folder / "queries.json").unlink(missing_ok=True)
    (folder / "metadata/v1.metadata.json").write_text(metadata(folder))
    (folder / "metadata/version-hint.text").write_text("1")

    low = FILES // 2 * IDS_A_FILE
    days = (FIRST_DAY + datetime.timedelta(days=MANIFESTS // 2 + n) for n in (0, 1))
    queries = {
        "selective": query("id", low, low + 100 * IDS_A_FILE),
        "partition": query("ts", *(f"{day}T00:00:00+00:00" for day in days)),
    }
    # Written last, so that it marks a finished table.
    (folder / "queries.json").write_text(json.dumps(queries, indent=2) + "\n")


if __name__ == "__main__":
    main()
