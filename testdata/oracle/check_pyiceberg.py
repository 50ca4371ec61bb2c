"""Checks with PyIceberg that the last commit of each table, a rewrite, changed no plan.

PyIceberg cannot read or extend every table. What it could do before the rewrite, it must
still do afterwards.
"""

import sys
import tempfile
import uuid
from functools import partial
from pathlib import Path

from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.table import StaticTable
from pyiceberg.typedef import Record

FILE_IO = {"py-io-impl": "pyiceberg.io.fsspec.FsspecFileIO"}


def last_two_versions(folder):
    metadata = Path(folder, "metadata")
    last = int((metadata / "version-hint.text").read_text())
    return [str(next(metadata.glob(f"v{n}.*metadata.json"))) for n in (last - 1, last)]


def describe(file):
    return file.file_path, file.spec_id, file.record_count, file.lower_bounds, file.upper_bounds


def plan(table, snapshot_id=None):
    tasks = table.scan(snapshot_id=snapshot_id).plan_files()
    return sorted((describe(task.file), sorted(f.file_path for f in task.delete_files)) for task in tasks)


def plan_all(metadata):
    return plan(StaticTable.from_metadata(metadata, FILE_IO))


def plan_first(metadata):
    table = StaticTable.from_metadata(metadata, FILE_IO)
    return plan(table, table.snapshots()[0].snapshot_id)


def append(catalog, metadata):
    """Commits one file on top of a metadata file, and returns the plan with it."""
    table = catalog.register_table(f"db.t{uuid.uuid4().hex}", metadata)
    file = DataFile.from_args(
        content=DataFileContent.DATA,
        file_path=f"{table.location()}/data/pyiceberg.parquet",
        file_format=FileFormat.PARQUET,
        partition=Record(*[None] * len(table.spec().fields)),
        record_count=1,
        file_size_in_bytes=100,
    )
    file.spec_id = table.spec().spec_id
    with table.transaction() as transaction, transaction.update_snapshot().fast_append() as update:
        update.append_data_file(file)
    return plan(table)


def compare(what, action, before, after):
    """Returns whether PyIceberg could take the action at all."""
    try:
        expected = action(before)
    except Exception:  # noqa: BLE001 - its limits surface as many kinds of error.
        return False
    if action(after) != expected:
        sys.exit(f"{what} differs after the rewrite")
    return True


def main(folders, catalog):
    planned = extended = 0
    for folder in folders:
        before, after = last_two_versions(folder)
        planned += compare(f"{folder}: the plan", plan_all, before, after)
        compare(f"{folder}: the first snapshot", plan_first, before, after)
        extended += compare(f"{folder}: an append", partial(append, catalog), before, after)
    print(f"PyIceberg planned {planned} and extended {extended} of {len(folders)} tables")
    if min(planned, extended) < 3:
        sys.exit("that is too few to prove anything")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sql = SqlCatalog("check", uri=f"sqlite:///{scratch}/catalog.db", **FILE_IO)
        sql.create_namespace("db")
        main(sys.argv[1:], sql)
