"""DuckDB takes the SQL of a filter, and returns the rows that `match_rows` does.

The planner's property test holds `match_rows` against a model of the specification.
"""

import datetime
import decimal
import itertools
import json
import math
import uuid

import duckdb
import pytest

import iceplan
from iceplan import errors, filters

DAYS = ["0001-01-01", "1969-12-31", "1970-01-01", "2024-02-29", "2024-03-01", "9999-12-31"]
TIMES = ["1969-12-31T23:59:59.999999", "1970-01-01T00:00:00", "2024-02-29T23:30:00"]
NANOS = [*TIMES, "1970-01-01T00:00:00.000000001"]
REALS = [-math.inf, -0.0, 0.0, 0.1, 1e30, math.inf, math.nan]
BY_TIME = ["year", "month", "day", "hour"]
# Each Iceberg type has DuckDB's, some values, and the transforms to try.
TYPES = {
    "boolean": ("BOOLEAN", [False, True], []),
    "int": ("INTEGER", [-(2**31) + 8, -1, 0, 10, 2**31 - 1], ["truncate[10]"]),
    "long": ("BIGINT", [-(2**63) + 8, -11, 0, 2**63 - 1], ["truncate[10]"]),
    "float": ("REAL", REALS, []),
    "double": ("DOUBLE", REALS, []),
    "decimal(9, 2)": ("DECIMAL(9, 2)", ["-1.29", "0.00", "0.50", "9999999.99"], ["truncate[50]"]),
    "decimal(38, 37)": ("DECIMAL(38, 37)", ["0." + "0" * 36 + "1", "1." + "0" * 37], []),
    "date": ("DATE", DAYS, BY_TIME[:3]),
    "time": ("TIME", ["00:00:00", "23:59:59.999999"], []),
    "timestamp": ("TIMESTAMP", TIMES, BY_TIME),
    "timestamptz": ("TIMESTAMPTZ", [it + "+00:00" for it in TIMES], BY_TIME),
    "timestamp_ns": ("TIMESTAMP_NS", NANOS, BY_TIME),
    "timestamptz_ns": ("TIMESTAMPTZ_NS", [it + "+00:00" for it in NANOS], BY_TIME),
    "string": (
        "VARCHAR",
        ["", "a", "a%", "a_b", "a!", "it's", "a\\", "a\0b", "😀é"],
        ["truncate[1]"],
    ),
    "uuid": ("UUID", [uuid.UUID(int=1), uuid.UUID(int=2**127), uuid.UUID(int=2**128 - 1)], []),
    "binary": ("BLOB", [b"", b"\0", b"'", b"\xff\0"], []),
    "fixed[1]": ("BLOB", [b"\0", b"\xff"], []),
}
TRANSFORMED = {
    "year": [-1, 54, 300_000],
    "month": [-1, 649],
    "day": ["1969-12-31", "2024-02-29"],
    "hour": [-1, 0],
    "truncate[10]": [-20, 0, 10],
    "truncate[50]": [decimal.Decimal("-1.50"), decimal.Decimal("0.50")],
    "truncate[1]": ["a", "😀"],
}
COLUMN = 'se"lect. x'


def table_of(tmp_path, column_type):
    """Return an empty table with one column."""
    field = {"id": 1, "name": COLUMN, "required": False, "type": column_type}
    metadata = {
        "format-version": 3,
        "location": str(tmp_path),
        "last-updated-ms": 0,
        "last-sequence-number": 0,
        "current-schema-id": 0,
        "schemas": [{"type": "struct", "schema-id": 0, "fields": [field]}],
        "default-spec-id": 0,
        "partition-specs": [{"spec-id": 0, "fields": []}],
    }
    (tmp_path / "v1.metadata.json").write_text(json.dumps(metadata))
    return iceplan.open_table(tmp_path / "v1.metadata.json")


def predicates_on(term, values, column_type):
    comparisons = [filters.less_than, filters.less_than_or_equal, filters.equal]
    yield from (compare(term, it) for compare, it in itertools.product(comparisons, values))
    yield filters.in_(term, values[:2])
    yield filters.is_null(term)
    if column_type == "string":
        yield from (filters.starts_with(term, it) for it in values)
    if column_type in ("float", "double"):
        yield filters.is_nan(term)


@pytest.mark.parametrize("column_type", TYPES)
def test_duckdb_agrees(column_type, tmp_path):
    sql_type, values, transforms = TYPES[column_type]
    scan, values = table_of(tmp_path, column_type).new_scan(), [*values, None]
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    # No answer may depend on the session's zone.
    database.execute("SET TimeZone = 'Asia/Kathmandu'")
    database.execute(f'CREATE TABLE t (n INTEGER, "se""lect. x" {sql_type})')
    for n, value in enumerate(values):
        # DuckDB would take Python's NaN for a null.
        stored = str(value) if isinstance(value, float) else value
        database.execute(f"INSERT INTO t VALUES (?, CAST(? AS {sql_type}))", [n, stored])

    literals = [it for it in values if it is not None and it == it]
    terms = {COLUMN: literals} | {
        filters.Transform(it, COLUMN): TRANSFORMED[it] for it in transforms
    }
    for term, compared in terms.items():
        for test in predicates_on(term, compared, column_type):
            for expression in (test, ~test):
                sql = scan.filter(expression).include_sql().resolve().filter.sql
                found = {n for (n,) in database.execute(f"SELECT n FROM t WHERE {sql}").fetchall()}
                matches = scan.match_rows(expression, [{COLUMN: it} for it in values])
                assert [n in found for n in range(len(values))] == matches, sql


def test_a_long_chain_is_not_too_deep(sample):
    chain = " OR ".join(f"id = {n}" for n in range(5000))
    sql = sample.new_scan().filter(chain).include_sql().resolve().filter.sql
    assert len(duckdb.sql(f"FROM range(4990, 6000) t(id) WHERE {sql}").fetchall()) == 10


def test_residuals_have_sql_only_on_request(sample):
    scan = sample.new_scan().filter("region = 'eu' AND amount > 500")
    assert {task.residual.sql for task in scan.plan_files()} == {""}
    assert {task.residual.sql for task in scan.include_sql().plan_files()} == {
        "\"amount\" > CAST('500.00' AS DECIMAL(9, 2))"
    }


def test_rows_may_hold_pythons_own_types(sample):
    rows = [{"ts": datetime.datetime(2024, 1, day, tzinfo=datetime.UTC)} for day in (1, 20)]
    assert sample.new_scan().match_rows("ts > '2024-01-15'", rows) == [False, True]
    assert sample.new_scan().match_rows("ts > '2024-01-15'", []) == []
    with pytest.raises(errors.InvalidArgumentError, match="lacks the column region"):
        sample.new_scan().match_rows("region = 'eu'", rows)
