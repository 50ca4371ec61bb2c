"""Spark reads the same rows from a rewritten branch, and writes on top of it."""

import json
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import warehouse
from engine import batch
from processes import Process
from test_engines import iceplan, nothing_logged

ORACLE = Path(__file__).resolve().parents[1] / "oracle" / "run"


@pytest.fixture(scope="module")
def spark():
    warehouse.restore("spark")
    with closing(Process("spark")) as process:
        yield process
    warehouse.restore("spark")


@pytest.fixture(params=["filesystem", "rest"])
def table(request, spark, tmp_path):
    """A name for a new table. Spark goes by `name`, and iceplan by `arguments`."""
    if request.param == "filesystem":
        yield warehouse.Table("spark", "forked", [str(warehouse.TABLES / "spark" / "forked")], {})
        return
    words = [ORACLE, "serve-catalog", tmp_path]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            uri = server.stdout.readline().strip()
            assert uri, "the catalog did not start"
            spark.attach("served", uri)
            spark.column("CREATE NAMESPACE served.db")
            yield warehouse.Table("spark", "served.db.forked", ["db.forked", "--catalog", uri], {})
        finally:
            server.terminate()


def fork(spark, name):
    """Write a v3 table whose branch has rows and a deletion vector that main lacks."""
    spark.column(
        f"CREATE TABLE {name} (id bigint, region string, ts timestamp, amount double)"
        " USING iceberg PARTITIONED BY (region)"
        " TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = 'merge-on-read')"
    )
    spark.append(name, batch(0))
    spark.column(f"ALTER TABLE {name} CREATE TAG first")
    spark.column(
        f"ALTER TABLE {name} CREATE BRANCH audit RETAIN 7 DAYS WITH SNAPSHOT RETENTION 3 SNAPSHOTS"
    )
    spark.append(f"{name}.branch_audit", batch(1))
    spark.column(f"DELETE FROM {name}.branch_audit WHERE id = 2")
    # The table's last sequence number and next row id are now beyond the branch's.
    spark.append(name, batch(2))


def records(spark, columns, source):
    texts = spark.column(f"SELECT to_json(struct({columns})) FROM {source} ORDER BY 1")
    return [json.loads(text) for text in texts]


def rows(spark, name, ref, where="true"):
    source = f"{name} VERSION AS OF '{ref}' WHERE {where}"
    found = records(spark, "*, _row_id, _last_updated_sequence_number", source)
    return sorted(found, key=lambda row: row["id"])


def test_spark_carries_on_with_a_rewritten_branch(spark, table):
    name = table.name
    fork(spark, name)
    audit, main = rows(spark, name, "audit"), rows(spark, name, "main")
    assert [row["id"] for row in audit] == [row.id for row in batch(0) + batch(1) if row.id != 2]
    refs, history = records(spark, "*", f"{name}.refs"), records(spark, "*", f"{name}.history")

    result = iceplan("rewrite", table, "--branch", "audit")
    assert result["outcome"] == "committed"
    assert result["after"]["manifests"] < result["before"]["manifests"]

    with nothing_logged(spark):
        moved = {"snapshot_id": result["snapshot"]["snapshot-id"]}
        expected = [ref | moved if ref["name"] == "audit" else ref for ref in refs]
        assert records(spark, "*", f"{name}.refs") == expected
        assert records(spark, "*", f"{name}.history") == history
        assert rows(spark, name, "audit") == audit
        in_eu = [row for row in audit if row["region"] == "eu"]
        assert rows(spark, name, "audit", "region = 'eu'") == in_eu

        spark.append(f"{name}.branch_audit", batch(9))
        spark.column(f"DELETE FROM {name}.branch_audit WHERE id = 0")
        after = rows(spark, name, "audit")
        assert rows(spark, name, "main") == main
    kept, added = after[: len(audit) - 1], after[len(audit) - 1 :]
    assert kept == audit[1:]
    assert [row["id"] for row in added] == [row.id for row in batch(9)]
    assert min(row["_row_id"] for row in added) > max(row["_row_id"] for row in audit + main)
