"""Tables that Spark writes with Iceberg's runtime, in a Hadoop catalog."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pyspark.sql import SparkSession

from engine import TOOLS, Answer, Row, batch, sql_values

RUNTIME = TOOLS / "iceberg-spark-runtime-4.1_2.13-1.12.0.jar"
SETTINGS: dict[str, Any] = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraClassPath": str(RUNTIME),
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    "spark.sql.defaultCatalog": "lake",
    "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
    "spark.sql.catalog.lake.type": "hadoop",
    # A cached table would hide the commits of others.
    "spark.sql.catalog.lake.cache-enabled": "false",
    # With so few rows, compiling costs more than it saves.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
}
COLUMNS = "id bigint, region string, ts timestamp, amount double"
MERGE_ON_READ = ", ".join(
    f"'write.{command}.mode' = 'merge-on-read'" for command in ("delete", "update", "merge")
)


class Spark:
    """Spark in one local JVM."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scratch = TemporaryDirectory()
        os.chdir(self.scratch.name)
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        settings = SETTINGS | {"spark.sql.catalog.lake.warehouse": str(folder)}
        self.session = SparkSession.builder.config(map=settings).getOrCreate()
        self.jvm: Any = self.session._jvm

    def write(self) -> dict[str, list[str]]:
        """Write a table for each feature."""
        writers = {
            "merge_on_read": self._write_merge_on_read,
            "evolved": self._write_evolved,
            "branched": self._write_branched,
            "v3": self._write_v3,
        }
        for table, write in writers.items():
            write(table)
        return {table: [str(self.folder / table)] for table in writers}

    def read(self, table: str) -> dict[str, Answer]:
        """Read the rows by SQL, and the files by Java's planner."""
        loaded = self._load(table)
        # A rewrite must keep each row's lineage.
        lineage = ", _row_id, _last_updated_sequence_number" if table == "v3" else ""
        answers = {}
        for ref in loaded.refs():
            source = f"{table} VERSION AS OF '{ref}'"
            texts = self.column(f"SELECT to_json(struct(*{lineage})) FROM {source}")
            planned = loaded.newScan().useRef(ref).planFiles()
            tasks = list(self.jvm.org.apache.commons.collections4.IterableUtils.toList(planned))
            answers[ref] = Answer(
                rows=sorted(map(json.loads, texts), key=lambda row: row["id"]),
                count=self.column(f"SELECT count(*) FROM {source}")[0],
                eu_ids=sorted(self.column(f"SELECT id FROM {source} WHERE region = 'eu'")),
                data_files=sorted(task.file().location() for task in tasks),
                delete_files=sorted({file.location() for task in tasks for file in task.deletes()}),
            )
        return answers

    def append(self, table: str, rows: list[Row]) -> None:
        """Insert the rows. Any other column is null."""
        self.session.sql(f"INSERT INTO {table} (id, region, ts, amount) VALUES {sql_values(rows)}")

    def column(self, sql: str) -> list[Any]:
        """Run a statement, and return the first column of its result."""
        return [row[0] for row in self.session.sql(sql).collect()]

    def add_column_with_default(self, table: str, column: str, default: str) -> None:
        """Add a string column through Java, since Spark's SQL sets no initial default."""
        iceberg = self.jvm.org.apache.iceberg
        string, literal = iceberg.types.Types.StringType.get(), iceberg.expressions.Literal
        self._load(table).updateSchema().addColumn(column, string, literal.of(default)).commit()

    def add_equality_deletes(self, table: str, path: str, field_ids: list[int], rows: int) -> None:
        """Commit a file of an unpartitioned table through Java, since Spark writes none."""
        loaded = self._load(table)
        ids = self.session.sparkContext._gateway.new_array(self.jvm.int, len(field_ids))  # type: ignore[union-attr]
        for i, field_id in enumerate(field_ids):
            ids[i] = field_id
        builder = self.jvm.org.apache.iceberg.FileMetadata.deleteFileBuilder(loaded.spec())
        file = builder.ofEqualityDeletes(ids).withPath(path).withRecordCount(rows)
        loaded.newRowDelta().addDeletes(
            file.withFileSizeInBytes(Path(path).stat().st_size).build()
        ).commit()

    def attach(self, catalog: str, uri: str) -> None:
        """Give a name to a REST catalog whose tables are on the local disk."""
        key = f"spark.sql.catalog.{catalog}"
        self.session.conf.set(key, "org.apache.iceberg.spark.SparkCatalog")
        for name, value in {
            "type": "rest",
            "uri": uri,
            "cache-enabled": "false",
            "io-impl": "org.apache.iceberg.hadoop.HadoopFileIO",
            "rest-metrics-reporting-enabled": "false",
        }.items():
            self.session.conf.set(f"{key}.{name}", value)

    def copy_to_view(self, source: str, view: str) -> None:
        """Give a name to a copy of the rows, on which Spark runs filters without starting a job."""
        frame = self.session.table(source)._jdf
        copy = self.session._jsparkSession.createDataFrame(frame.collectAsList(), frame.schema())
        copy.createTempView(view)

    def close(self) -> None:
        """Stop Spark. Its JVM ends with this process."""
        self.session.stop()
        self.scratch.cleanup()

    def _write_merge_on_read(self, table: str) -> None:
        self._create(table, COLUMNS, "region", f"'format-version' = '2', {MERGE_ON_READ}")
        self.session.sql(f"DELETE FROM {table} WHERE id IN (2, 11)")
        self.session.sql(f"UPDATE {table} SET amount = 99 WHERE id = 14")
        rows = sql_values(batch(1)[:1] + batch(2))
        self.session.sql(
            f"MERGE INTO {table} USING (SELECT * FROM VALUES {rows} AS v (id, region, ts, amount))"
            f" AS changes ON {table}.id = changes.id"
            " WHEN MATCHED THEN UPDATE SET amount = -1 WHEN NOT MATCHED THEN INSERT *"
        )

    def _write_evolved(self, table: str) -> None:
        # In version 1, a dropped partition field stays in the spec as void.
        self._create(table, COLUMNS, "region", "'format-version' = '1'")
        self.session.sql(f"ALTER TABLE {table} ADD PARTITION FIELD days(ts)")
        self.session.sql(f"ALTER TABLE {table} DROP PARTITION FIELD region")
        self.append(table, batch(2))
        self.session.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ('format-version' = '2')")
        self.session.sql(f"ALTER TABLE {table} ADD PARTITION FIELD bucket(2, id)")
        self.session.sql(f"ALTER TABLE {table} ADD COLUMN note string")
        self.append(table, batch(3))
        self.append(table, batch(4))
        self.session.sql(f"DELETE FROM {table} WHERE id IN (2, 31)")

    def _write_branched(self, table: str) -> None:
        self._create(table, COLUMNS, "region", f"'format-version' = '2', {MERGE_ON_READ}")
        self.session.sql(f"ALTER TABLE {table} CREATE BRANCH audit")
        self.append(table, batch(2))
        # The table's newest snapshot is not main's.
        self.append(f"{table}.branch_audit", batch(3))
        self.session.sql(f"DELETE FROM {table}.branch_audit WHERE id = 2")

    def _write_v3(self, table: str) -> None:
        columns = f"{COLUMNS}, payload variant"
        self._create(table, columns, "region", f"'format-version' = '3', {MERGE_ON_READ}")
        self.session.sql(f"DELETE FROM {table} WHERE id IN (2, 11)")
        # This replaces one of the deletion vectors.
        payload = """parse_json('{"tags": ["a", 1], "seen": true}')"""
        self.session.sql(f"UPDATE {table} SET payload = {payload} WHERE id IN (4, 14)")

    def _create(self, table: str, columns: str, partitioning: str, properties: str) -> None:
        self.session.sql(
            f"CREATE TABLE {table} ({columns}) USING iceberg"
            f" PARTITIONED BY ({partitioning}) TBLPROPERTIES ({properties})"
        )
        self.append(table, batch(0))
        self.append(table, batch(1))

    def _load(self, table: str) -> Any:
        tables = self.jvm.org.apache.iceberg.hadoop.HadoopTables()
        return tables.load(str(self.folder / table))
