"""Prints the rows of a local Iceberg table as CSV: read.py TABLE [FILTER].

iceplan says which files to read, with which deletes and which residual. DuckDB reads them.
"""

import glob
import json
import shutil
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pyroaring import BitMap64

import iceplan
from iceplan import ContentFile, Field, FileContent, FileScanTask
from iceplan.errors import IceplanError

# The other primitive types have the same names in DuckDB.
TYPES = {"long": "BIGINT", "binary": "BLOB", "fixed": "BLOB", "unknown": "INTEGER"}


def name(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def string(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def sql_type(field: Field) -> str:
    inner = [sql_type(part) for part in field.fields]
    if field.type == "struct":
        members = (f"{name(it.name)} {kind}" for it, kind in zip(field.fields, inner, strict=True))
        return f"STRUCT({', '.join(members)})"
    if field.type == "list":
        return f"{inner[0]}[]"
    if field.type == "map":
        return f"MAP({inner[0]}, {inner[1]})"
    return TYPES.get(field.type.partition("[")[0], field.type)


def walk(fields: Iterable[Field]) -> Iterator[Field]:
    for field in fields:
        yield field
        yield from walk(field.fields)


class File:
    """A Parquet file whose columns are found by field id, since their names may have changed."""

    def __init__(self, table: iceplan.Table, file: ContentFile, alias: str) -> None:
        if file.format != "parquet":
            raise ValueError(f"{file.path} is {file.format}, and this program reads only Parquet")
        path = locate(table, file.path)
        self.source = (
            f"read_parquet({string(glob.escape(path))}, hive_partitioning = false) AS {alias}"
        )
        self.columns: dict[int, str] = {}
        schema = pq.read_schema(path)
        if "file_row_number" in map(str.lower, schema.names):
            raise ValueError(f"{file.path} has a column that hides DuckDB's file_row_number")
        # A file without ids gets them from the table's name mapping, or else by position.
        mapping = json.loads(table.properties.get("schema.name-mapping.default", "null")) or [
            {"field-id": number, "names": [it]} for number, it in enumerate(schema.names, 1)
        ]
        for stored in schema:
            self._add(stored, stored.name, f"{alias}.{name(stored.name)}", mapping)
        # A file need not store a column whose value its partition gives.
        spec = next(it for it in table.specs if it.spec_id == file.spec_id)
        pairs = zip(spec.fields, file.partition, strict=True)
        self.constants = {it.source_id: value for it, value in pairs if it.transform == "identity"}

    def _add(self, stored: pa.Field, mapped_name: str, sql: str, mapping: list[Any]) -> None:
        mapped: Any = next((it for it in mapping if mapped_name in it["names"]), {})
        field_id = int((stored.metadata or {}).get(b"PARQUET:field_id", mapped.get("field-id", -1)))
        self.columns[field_id], inner, item = sql, mapped.get("fields", []), f"item{field_id}"
        if pa.types.is_struct(stored.type):
            for part in stored.type:
                self._add(part, part.name, f"{sql}.{name(part.name)}", inner)
        elif pa.types.is_map(stored.type):
            self._add(stored.type.key_field, "key", f"{item}.key", inner)
            self._add(stored.type.item_field, "value", f"{item}.value", inner)
        elif pa.types.is_list(stored.type) or pa.types.is_large_list(stored.type):
            self._add(stored.type.value_field, "element", item, inner)

    def select(self, field: Field) -> str:
        """Return SQL for a column, in the shape and the type that the table now gives it."""
        sql, item = self.columns.get(field.id), f"item{field.id}"
        parts = [self.select(part) for part in field.fields]
        members = ", ".join(
            f"{string(it.name)}: {part}" for it, part in zip(field.fields, parts, strict=True)
        )
        if sql is None:
            value = self.constants.get(field.id, json.loads(field.initial_default or "null"))
            sql = "NULL" if value is None or field.fields else string(value)
            if sql_type(field) == "BLOB":
                sql = f"from_hex({sql})"
        elif field.type == "struct":
            sql = f"CASE WHEN {sql} IS NOT NULL THEN {{{members}}} END"
        elif field.type == "list":
            sql = f"list_transform({sql}, lambda {item}: {parts[0]})"
        elif field.type == "map":
            entries = f"list_transform(map_entries({sql}), lambda {item}: {{{members}}})"
            sql = f"map_from_entries({entries})"
        return f"CAST({sql} AS {sql_type(field)})"


def locate(table: iceplan.Table, recorded: str) -> str:
    """Return a file's local path. A table that was copied still records its old place."""
    if recorded.startswith(table.location + "/"):
        root = Path(table.metadata_location.removeprefix("file:")).parents[1]
        return str(root) + recorded.removeprefix(table.location)
    return recorded.removeprefix("file:")


def deleted_positions(table: iceplan.Table, task: FileScanTask) -> BitMap64:
    positions = BitMap64()
    for file in task.deletes:
        path = locate(table, file.path)
        if file.format == "puffin":
            with open(path, "rb") as puffin:
                puffin.seek(file.content_offset or 0)
                vector = puffin.read(file.content_size_in_bytes)
            # A length and magic bytes come before the bitmap, and a checksum after it.
            positions |= BitMap64.deserialize(vector[8:-4])
        elif file.content == FileContent.POSITION_DELETES:
            rows = pq.read_table(
                path, columns=["pos"], filters=[("file_path", "=", task.file.path)]
            )
            positions.update(rows["pos"].to_pylist())
    return positions


@cache
def fields_by_id(table: iceplan.Table) -> dict[int, Field]:
    """Return the newest form of every field. Equality deletes may compare one that was dropped."""
    schemas = sorted(table.schemas, key=lambda it: it.schema_id)
    return {field.id: field for schema in schemas for field in walk(schema.fields)}


def query(table: iceplan.Table, fields: Iterable[Field], task: FileScanTask) -> str:
    """Return a query for a task's rows. Its parameter is the deleted positions."""
    data = File(table, task.file, "data")
    live = ["data.file_row_number NOT IN (SELECT unnest(CAST(? AS BIGINT[])))"]
    for file in task.deletes:
        if file.content == FileContent.EQUALITY_DELETES:
            deletes = File(table, file, "deletes")
            keys = [fields_by_id(table)[field_id] for field_id in file.equality_field_ids or ()]
            same = (f"{data.select(it)} IS NOT DISTINCT FROM {deletes.select(it)}" for it in keys)
            live.append(f"NOT EXISTS (FROM {deletes.source} WHERE {' AND '.join(same)})")
    columns = ", ".join(f"{data.select(field)} AS {name(field.name)}" for field in fields)
    rows = f"SELECT {columns} FROM {data.source} WHERE {' AND '.join(live)}"
    return f"FROM ({rows}) WHERE {task.residual.sql}"


def main(location: str, condition: str = "true") -> None:
    table = iceplan.open_table(location)
    # The filter is the user's own, so it may hold terms that only DuckDB can judge.
    scan = table.new_scan().filter(condition).option("iceplan.opaque-terms", "true").include_sql()
    fields = scan.schema().fields
    with (
        TemporaryDirectory() as scratch,
        duckdb.connect(config={"temp_directory": scratch}) as database,
    ):
        database.execute("SET TimeZone = 'UTC'")
        columns = ", ".join(f"{name(field.name)} {sql_type(field)}" for field in fields)
        database.execute(f"CREATE TABLE result ({columns})")
        # A plan is whole only once it ends, so nothing is printed before then.
        for task in scan.plan_files():
            positions = list(deleted_positions(table, task))
            database.execute(f"INSERT INTO result {query(table, fields, task)}", [positions])
        database.table("result").write_csv(f"{scratch}/rows.csv", header=True)
        with open(f"{scratch}/rows.csv", "rb") as rows:
            shutil.copyfileobj(rows, sys.stdout.buffer)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit("usage: read.py TABLE [FILTER]")
    try:
        main(*sys.argv[1:])
    except (IceplanError, duckdb.Error, OSError, ValueError) as error:
        sys.exit(f"read.py: {error}")
