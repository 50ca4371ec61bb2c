"""health, verify and diff on each engine's tables."""

import pytest

import warehouse
from test_engines import TABLES, iceplan

MALFORMED_SUMMARIES = ("clickhouse-26.11.1", "v2_transforms")

each_table = pytest.mark.parametrize("table", TABLES, ids=lambda it: f"{it.engine}/{it.name}")


def doubts_about(table, *flags):
    *problems, _ = iceplan("verify", table, "--allow", warehouse.TABLES, *flags)
    return {(row["severity"], row["kind"]) for row in problems if row["severity"] != "harmless"}


@each_table
def test_verify_finds_no_damage(table):
    partitioned = "partitioned" in table.name or "transforms" in table.name
    expected = set()
    if table.engine == "clickhouse-26.1.0" and partitioned:
        expected = {("suspect", "content-file")}
    elif (table.engine, table.name) == MALFORMED_SUMMARIES:
        expected = {("suspect", "summary")}
    assert doubts_about(table, "--all-snapshots", "--data-files") == expected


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


def test_a_recount_mends_clickhouses_summaries():
    table = next(it for it in TABLES if (it.engine, it.name) == MALFORMED_SUMMARIES)
    try:
        iceplan("rewrite", table, "--recount", "--if", "length < 0")
        assert doubts_about(table) == set()
    finally:
        warehouse.restore(table.engine)
