package dev.refinery.sql.aggregate;

import dev.refinery.rows.sorted.Entry;
import dev.refinery.rows.sorted.PageStore;
import dev.refinery.rows.sorted.SortedEntries;
import dev.refinery.sql.scalar.Eval;
import java.io.IOException;
import java.util.function.Function;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Passes on the rows that an aggregate's FILTER admits, and for DISTINCT one of each value. */
final class Selecting implements Accumulator {
  private final Accumulator inner;
  private final Eval filter;
  private final @Nullable Function<RowData, byte[]> distinctBy;
  private final SortedEntries seen;

  Selecting(
      Accumulator inner,
      Eval filter,
      @Nullable Function<RowData, byte[]> distinctBy,
      @Nullable PageStore pages) {
    this.inner = inner;
    this.filter = filter;
    this.distinctBy = distinctBy;
    seen = new SortedEntries(pages);
  }

  @Override
  public void add(RowData row, long copies) {
    if (!filter.holdsFor(row)) {
      return;
    }
    long change = copies;
    if (distinctBy != null) {
      long before =
          seen.add(new Entry(distinctBy.apply(row), copies, Entry.NOTHING, Entry.NOTHING));
      change = (long) Long.signum(before + copies) - Long.signum(before);
    }
    if (change != 0) {
      inner.add(row, change);
    }
  }

  @Override
  public @Nullable Object result() {
    return inner.result();
  }

  @Override
  public void write(DataOutputSerializer out) throws IOException {
    seen.write(out);
    inner.write(out);
  }

  @Override
  public void read(DataInputDeserializer in) throws IOException {
    seen.read(in);
    inner.read(in);
  }
}
