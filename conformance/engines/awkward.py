"""Tables from which the obvious reader gets wrong rows. Spark writes them."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse import TABLES

MERGE_ON_READ = "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read'"
# These are compared through filters on their fields.
NESTED = ("device",)


def _rows(start: int, end: int) -> str:
    return f"""
        SELECT id, element_at(array('eu', 'us', NULL), int(id % 3) + 1) AS region,
            if(id % 11 = 0, NULL, timestamp_micros(id * 7200000001 - 86400000000)) AS ts,
            CASE id % 7 WHEN 0 THEN double('NaN') WHEN 1 THEN NULL WHEN 2 THEN -0.0D
                ELSE id / 2 END AS amount,
            if(id % 5 = 0, NULL, concat('it''s, "', id % 4, '"')) AS label,
            CAST(id - 20.25 AS decimal(20, 2)) AS price, int(id % 6) AS qty,
            if(id % 9 = 0, NULL, named_struct('os', if(id % 2 = 0, 'ios', 'android'))) AS device
        FROM range({start}, {end})"""


def _create(spark: Any, table: str, partitioning: str, version: int) -> None:
    spark.column(
        f"CREATE TABLE {table} USING iceberg PARTITIONED BY ({partitioning})"
        f" TBLPROPERTIES ('format-version' = '{version}', {MERGE_ON_READ}) AS {_rows(0, 60)}"
    )


def write_renamed(spark: Any, table: str) -> None:
    """Merge on read, with a null partition. Columns are renamed, widened and added again."""
    _create(spark, table, "region", 2)
    spark.column(f"DELETE FROM {table} WHERE id % 10 = 3")
    for change in (
        "RENAME COLUMN label TO `the title`",
        "RENAME COLUMN device.os TO system",
        "ALTER COLUMN qty TYPE bigint",
        "DROP COLUMN price",
        "ADD COLUMN price decimal(20, 2) AFTER `the title`",
        "ADD PARTITION FIELD days(ts)",
    ):
        spark.column(f"ALTER TABLE {table} {change}")
    new_rows = _rows(60, 90).replace("'os'", "'system'")
    spark.column(f"INSERT INTO {table} {new_rows}")
    spark.column(f"UPDATE {table} SET qty = 99 WHERE id IN (5, 61)")


def write_vectors(spark: Any, table: str) -> None:
    """Version 3, with deletion vectors and a column that has a default."""
    _create(spark, table, "months(ts)", 3)
    spark.column(f"DELETE FROM {table} WHERE id % 10 = 3")
    spark.add_column_with_default(table, "tier", "basic")
    spark.column(f"UPDATE {table} SET tier = 'gold' WHERE id % 10 = 4")


def write_equality_deletes(spark: Any, table: str) -> None:
    """Equality deletes on a null, on two columns, and on a column that is then renamed."""
    _create(spark, table, "region", 2)
    spark.column(f"ALTER TABLE {table} DROP PARTITION FIELD region")
    deletes: list[dict[tuple[int, str, Any], list[Any]]] = [
        {(1, "id", pa.int64()): [4, 8, 70]},
        {(2, "region", pa.string()): [None, "eu"], (7, "qty", pa.int32()): [2, 3]},
    ]
    for number, columns in enumerate(deletes):
        fields = [
            pa.field(it[1], it[2], metadata={"PARQUET:field_id": str(it[0])}) for it in columns
        ]
        rows = pa.table(list(columns.values()), schema=pa.schema(fields))
        path = TABLES / "spark" / table / "data" / f"equal-{number}.parquet"
        pq.write_table(rows, path)
        spark.add_equality_deletes(table, str(path), [it[0] for it in columns], len(rows))
    # These rows are newer than the deletes, so all stay.
    spark.column(f"INSERT INTO {table} {_rows(60, 80)}")
    spark.column(f"ALTER TABLE {table} RENAME COLUMN qty TO quantity")


def write_imported(spark: Any, table: str) -> None:
    """Files without field ids, and without their partition column."""
    folder = TABLES / "spark" / f"{table}-files"
    spark.column(
        f"CREATE TABLE spark_catalog.default.{table} USING parquet PARTITIONED BY (qty)"
        f" LOCATION '{folder}' AS {_rows(0, 40)}"
    )
    spark.column(f"CREATE TABLE {table} USING iceberg PARTITIONED BY (qty) AS {_rows(0, 0)}")
    spark.column(f"CALL lake.system.add_files('lake.{table}', '`parquet`.`{folder}`')")
    spark.column(f"ALTER TABLE {table} RENAME COLUMN label TO title")


def write_nested(spark: Any, table: str) -> None:
    """One row, whose list and map hold structs that have changed since."""
    spark.column(
        f"CREATE TABLE {table} USING iceberg AS SELECT"
        " array(named_struct('city', 'Oslo', 'code', 1)) AS stops,"
        " map('a', named_struct('price', 5)) AS rates"
    )
    for change in (
        "RENAME COLUMN stops.element.city TO town",
        "DROP COLUMN stops.element.code",
        "ADD COLUMN stops.element.code int",
        "RENAME COLUMN rates.value.price TO cents",
    ):
        spark.column(f"ALTER TABLE {table} {change}")


WRITERS: dict[str, Callable[[Any, str], None]] = {
    "renamed": write_renamed,
    "vectors": write_vectors,
    "equality": write_equality_deletes,
    "imported": write_imported,
}
FILTERS = {
    "renamed": [
        "true",
        "region != 'eu'",
        "NOT (region >= 'f' OR amount > 20)",
        "amount > 30 OR amount = 0",
        "`the title` LIKE '%\"2\"' AND device.system = 'ios'",
        "price IS NULL AND qty IN (1, 99)",
    ],
    "vectors": ["true", "ts < '1970-01-01'", "tier = 'basic' AND price <= -0.25", "id < 0"],
    "equality": ["true", "region NOT IN ('us')", "quantity = 2 AND device IS NOT NULL"],
    "imported": ["true", "qty = 2", "title IS NULL OR isnan(amount)"],
}
