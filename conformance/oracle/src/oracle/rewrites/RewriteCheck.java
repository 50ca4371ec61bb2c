package oracle.rewrites;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import oracle.Json;
import oracle.cases.RandomFilter;
import oracle.scans.Answer;
import oracle.scans.FileJson;
import oracle.scans.JavaPlanner;
import oracle.scans.Refinement;
import oracle.scans.Request;
import oracle.store.SharedTable;
import org.apache.iceberg.EntryAccess;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expression;

/** Checks the last commit of a table, which must be a rewrite of its manifests, and adds to it. */
public final class RewriteCheck {
  private static final Request EVERYTHING =
      Request.files("table", Refinement.of("include-column-stats"));

  private final Path folder;
  private final Table before;
  private final Table after;
  private final List<String> problems = new ArrayList<>();

  private RewriteCheck(Path folder) {
    this.folder = folder;
    after = SharedTable.open(folder);
    List<TableMetadata.MetadataLogEntry> log =
        ((HasTableOperations) after).operations().current().previousFiles();
    before = SharedTable.detached(folder, log.get(log.size() - 1).file());
  }

  /** Returns what is wrong, if anything. */
  public static List<String> run(Path folder) throws IOException {
    RewriteCheck check = new RewriteCheck(folder);
    check.plans();
    check.same("live entries", liveEntries(check.before), liveEntries(check.after));
    check.commit();
    check.commitOnTop();
    return check.problems;
  }

  private void plans() {
    // Files from before an upgrade to v3 get their row ids from the first commit after it.
    boolean hadRowIds = before.currentSnapshot().firstRowId() != null;
    same("files", tasks(before, EVERYTHING, hadRowIds), tasks(after, EVERYTHING, hadRowIds));
    for (Snapshot snapshot : before.snapshots()) {
      Request request = EVERYTHING.and(Refinement.of("use-snapshot").id(snapshot.snapshotId()));
      same(
          "snapshot " + snapshot.snapshotId(),
          tasks(before, request, true),
          tasks(after, request, true));
    }
    RandomFilter filters = new RandomFilter(new Random(1), before, before.schema(), true);
    for (int i = 0; i < 20; i++) {
      Expression filter = filters.next();
      Request request =
          Request.files("table", Refinement.filter(filter), Refinement.of("ignore-residuals"));
      List<String> expected;
      try {
        expected = tasks(before, request, hadRowIds);
      } catch (RuntimeException e) {
        continue; // Java refuses some of the filters that iceplan takes.
      }
      same("filter " + filter, ordinary(expected), ordinary(tasks(after, request, hadRowIds)));
    }
  }

  /**
   * Whether a comparison keeps a null or NaN partition depends on its neighbours in the manifest.
   */
  private static List<String> ordinary(List<String> tasks) {
    return tasks.stream()
        .filter(
            task -> !Json.parse(task).at("/file/partition").toString().matches(".*(null|NaN).*"))
        .toList();
  }

  private void commit() throws IOException {
    Replay.commit(before, after);
    same("metadata", Replay.metadata(before), Replay.metadata(after));
    same("manifest list", Replay.manifestList(before, true), Replay.manifestList(after, false));
  }

  private void commitOnTop() {
    List<String> expected = tasks(after, EVERYTHING, true);
    String path = Appender.append(after, after.newAppend(), "on-top");
    List<String> found = new ArrayList<>(tasks(SharedTable.open(folder), EVERYTHING, true));
    same("the file appended on top", true, found.removeIf(task -> task.contains(path)));
    same("files after an append", expected, found);
  }

  private static List<String> tasks(Table table, Request request, boolean withRowIds) {
    List<String> tasks = new ArrayList<>();
    for (JsonNode task : Answer.of(request, JavaPlanner.plan(table, request), true).get("tasks")) {
      if (!withRowIds) {
        ((ObjectNode) task.get("file")).remove("first-row-id");
      }
      tasks.add(task.toString());
    }
    return tasks.stream().sorted().toList();
  }

  /** Only the entries show which snapshot added each file, and deletes that apply to nothing. */
  private static List<String> liveEntries(Table table) throws IOException {
    List<String> entries = new ArrayList<>();
    EntryAccess.eachLive(
        table,
        (snapshotId, file) ->
            entries.add(snapshotId + " " + FileJson.whole(file).without("first-row-id")));
    return entries.stream().sorted().toList();
  }

  private void same(String what, List<String> expected, List<String> found) {
    int common = 0;
    while (common < Math.min(expected.size(), found.size())
        && expected.get(common).equals(found.get(common))) {
      common++;
    }
    same(what, expected.stream().skip(common).findFirst(), found.stream().skip(common).findFirst());
  }

  private void same(String what, Object expected, Object found) {
    if (!expected.equals(found)) {
      problems.add(
          "%s: %s%n  expected %s%n  found    %s"
              .formatted(folder.getFileName(), what, expected, found));
    }
  }
}
