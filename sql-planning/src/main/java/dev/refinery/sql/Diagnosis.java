package dev.refinery.sql;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.PartitionField;
import dev.refinery.model.Place;
import dev.refinery.model.Problem;
import dev.refinery.model.Problems;
import dev.refinery.model.Spelling;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.sql.text.Inexact;
import dev.refinery.sql.text.SqlWords;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.table.types.logical.RowType;

/** Tells why a table has no plan although all the names in its SQL are known. */
final class Diagnosis {
  private Diagnosis() {}

  /**
   * Throws all that is wrong with the columns of its SQL.
   *
   * @param unseen whether they rest on {@code *} over a source without rows, so that it can wait
   */
  static void checkColumns(DerivedTable table, RowType columns, boolean unseen) {
    Problems problems = new Problems();
    List<String> names = columns.getFieldNames();
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!seen.add(name)) {
        problems.add(
            SqlWords.placeOfColumn(table.sql(), name),
            "table %s has two columns named \"%s\", but for letter case. Rename one with AS."
                .formatted(table.name(), name));
      }
    }
    for (String column : table.key()) {
      if (!names.contains(column)) {
        problems.add(lacking(table, "key", column, names, unseen));
      } else if (!columns.getTypeAt(names.indexOf(column)).getChildren().isEmpty()) {
        problems.add(
            table.place().of("key").of(column),
            "the key of %s names \"%s\", which is nested. Select its parts as columns."
                .formatted(table.name(), column));
      }
    }
    for (PartitionField field : table.partitionBy()) {
      if (!names.contains(field.column())) {
        problems.add(lacking(table, "partition_by", field.column(), names, unseen));
      }
    }
    problems.throwIfAny();
  }

  private static Problem lacking(
      DerivedTable table, String setting, String column, List<String> names, boolean unseen) {
    Place place = table.place().of(setting).of(column);
    if (unseen && names.stream().noneMatch(column::equalsIgnoreCase)) {
      throw new IntegrityPlanner.NotYet(
          Waiting.forColumn(table.name(), place, column, names).overUnseen());
    }
    return unselected(place, "the %s of %s".formatted(setting, table.name()), column, names);
  }

  /** {@code what} reads like "the key of sales". */
  static Problem unselected(Place place, String what, String column, List<String> names) {
    String nearest = Spelling.didYouMean(column, names);
    return new Problem(
        place,
        "%s names \"%s\", which its SQL does not select.%s"
            .formatted(
                what, column, nearest.isEmpty() ? " Select it, or name another column." : nearest));
  }

  static Problem inexact(DerivedTable table, Inexact cause) {
    return new Problem(
        cause.placeIn(table.sql()),
        "table %s is refused: %s".formatted(table.name(), cause.reason()));
  }
}
