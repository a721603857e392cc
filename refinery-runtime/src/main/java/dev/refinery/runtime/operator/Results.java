package dev.refinery.runtime.operator;

import static java.util.Objects.requireNonNull;

import dev.refinery.rows.RowFormat;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Types;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.jspecify.annotations.Nullable;

/**
 * Works results out, and emits them after the values that they are of, in place of the last ones.
 */
public final class Results {
  private final List<Column> subject;
  private final RowFormat format;
  private final SqlRun sql;

  /** The output has the columns {@code subject}, then {@code results}. */
  public Results(List<Column> subject, Collection<Column> results, SqlRun sql) {
    this.subject = subject;
    this.sql = sql;
    format = new RowFormat(Types.row(results));
  }

  /** Returns the outcome that takes the place of {@code before}. */
  public Outcome replace(
      Supplier<RowData> of, Outcome before, List<? extends Supplier<@Nullable Object>> results) {
    GenericRowData values = new GenericRowData(results.size());
    try {
      for (int i = 0; i < results.size(); i++) {
        values.setField(i, results.get(i).get());
      }
    } catch (RuntimeException e) {
      retract(of, before);
      sql.failing.add(of.get(), subject, e, 1);
      return Outcome.FAILED;
    }
    Outcome after = new Outcome(format.pack(values), false);
    if (!after.equals(before)) {
      retract(of, before);
      // Unpacked, it is the very row that will be taken back.
      sql.emit(new JoinedRowData(of.get(), format.unpack(requireNonNull(after.results()))), 1);
    }
    return after;
  }

  public void retract(Supplier<RowData> of, Outcome before) {
    if (before.results() != null) {
      sql.emit(new JoinedRowData(of.get(), format.unpack(before.results())), -1);
    } else if (before.failed()) {
      sql.failing.remove(of.get(), subject, 1);
    }
  }
}
