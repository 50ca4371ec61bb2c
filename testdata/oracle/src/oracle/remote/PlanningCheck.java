package oracle.remote;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import oracle.store.SharedTable;
import oracle.tables.Values;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DeleteFileSet;

/** Compares the tasks that Java's REST client gets from a server with its own plans. */
public final class PlanningCheck {
  private int scans;
  private int tasks;
  private int deletes;
  private int problems;

  /** A scan, and the column that it filters by, if any. */
  private record Case(String name, NestedField filtered, UnaryOperator<TableScan> refine) {}

  private PlanningCheck() {}

  /** Checks tables, whose namespace is their parent folder. Exits with 1 if any plan differs. */
  public static void run(String uri, String token, List<String> folders, int scansEach)
      throws IOException {
    PlanningCheck check = new PlanningCheck();
    try (RESTCatalog catalog = new RESTCatalog()) {
      // The client's file system is empty, so every task must come from the server.
      catalog.initialize(
          "remote", Map.of("uri", uri, "token", token, "io-impl", InMemoryFileIO.class.getName()));
      for (Path folder : folders.stream().map(Path::of).toList()) {
        TableIdentifier name =
            TableIdentifier.of(
                folder.getParent().getFileName().toString(), folder.getFileName().toString());
        check.compare(SharedTable.open(folder), catalog.loadTable(name), scansEach);
      }
    }
    System.out.printf(
        "scans=%d tasks=%d deletes=%d problems=%d%n",
        check.scans, check.tasks, check.deletes, check.problems);
    System.exit(check.problems == 0 ? 0 : 1);
  }

  private void compare(Table local, Table remote, int limit) throws IOException {
    Map<String, List<DeleteFile>> unfiltered = new HashMap<>();
    plan(local.newScan()).forEach(task -> unfiltered.put(task.file().location(), task.deletes()));
    for (Case scan : cases(local).stream().limit(limit).toList()) {
      List<String> want = new ArrayList<>();
      for (FileScanTask task : plan(scan.refine.apply(local.newScan()))) {
        DeleteFileSet applied = DeleteFileSet.of(task.deletes());
        if (scan.filtered != null) {
          applied.addAll(keyedElsewhere(unfiltered.get(task.file().location()), scan.filtered));
        }
        want.add(TaskText.of(local, task, applied));
        tasks++;
        deletes += applied.size();
      }
      List<String> got = new ArrayList<>();
      for (FileScanTask task : plan(scan.refine.apply(remote.newScan()))) {
        got.add(TaskText.of(remote, task, task.deletes()));
      }
      Collections.sort(want);
      Collections.sort(got);
      scans++;
      if (!want.equals(got)) {
        problems++;
        System.err.printf(
            "%s, %s: %d tasks for %d%n  missing: %s%n  extra:   %s%n",
            local.name(),
            scan.name,
            got.size(),
            want.size(),
            firstNotIn(want, got),
            firstNotIn(got, want));
      }
    }
  }

  /** Gives the deletes that iceplan keeps on purpose: equality-delete-columns, in its docs. */
  private static List<DeleteFile> keyedElsewhere(List<DeleteFile> files, NestedField filtered) {
    return files.stream()
        .filter(file -> file.content() == FileContent.EQUALITY_DELETES)
        .filter(file -> !file.equalityFieldIds().contains(filtered.fieldId()))
        .toList();
  }

  private static String firstNotIn(List<String> lines, List<String> others) {
    return lines.stream().filter(line -> !others.contains(line)).findFirst().orElse("none");
  }

  /** Gives a scan of each snapshot and ref, and filters on each column at one file's bound. */
  private static List<Case> cases(Table table) throws IOException {
    List<Case> cases = new ArrayList<>(List.of(new Case("everything", null, scan -> scan)));
    for (String ref : table.refs().keySet()) {
      cases.add(new Case("ref " + ref, null, scan -> scan.useRef(ref)));
    }
    for (Snapshot snapshot : table.snapshots()) {
      long id = snapshot.snapshotId();
      cases.add(new Case("snapshot " + id, null, scan -> scan.useSnapshot(id)));
    }
    List<FileScanTask> files = plan(table.newScan().includeColumnStats());
    for (NestedField column : table.schema().columns()) {
      if (column.type().isPrimitiveType()) {
        List<String> name = List.of(column.name());
        cases.add(
            new Case("stats of " + name, null, scan -> scan.select(name).includeColumnStats(name)));
        for (Expression filter : filters(files, column)) {
          cases.add(new Case(filter.toString(), column, scan -> scan.filter(filter)));
        }
      }
    }
    return cases;
  }

  private static List<Expression> filters(List<FileScanTask> files, NestedField column) {
    List<Object> bounds = new ArrayList<>();
    for (FileScanTask task : files) {
      var lower = task.file().lowerBounds();
      if (lower != null && lower.containsKey(column.fieldId())) {
        bounds.add(Conversions.fromByteBuffer(column.type(), lower.get(column.fieldId())));
      }
    }
    // Java cannot read an infinity back from its own JSON.
    bounds.removeIf(bound -> bound instanceof Number n && !Double.isFinite(n.doubleValue()));
    String name = column.name();
    if (bounds.isEmpty()) {
      return List.of(Expressions.isNull(name));
    }
    Object bound = bounds.get(bounds.size() / 2);
    Object value = bound instanceof CharSequence text ? text.toString() : bound;
    // The upper range of a real is left out: iceplan keeps its NaNs on purpose.
    return List.of(
        Expressions.isNull(name),
        Expressions.equal(name, value),
        Values.isReal(column.type())
            ? Expressions.lessThanOrEqual(name, value)
            : Expressions.greaterThanOrEqual(name, value));
  }

  private static List<FileScanTask> plan(TableScan scan) throws IOException {
    List<FileScanTask> tasks = new ArrayList<>();
    try (CloseableIterable<FileScanTask> plan = scan.planFiles()) {
      plan.forEach(tasks::add);
    }
    return tasks;
  }
}
