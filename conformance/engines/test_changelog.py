"""Applying a table's whole changelog to no rows gives the rows that its engine reads."""

import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import pytest
from pyroaring import BitMap

import warehouse
from processes import ENGINES

ICEPLAN = Path(__file__).resolve().parents[2] / "bin" / "iceplan"
TABLES = [table for name in ENGINES for table in warehouse.load(name)]
COLUMNS = ["id", "region", "amount"]

Json = dict[str, Any]


def local(file: Json) -> str:
    return str(file["file-path"]).removeprefix("file:")


def vector_positions(file: Json) -> set[int]:
    blob = Path(local(file)).read_bytes()[file["content-offset"] :][: file["content-size-in-bytes"]]
    # A length, magic bytes, the number of bitmaps and the first one's key. A checksum ends it.
    assert blob[8:20] == (1).to_bytes(8, "little") + bytes(4)
    return set(BitMap.deserialize(blob[20:-4]))


def positions(deletes: list[Json], data_path: str) -> set[int]:
    found: set[int] = set()
    for file in deletes:
        assert file["content"] == "position-deletes"
        if file["file-format"] == "puffin":
            found |= vector_positions(file)
        else:
            rows = pq.ParquetFile(local(file)).read(["file_path", "pos"]).to_pylist()
            found |= {row["pos"] for row in rows if row["file_path"] == data_path}
    return found


def changed_rows(task: Json) -> list[Json]:
    path = task["data-file"]["file-path"]
    rows = pq.ParquetFile(local(task["data-file"])).read(COLUMNS).to_pylist()
    added = task.get("added-delete-files")
    changed = positions(added, path) if added else set(range(len(rows)))
    return [rows[position] for position in changed - positions(task["delete-files"], path)]


def counted(rows: list[Json]) -> Counter[tuple[Any, ...]]:
    return Counter(tuple(row.get(column) for column in COLUMNS) for row in rows)


@pytest.mark.parametrize("table", TABLES, ids=lambda table: f"{table.engine}/{table.name}")
def test_the_changelog_adds_up_to_the_engines_rows(table: warehouse.Table) -> None:
    for branch, answer in table.branches.items():
        flags = ["--changelog", "--row-deletes", "--ref", branch, "--format", "json"]
        words = [str(ICEPLAN), "plan", *table.arguments, *flags]
        done = subprocess.run(words, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        tasks = json.loads(done.stdout)["tasks"]
        rows = counted([])
        for task in sorted(tasks, key=lambda task: (task["change-ordinal"], task["operation"])):
            changed = counted(changed_rows(task))
            if task["operation"] == "insert":
                rows += changed
            else:
                assert changed <= rows, "a row is deleted that is not there"
                rows -= changed
        assert rows == counted(answer.rows)
