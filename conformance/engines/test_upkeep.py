"""health, verify and diff on each engine's tables. What verify calls damage must harm Spark."""

import json
import subprocess

import pytest

import warehouse
from processes import EngineError
from test_engines import ICEPLAN, TABLES, iceplan

each_table = pytest.mark.parametrize("table", TABLES, ids=lambda it: f"{it.engine}/{it.name}")


def damage_of(table, *flags):
    words = [ICEPLAN, "verify", *table.arguments, "--allow", warehouse.TABLES, "--format=json"]
    done = subprocess.run([*words, *flags], capture_output=True, text=True)
    *problems, verdict = json.loads(done.stdout)
    kinds = {row["kind"] for row in problems if row["severity"] != "harmless"}
    assert (done.returncode, verdict["severity"]) == ((3, "damage") if kinds else (0, "ok"))
    return kinds


def named(engine, name):
    return next(table for table in TABLES if (table.engine, table.name) == (engine, name))


@each_table
def test_verify_finds_only_the_damage_that_clickhouse_does(table):
    expected = set()
    if table.engine == "clickhouse-26.1.0" and any(
        word in table.name for word in ("partitioned", "transforms")
    ):
        expected = {"content-file"}
    if table == named("clickhouse-26.11.1", "v2_transforms"):
        expected = {"summary"}
    assert damage_of(table, "--all-snapshots", "--data-files") == expected


@each_table
def test_health_and_diff_count_the_engines_files(table):
    for branch, answer in table.branches.items():
        totals = {row["check"]: row["total"] for row in iceplan("health", table, "--ref", branch)}
        assert totals["small-files"] == len(answer.data_files)

        main = set(table.branches["main"].data_files)
        rows = iceplan("diff", table, "--from", "main", "--to", branch, "--files")
        changes = {(row["change"], row["file_path"]) for row in rows if row["content"] == 0}
        added = {("added", path) for path in set(answer.data_files) - main}
        assert changes == added | {("removed", path) for path in main - set(answer.data_files)}
    kinds = [row["kind"] for row in iceplan("diff", table)]
    assert kinds[:3] == ["from", "to", "commit"]


def spark_finds(spark, table, wanted):
    return spark.ids_at(iceplan("inspect", table)["metadata-location"], f"id = {wanted}")


def test_spark_loses_rows_to_a_summary_without_bounds_until_a_recount(spark):
    table = named("clickhouse-26.11.1", "v2_transforms")
    wanted = table.branches["main"].rows[0]["id"]
    try:
        assert spark_finds(spark, table, wanted) == []
        iceplan("rewrite", table, "--recount", "--if", "length < 0")
        assert damage_of(table) == set()
        assert spark_finds(spark, table, wanted) == [wanted]
    finally:
        warehouse.restore(table.engine)


def test_spark_cannot_read_a_file_whose_size_is_overstated(spark):
    table = named("clickhouse-26.1.0", "v2_partitioned")
    with pytest.raises(EngineError, match="Parquet|EOF|seek"):
        spark_finds(spark, table, table.branches["main"].rows[0]["id"])
