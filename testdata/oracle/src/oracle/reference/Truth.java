package oracle.reference;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import oracle.scans.Plan;
import oracle.tables.Row;
import oracle.tables.Values;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.DeleteIndexAccess;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.BoundTransform;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Judges plans by the rows that their files stand for, with SQL's three-valued logic and NaN above
 * every number. It knows nothing of statistics or projections.
 */
public final class Truth {
  private final Map<Integer, NestedField> columns;
  private final Function<String, List<Row>> rows;

  public Truth(Table table, Function<String, List<Row>> rows) {
    this.columns = Schema.indexFields(table.schemas().values());
    this.rows = rows;
  }

  /** Describes a row that an engine would lose or gain by following the plan, or gives null. */
  String wrongRow(Expression filter, Contents contents, Plan plan, boolean hasResiduals) {
    Map<String, Expression> residuals = new HashMap<>();
    plan.tasks()
        .forEach(
            task ->
                residuals.put(task.file().manifestLocation() + task.file().pos(), task.residual()));
    for (Plan.Task task : contents.plan().tasks()) {
      ContentFile<?> file = task.file();
      Expression residual =
          residuals.getOrDefault(file.manifestLocation() + file.pos(), Expressions.alwaysFalse());
      for (Row row : rows.apply(file.location())) {
        if (holds(filter, row, file) && !holds(residual, row, file)) {
          return "loses " + row + " of " + file.location();
        }
        if (hasResiduals
            && holds(Expressions.not(filter), row, file)
            && holds(residual, row, file)) {
          return "wrongly returns " + row + " of " + file.location();
        }
      }
    }
    for (Plan.Task task : plan.tasks()) {
      for (DeleteFile deletes : contents.deletes()) {
        if (task.task() instanceof FileScanTask scan
            && isMissing(deletes, scan, filter, contents.table())) {
          return "revives a row of "
              + scan.file().location()
              + " that "
              + deletes.location()
              + " deletes";
        }
      }
    }
    return null;
  }

  /** Whether a task lacks an equality delete file that removes one of its matching rows. */
  private boolean isMissing(DeleteFile deletes, FileScanTask task, Expression filter, Table table) {
    if (deletes.content() != FileContent.EQUALITY_DELETES
        || task.deletes().stream().anyMatch(file -> file.location().equals(deletes.location()))) {
      return false;
    }
    List<NestedField> keys = deletes.equalityFieldIds().stream().map(columns::get).toList();
    for (Row row : rows.apply(task.file().location())) {
      for (Row deleted : rows.apply(deletes.location())) {
        if (keys.stream().allMatch(key -> Objects.equals(row.get(key), deleted.get(key)))
            && holds(filter, row, task.file())) {
          return DeleteIndexAccess.applies(table, deletes, task.file().copyWithoutStats());
        }
      }
    }
    return false;
  }

  /** Whether a filter is true, as opposed to false or unknown. */
  private static boolean holds(Expression filter, Row row, ContentFile<?> file) {
    return Trees.test(
        Expressions.rewriteNot(filter), leaf -> holds((BoundPredicate<?>) leaf, row, file));
  }

  @SuppressWarnings("unchecked")
  private static boolean holds(BoundPredicate<?> predicate, Row row, ContentFile<?> file) {
    NestedField column = predicate.ref().field();
    Object value = row.get(column);
    if (predicate.term() instanceof BoundTransform<?, ?> term) {
      if (value != null && Misplaced.by(term.transform(), column.type(), value)) {
        return false; // Java and the spec disagree on what the transform gives.
      }
      value = ((Transform<Object, Object>) term.transform()).bind(column.type()).apply(value);
    }
    if (Values.isNaN(value)
        && Predicates.isGreater(predicate.op())
        && ColumnStats.of(file, column).nans() == null) {
      return false; // No reader can know of this NaN without giving up upper bounds altogether.
    }
    return (value != null || predicate.isUnaryPredicate()) && Predicates.holds(predicate, value);
  }
}
