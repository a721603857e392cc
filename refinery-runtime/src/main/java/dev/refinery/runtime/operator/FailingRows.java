package dev.refinery.runtime.operator;

import com.google.common.base.Ascii;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.lake.write.WriterReport.Example;
import dev.refinery.rows.Codec;
import dev.refinery.rows.JavaSerialized;
import dev.refinery.rows.RowValues;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.StepContext;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.session.SqlError;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows of a table that fail in one step. Such a row may be there only for a moment, as
 * {@code 100 / (n - 1)} fails while a count passes 1. It is left out, and so is its retraction,
 * which fails the same way. The committer pauses a table while any is there at a barrier.
 */
public final class FailingRows {
  private static final int EXAMPLES_MAX = 200;
  private static final int ROW_CHARS_MAX = 400;
  private static final Codec<WriterReport.Failing> SAVED =
      new JavaSerialized<>(WriterReport.Failing.class);

  /** The part of its step's store that it takes. */
  private static final int PART = 0;

  private final TableName table;
  private final StepContext context;

  /** By a text that tells rows apart, so that the reason names none that has gone. */
  private final Map<String, Example> examples = new HashMap<>();

  private long count;

  private boolean changed;

  public FailingRows(TableName table, StepContext context) {
    this.table = table;
    this.context = context;
    WriterReport.Failing restored = context.isNew() ? null : context.store().part(PART).get(SAVED);
    if (restored != null) {
      count = restored.rows();
      examples.putAll(restored.examples());
    }
  }

  /** Copies of a row of these columns have come and failed, or with a negative number gone. */
  public void add(RowData row, List<Column> columns, RuntimeException failure, long copies) {
    if (failure instanceof UncheckedIOException ofState) {
      throw ofState;
    }
    String text = describe(row, columns);
    add(
        text,
        () ->
            "Its SQL fails on a row: %s%s Correct the record; or guard the expression with CASE, NULLIF or TRY_CAST; or CAST a value to a wider type, of which DOUBLE is the widest."
                .formatted(SqlError.of(failure).explain(List.of()), text),
        copies);
  }

  /** The same for a row that this text tells from others. */
  public void add(String row, Supplier<String> reason, long copies) {
    count += copies;
    changed = true;
    Example known = examples.get(row);
    if (count == 0) {
      examples.clear();
    } else if (known != null && known.copies() + copies == 0) {
      examples.remove(row);
    } else if (known != null || examples.size() < EXAMPLES_MAX) {
      examples.merge(row, new Example(copies > 0 ? reason.get() : "", copies), Example::plus);
    }
  }

  /** For a failure that nothing will take back. The first of them stands for all. */
  public void addForGood(String reason) {
    if (count == 0) {
      add(reason, () -> reason, 1);
    }
  }

  public void remove(RowData row, List<Column> columns, long copies) {
    add(describe(row, columns), () -> "", -copies);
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

  /** Ahead of a barrier: tells the committer, and keeps the same for the checkpoint. */
  public void report(Barrier barrier) {
    WriterReport.Failing now =
        count == 0
            ? null
            : new WriterReport.Failing(table, barrier.checkpoint(), count, Map.copyOf(examples));
    if (changed) {
      context.store().part(PART).set(now, SAVED);
      changed = false;
    }
    if (now != null) {
      context.report(now);
    }
  }
}
