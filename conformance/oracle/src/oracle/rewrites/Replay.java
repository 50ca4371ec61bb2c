package oracle.rewrites;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import oracle.Json;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.io.OutputFile;

/** Has Java make the commit that iceplan made, so that the two can be compared field by field. */
final class Replay {
  private static final Set<String> ENVIRONMENT =
      Set.of("iceberg-version", "engine-name", "engine-version");

  private Replay() {}

  /** Commits to {@code before} the layout of {@code after}, with manifests from Java's writer. */
  static void commit(Table before, Table after) throws IOException {
    List<ManifestFile> old = before.currentSnapshot().allManifests(before.io());
    List<ManifestFile> now = after.currentSnapshot().allManifests(after.io());
    RewriteManifests rewrite = before.rewriteManifests();
    old.stream().filter(manifest -> !now.contains(manifest)).forEach(rewrite::deleteManifest);
    for (ManifestFile manifest : now) {
      if (!old.contains(manifest)) {
        rewrite.addManifest(copy(after, manifest));
      }
    }
    rewrite.commit();
  }

  private static ManifestFile copy(Table table, ManifestFile manifest) throws IOException {
    int version = TableUtil.formatVersion(table);
    PartitionSpec spec = table.specs().get(manifest.partitionSpecId());
    OutputFile file =
        table.io().newOutputFile(table.location() + "/replay/" + UUID.randomUUID() + ".avro");
    if (manifest.content() == ManifestContent.DATA) {
      return copy(
          ManifestFiles.read(manifest, table.io(), table.specs()),
          ManifestFiles.write(version, spec, file, null));
    }
    return copy(
        ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs()),
        ManifestFiles.writeDeleteManifest(version, spec, file, null));
  }

  private static <F extends ContentFile<F>> ManifestFile copy(
      ManifestReader<F> reader, ManifestWriter<F> writer) throws IOException {
    try (reader;
        writer) {
      for (F file : reader) {
        writer.existing(file, 1, file.dataSequenceNumber(), file.fileSequenceNumber());
      }
    }
    return writer.toManifestFile();
  }

  /** Returns the table's metadata, less the id, time, names and engine of its last commit. */
  static JsonNode metadata(Table table) {
    Snapshot last = table.currentSnapshot();
    String text = TableMetadataParser.toJson(((HasTableOperations) table).operations().current());
    ObjectNode json =
        (ObjectNode)
            Json.parse(
                text.replace(last.manifestListLocation(), "")
                    .replace(Long.toString(last.snapshotId()), "0"));
    json.remove("last-updated-ms");
    for (JsonNode stamped : json.findParents("timestamp-ms")) {
      if (stamped.path("snapshot-id").asLong(-1) == 0
          && stamped.get("timestamp-ms").asLong() == last.timestampMillis()) {
        ((ObjectNode) stamped).remove("timestamp-ms");
        if (stamped.has("summary")) {
          ((ObjectNode) stamped.get("summary")).remove(ENVIRONMENT);
        }
      }
    }
    return json;
  }

  /**
   * Returns the current manifest list, less the names and sizes of new manifests. If {@code
   * replayed}, it also lacks the summaries that Java writes and iceplan must leave out.
   */
  static List<String> manifestList(Table table, boolean replayed) throws IOException {
    Snapshot last = table.currentSnapshot();
    List<String> rows = new ArrayList<>();
    for (ManifestFile m : last.allManifests(table.io())) {
      boolean isNew = m.snapshotId() == last.snapshotId();
      rows.add(
          Arrays.asList(
                  isNew ? "new" : List.of(m.path(), m.length(), m.snapshotId()),
                  m.content(),
                  m.partitionSpecId(),
                  m.sequenceNumber(),
                  m.minSequenceNumber(),
                  m.firstRowId(),
                  m.addedFilesCount(),
                  m.existingFilesCount(),
                  m.deletedFilesCount(),
                  m.addedRowsCount(),
                  m.existingRowsCount(),
                  m.deletedRowsCount(),
                  replayed && isNew && UuidBounds.dependOnOrder(table, m) ? null : m.partitions())
              .toString());
    }
    return rows;
  }
}
