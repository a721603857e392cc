package dev.refinery.runtime.operator;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowValues;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.session.SqlError;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows on which a table's SQL fails. Such a row may be there only for a moment, as
 * {@code 100 / (n - 1)} fails while a count passes 1. It is left out, and so is its retraction,
 * which fails the same way. Only one that is still there at a barrier stops the job, so no
 * checkpoint has any.
 */
public final class FailingRows {
  private static final int EXAMPLES_MAX = 1000;
  private static final int ROW_CHARS_MAX = 400;

  private final String table;

  /** Some of the rows that fail now, as text, so that the message names none that has gone. */
  private final Map<String, RuntimeException> examples = new LinkedHashMap<>();

  private long count;
  private @Nullable RuntimeException last;

  FailingRows(String table) {
    this.table = table;
  }

  /** Copies of a row of these columns have come and failed. */
  public void add(RowData row, List<Column> columns, RuntimeException failure, long copies) {
    if (failure instanceof UncheckedIOException state) {
      throw state;
    } else if (copies < 0) {
      remove(row, columns, -copies);
      return;
    }
    count += copies;
    last = failure;
    if (examples.size() < EXAMPLES_MAX) {
      examples.put(describe(row, columns), failure);
    }
  }

  public void remove(RowData row, List<Column> columns, long copies) {
    count -= copies;
    examples.remove(describe(row, columns));
  }

  private static String describe(RowData row, List<Column> columns) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      if (!column.label().isEmpty()) {
        values.put(
            column.label(),
            RowValues.toJava(
                column.type(), RowData.createFieldGetter(column.type(), i).getFieldOrNull(row)));
      }
    }
    return values.isEmpty()
        ? ""
        : " The row is "
            + Ascii.truncate(RowValues.toJson(values).toString(), ROW_CHARS_MAX, "...")
            + ".";
  }

  void requireNone() {
    if (count == 0) {
      examples.clear();
      return;
    }
    String row = Iterables.getFirst(examples.keySet(), "");
    String stop =
        "The SQL of table %s fails on a row, so the job stopped at its last good commit"
            .formatted(table);
    throw RefineryException.badCut(
            "%s: %s%s Correct the record; or guard the expression with CASE, NULLIF or TRY_CAST; or CAST a value to a wider type, of which DOUBLE is the widest."
                .formatted(
                    stop,
                    SqlError.of(examples.getOrDefault(row, requireNonNull(last)))
                        .explain(List.of()),
                    row))
        .quotingRows(stop + ".");
  }
}
