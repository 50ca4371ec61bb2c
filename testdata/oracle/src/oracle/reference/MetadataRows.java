package oracle.reference;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.List;
import oracle.Json;
import oracle.scans.Cells;
import oracle.scans.Inspection;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;

/** The rows of Java's metadata tables, amended. */
public final class MetadataRows {
  private MetadataRows() {}

  public static ObjectNode read(Reader reader, Inspection inspection, Amendments amendments) {
    Table table = reader.current(inspection.name().endsWith("manifests"), amendments);
    ObjectNode answer = inspection.read(table);
    if (inspection.name().endsWith("manifests")) {
      for (JsonNode row : answer.get("rows")) {
        List<NestedField> fields = table.specs().get(row.get(3).asInt()).partitionType().fields();
        for (int i = 0; i < fields.size(); i++) {
          respell((ObjectNode) row.get(11).get(i), fields.get(i).type(), amendments);
        }
      }
    }
    if (inspection.name().equals("partitions")
        && answer.at("/columns/1").asText().equals("spec_id")) {
      for (JsonNode row : answer.get("rows")) {
        boolean expired = row.get(row.size() - 1).isNull();
        if (expired && amendments.apply(Difference.EXPIRED_PARTITION_SPEC)) {
          ((ArrayNode) row)
              .set(
                  1,
                  specOf(
                      row.get(0), new Inspection("files", inspection.refinements()).read(table)));
        }
      }
    }
    return answer;
  }

  private static void respell(ObjectNode summary, Type type, Amendments amendments) {
    for (String bound : List.of("lower_bound", "upper_bound")) {
      String text = summary.get(bound).asText();
      // No table here holds the string "null".
      JsonNode value =
          switch (text.equals("null") ? Type.TypeID.UNKNOWN : type.typeId()) {
            case UNKNOWN -> Json.of(null);
            case BINARY, FIXED -> Cells.of(type, Base64.getDecoder().decode(text));
            case DECIMAL -> Cells.of(type, new BigDecimal(text));
            case TIME -> Cells.of(type, DateTimeUtil.isoTimeToMicros(text));
            default -> summary.get(bound);
          };
      if (!value.equals(summary.get(bound)) && amendments.apply(Difference.SUMMARY_TEXT)) {
        summary.set(bound, value);
      }
    }
  }

  private static JsonNode specOf(JsonNode partition, ObjectNode files) {
    for (JsonNode file : files.get("rows")) {
      if (file.get(4).equals(partition)) {
        return file.get(3);
      }
    }
    throw new AssertionError("no file is in " + partition);
  }
}
