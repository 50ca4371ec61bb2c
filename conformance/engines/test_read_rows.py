"""Both programs in examples/read-rows print exactly the rows that the engines read."""

import csv
import io
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

import awkward
import warehouse
from processes import ENGINES, Process

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = [
    [ROOT / "bindings/python/check", "run", ROOT / "examples/read-rows/read.py"],
    ["node", ROOT / "examples/read-rows/read.js"],
]
# The others are in a catalog.
IN_FOLDERS = [it for name in ENGINES for it in warehouse.load(name) if len(it.arguments) == 1]


def printed(folder, *condition):
    """Return each program's rows."""

    def run(program):
        done = subprocess.run([*program, folder, *condition], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return list(csv.DictReader(io.StringIO(done.stdout, newline="")))

    with ThreadPoolExecutor() as pool:
        return list(pool.map(run, PROGRAMS))


def plain(column, text):
    """Return a cell in a form that does not depend on who wrote it."""
    if text in ("", None):
        return ""
    if column == "ts":
        time = datetime.fromisoformat(text)
        return str(time.replace(tzinfo=time.tzinfo or UTC))
    return str(float(text)) if column == "amount" else str(text)


def comparable(rows, columns):
    return sorted([plain(column, row.get(column)) for column in columns] for row in rows)


@pytest.mark.parametrize("table", IN_FOLDERS, ids=lambda it: f"{it.engine}/{it.name}")
def test_the_engines_tables(table):
    answer, columns = table.branches["main"], ["id", "region", "ts", "amount"]
    for rows in printed(table.arguments[0]):
        assert comparable(rows, columns) == comparable(answer.rows, columns)
    if table.engine == "spark":
        for rows in printed(table.arguments[0], "region = 'eu'"):
            assert sorted(int(row["id"]) for row in rows) == answer.eu_ids


@pytest.fixture(scope="module")
def spark():
    warehouse.restore("spark")
    with closing(Process("spark")) as process:
        yield process
    warehouse.restore("spark")


@pytest.fixture(scope="module", params=awkward.WRITERS)
def table(request, spark):
    awkward.WRITERS[request.param](spark, request.param)
    return request.param


def test_sparks_awkward_tables(spark, table):
    folder = warehouse.TABLES / "spark" / table
    columns = spark.column(f"SHOW COLUMNS IN {table}")
    flat = [column for column in columns if column not in awkward.NESTED]
    texts = ", ".join(f"'{column}', CAST(`{column}` AS string)" for column in flat)
    sizes = set()
    for condition in awkward.FILTERS[table]:
        # The OR keeps Java from pruning, which loses NaNs.
        where = f"({condition}) OR hash(id) = hash(id, 1)"
        rows = spark.column(f"SELECT to_json(named_struct({texts})) FROM {table} WHERE {where}")
        expected = comparable(map(json.loads, rows), flat)
        sizes.add(len(expected))
        for found in printed(folder, condition):
            assert comparable(found, flat) == expected, condition
            assert all(list(row) == columns for row in found)
    assert len(sizes) > 2, "the filters must tell rows apart"


def test_fields_inside_lists_and_maps_go_by_id(spark):
    awkward.write_nested(spark, "nested")
    [python], [javascript] = printed(warehouse.TABLES / "spark" / "nested")
    assert python["stops"] == "[{'town': Oslo, 'code': NULL}]"
    assert python["rates"] == "{a={'cents': 5}}"
    assert json.loads(javascript["stops"]) == [{"town": "Oslo", "code": None}]
    assert json.loads(javascript["rates"]) == {"a": {"cents": 5}}
