package oracle.rewrites;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import oracle.tables.Values;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/** Java orders uuids as signed numbers, and other engines as bytes. */
final class UuidBounds {
  private static final Comparator<Object> AS_BYTES = Values.order(Types.UUIDType.get());

  private UuidBounds() {}

  /** Whether the two orders give some partition field of the manifest different bounds. */
  static boolean dependOnOrder(Table table, ManifestFile manifest) throws IOException {
    List<StructLike> tuples = partitions(table, manifest);
    List<Types.NestedField> fields =
        table.specs().get(manifest.partitionSpecId()).partitionType().fields();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).type().equals(Types.UUIDType.get()) && dependOnOrder(tuples, i)) {
        return true;
      }
    }
    return false;
  }

  private static boolean dependOnOrder(List<StructLike> tuples, int field) {
    List<UUID> uuids =
        tuples.stream().map(tuple -> tuple.get(field, UUID.class)).filter(Objects::nonNull).toList();
    return !uuids.isEmpty()
        && !(Collections.min(uuids).equals(Collections.min(uuids, AS_BYTES))
            && Collections.max(uuids).equals(Collections.max(uuids, AS_BYTES)));
  }

  private static List<StructLike> partitions(Table table, ManifestFile manifest)
      throws IOException {
    List<StructLike> tuples = new ArrayList<>();
    try (ManifestReader<?> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      reader.forEach(file -> tuples.add(file.partition()));
    }
    return tuples;
  }
}
