package dev.refinery.sql;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Tells why a table's SQL has no plan: a column that may yet come, or a mistake. */
final class Diagnosis {
  private static final Set<String> WINDOWS = Set.of("TUMBLE", "HOP", "CUMULATE", "SESSION");

  private Diagnosis() {}

  /** What the table waits for, if one of the inputs that it names could yet put the error right. */
  static Optional<Waiting> waiting(DerivedTable table, SqlError error, List<Input> named) {
    String sql = table.sql().text();
    Optional<String> column = error.missingColumn();
    if (column.isPresent()
        && !SqlWords.find(sql, Set.of("UNNEST")).isEmpty()
        && named.stream().anyMatch(input -> hasElementsOfOnly(column.get(), input.columns()))) {
      return Optional.of(
          Waiting.forOnlyField(table.name(), error.place(table.sql()), column.get()));
    }
    // A name that differs from a column's only in letter case can never arrive.
    if (column.isPresent()
        && named.stream().anyMatch(Input::inferred)
        && SqlError.columnsOf(named).stream()
            .noneMatch(name -> name.equalsIgnoreCase(column.get()) && !name.equals(column.get()))) {
      return Optional.of(
          error.waiting(table.name(), error.place(table.sql()), SqlError.columnsOf(named)));
    }
    return Optional.empty();
  }

  static void refuseWindows(DerivedTable table, SqlError error) {
    String sql = table.sql().text();
    // Flink refuses windows itself, for want of a time attribute, which no setting here can give.
    if (error.message().matches("(?is).*(time attribute|timecol|time column|window).*")) {
      if (!SqlWords.find(sql, WINDOWS).isEmpty()) {
        throw inexact(table, AllowList.refusal("window"));
      }
    }
    if (error.message().matches("(?s).*(OVER|RANK|[Oo]ver ?[Aa]gg|[Oo]ver window).*")) {
      throw inexact(table, AllowList.refusal("over-aggregate") + " Flink says: " + error.message());
    }
  }

  static void checkColumns(DerivedTable table, RowType columns) {
    List<String> names = columns.getFieldNames();
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!seen.add(name)) {
        throw RefineryException.invalid(
            table.sql().place(),
            "table %s has two columns named \"%s\", but for letter case. Rename one with AS."
                .formatted(table.name(), name));
      }
    }
    for (String column : table.key()) {
      if (!names.contains(column)) {
        throw RefineryException.invalid(
            table.place(),
            "the key of %s names \"%s\", which its SQL does not select.%s"
                .formatted(table.name(), column, Spelling.didYouMean(column, names)));
      }
      if (!columns.getTypeAt(names.indexOf(column)).getChildren().isEmpty()) {
        throw RefineryException.invalid(
            table.place(),
            "the key of %s names \"%s\", which is nested. Select its parts as columns."
                .formatted(table.name(), column));
      }
    }
  }

  private static boolean hasElementsOfOnly(String field, LogicalType type) {
    return (type instanceof ArrayType array
            && array.getElementType() instanceof RowType struct
            && struct.getFieldNames().equals(List.of(field)))
        || type.getChildren().stream().anyMatch(child -> hasElementsOfOnly(field, child));
  }

  static RefineryException inexact(DerivedTable table, @Nullable String reason) {
    return RefineryException.invalid(
        table.sql().place(), "table %s cannot be kept exact: %s".formatted(table.name(), reason));
  }
}
