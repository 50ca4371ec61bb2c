package oracle.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import oracle.Json;
import oracle.store.Draft;
import oracle.tables.Parquet;
import oracle.tables.Stats;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;

/** Writes the tables that the benchmarks plan and rewrite. */
public final class BenchTables {
  private static final int SNAPSHOTS_A_MANIFEST = 1000;

  private BenchTables() {}

  /** Writes {@code parent/name}, with {@code scale} times the usual number of manifests. */
  public static void write(Path parent, String name, double scale) throws IOException {
    Path folder = parent.toAbsolutePath().normalize().resolve(name);
    Files.deleteIfExists(folder.resolve("queries.json"));
    BenchTable bench =
        switch (name) {
          case "files", "appended" -> new BenchTable(folder, scaled(200, scale), 1000, 20, 20);
          case "manifests" -> new BenchTable(folder, scaled(5000, scale), 4, 4, 20);
          case "deletes" -> new BenchTable(folder, scaled(100, scale), 1000, 50, 20);
          case "snapshots" -> new BenchTable(folder, scaled(20, scale), 100, 20, 20);
          case "wide" -> new BenchTable(folder, scaled(20, scale), 1000, 20, 200);
          case "partitions" -> new BenchTable(folder, scaled(200, scale), 10_000, 500, 5);
          default -> throw new IllegalArgumentException("no benchmark table is named " + name);
        };
    ObjectNode queries = bench.queries();
    if (name.equals("snapshots")) {
      queries.put("as-of-ms", longHistory(bench));
    } else if (name.equals("appended")) {
      bench.append(0, bench.manifests - 1);
      bench.append(bench.manifests - 1, bench.manifests);
    } else {
      bench.append(0, bench.manifests);
    }
    if (name.equals("deletes")) {
      addDeletes(bench);
    }
    bench.draft.save();
    // Written last, so that it also marks the table as whole.
    Files.writeString(folder.resolve("queries.json"), queries.toPrettyString() + "\n");
  }

  private static int scaled(int count, double scale) {
    return Math.max(1, (int) Math.round(count * scale));
  }

  /** Adds one delete file for every five data files, a quarter of each kind. */
  private static void addDeletes(BenchTable bench) {
    for (int kind = 0; kind < 4; kind++) {
      if (kind == 3) {
        bench.table.updateProperties().set("format-version", "3").commit();
      }
      for (int from = 0; from < bench.files(); from += 10_000) {
        RowDelta delta =
            bench
                .table
                .newRowDelta()
                .validateFromSnapshot(bench.table.currentSnapshot().snapshotId());
        for (int block = from; block < Math.min(from + 10_000, bench.files()); block += 20) {
          delta.addDeletes(deleteFile(bench, kind, block + (block / 20 * 7 + kind) % 20));
        }
        bench.draft.advance(Duration.ofMinutes(1));
        delta.commit();
      }
    }
  }

  private static DeleteFile deleteFile(BenchTable bench, int kind, int number) {
    DataFile target = bench.file(number);
    String name = "%08d-deletes.%s".formatted(number, kind == 3 ? "puffin" : "parquet");
    var builder = Parquet.deletes(bench.table, target, name, 100);
    NestedField id = bench.table.schema().findField("id");
    long first = bench.firstId(number);
    return (switch (kind) {
          case 0 -> builder.ofPositionDeletes();
          case 1 -> builder.ofPositionDeletes().withReferencedDataFile(target.location());
          case 2 ->
              builder
                  .ofEqualityDeletes(id.fieldId())
                  .withMetrics(
                      new Stats(100).counts(id, 800, 0).bounds(id, first, first + 5000).metrics());
          default ->
              builder
                  .ofPositionDeletes()
                  .withReferencedDataFile(target.location())
                  .withContentOffset(4)
                  .withContentSizeInBytes(240);
        })
        .build();
  }

  /** Returns a time half way through the history. */
  private static long longHistory(BenchTable bench) {
    long start = bench.draft.nowMs();
    for (int i = 0; i < bench.manifests; i++) {
      bench.append(i, i + 1);
      repeatSnapshot(bench.draft, SNAPSHOTS_A_MANIFEST - 1);
    }
    return (start + bench.draft.nowMs()) / 2;
  }

  /** Adds snapshots that share the current manifest list, as real commits take quadratic time. */
  private static void repeatSnapshot(Draft draft, int times) {
    ObjectNode json =
        (ObjectNode) Json.parse(SnapshotParser.toJson(draft.current().currentSnapshot()));
    TableMetadata metadata = draft.current();
    for (int i = 0; i < times; i++) {
      draft.advance(Duration.ofMinutes(1));
      json.put("parent-snapshot-id", metadata.currentSnapshot().snapshotId())
          .put("snapshot-id", draft.newSnapshotId())
          .put("sequence-number", metadata.nextSequenceNumber())
          .put("timestamp-ms", draft.nowMs());
      metadata =
          TableMetadata.buildFrom(metadata)
              .setBranchSnapshot(SnapshotParser.fromJson(json.toString()), "main")
              .discardChanges()
              .build();
    }
    draft.commit(draft.current(), metadata);
  }
}
