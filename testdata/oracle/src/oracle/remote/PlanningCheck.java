package oracle.remote;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import oracle.store.SharedTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.NestedField;

/** Compares the tasks that Java's REST client gets from a server with its own plans. */
public final class PlanningCheck {
  private int scans;
  private int tasks;
  private int deletes;
  private int problems;

  private PlanningCheck() {}

  /** Checks tables, whose namespace is their parent folder. Exits with 1 if any plan differs. */
  public static void run(String uri, String token, List<String> folders) throws IOException {
    PlanningCheck check = new PlanningCheck();
    try (RESTCatalog catalog = new RESTCatalog()) {
      // The client's file system is empty, so every task must come from the server.
      catalog.initialize(
          "remote", Map.of("uri", uri, "token", token, "io-impl", InMemoryFileIO.class.getName()));
      for (Path folder : folders.stream().map(Path::of).toList()) {
        TableIdentifier name =
            TableIdentifier.of(
                folder.getParent().getFileName().toString(), folder.getFileName().toString());
        check.compare(SharedTable.open(folder), catalog.loadTable(name));
      }
    }
    System.out.printf(
        "scans=%d tasks=%d deletes=%d problems=%d%n",
        check.scans, check.tasks, check.deletes, check.problems);
    System.exit(check.problems == 0 ? 0 : 1);
  }

  private void compare(Table local, Table remote) throws IOException {
    for (var scan : scans(local).entrySet()) {
      List<String> want = describe(scan.getValue().apply(local.newScan()));
      List<String> got = describe(scan.getValue().apply(remote.newScan()));
      scans++;
      if (!want.equals(got)) {
        problems++;
        System.err.printf(
            "%s, %s: %d tasks, not %d%n  missing: %s%n  extra:   %s%n",
            local.name(),
            scan.getKey(),
            got.size(),
            want.size(),
            firstNotIn(want, got),
            firstNotIn(got, want));
      }
    }
  }

  private static String firstNotIn(List<String> lines, List<String> others) {
    return lines.stream().filter(line -> !others.contains(line)).findFirst().orElse("none");
  }

  /** Gives a scan of each snapshot and ref, and filters on each column at one file's bound. */
  private static Map<String, UnaryOperator<TableScan>> scans(Table table) throws IOException {
    Map<String, UnaryOperator<TableScan>> scans = new LinkedHashMap<>();
    scans.put("everything", scan -> scan);
    for (Snapshot snapshot : table.snapshots()) {
      long id = snapshot.snapshotId();
      scans.put("snapshot " + id, scan -> scan.useSnapshot(id));
    }
    for (String ref : table.refs().keySet()) {
      scans.put("ref " + ref, scan -> scan.useRef(ref));
    }
    for (NestedField column : table.schema().columns()) {
      if (column.type().isPrimitiveType()) {
        scans.put(
            "statistics of " + column.name(),
            scan -> scan.select(column.name()).includeColumnStats(List.of(column.name())));
        for (Expression filter : filters(table, column)) {
          scans.put(filter.toString(), scan -> scan.filter(filter));
        }
      }
    }
    return scans;
  }

  private static List<Expression> filters(Table table, NestedField column) throws IOException {
    List<Object> bounds = new ArrayList<>();
    try (CloseableIterable<FileScanTask> plan = table.newScan().includeColumnStats().planFiles()) {
      for (FileScanTask task : plan) {
        var lower = task.file().lowerBounds();
        if (lower != null && lower.containsKey(column.fieldId())) {
          bounds.add(Conversions.fromByteBuffer(column.type(), lower.get(column.fieldId())));
        }
      }
    }
    String name = column.name();
    if (bounds.isEmpty()) {
      return List.of(Expressions.isNull(name));
    }
    Object bound = bounds.get(bounds.size() / 2);
    Object value = bound instanceof CharSequence text ? text.toString() : bound;
    return List.of(
        Expressions.isNull(name),
        Expressions.equal(name, value),
        Expressions.greaterThanOrEqual(name, value));
  }

  /** Gives a line for each task, sorted, with all that the protocol carries. */
  private List<String> describe(TableScan scan) throws IOException {
    List<String> lines = new ArrayList<>();
    Table table = scan.table();
    try (CloseableIterable<FileScanTask> plan = scan.planFiles()) {
      for (FileScanTask task : plan) {
        List<String> applied =
            task.deletes().stream()
                .map(file -> json(table, file.copyWithoutStats()))
                .sorted()
                .toList();
        Expression residual = Binder.bind(table.schema().asStruct(), task.residual(), true);
        lines.add(json(table, task.file()) + " deletes " + applied + " residual " + residual);
        if (!(table.io() instanceof InMemoryFileIO)) {
          tasks++;
          deletes += applied.size();
        }
      }
    }
    return lines.stream().sorted().toList();
  }

  private static String json(Table table, ContentFile<?> file) {
    return ContentFileParser.toJson(file, table.specs().get(file.specId()));
  }
}
