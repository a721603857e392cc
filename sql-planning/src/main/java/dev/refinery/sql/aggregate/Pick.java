package dev.refinery.sql.aggregate;

import dev.refinery.rows.sorted.Entry;
import dev.refinery.rows.sorted.PageStore;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The value at one position in an order: MIN, MAX, the first and last values, LAG and LEAD. */
final class Pick extends SortedValues {
  private final long position;
  private final boolean skipsNulls;
  private final boolean appendOnly;

  /** {@code position} counts from 1, or back from -1. */
  Pick(
      Layout layout,
      @Nullable PageStore pages,
      long position,
      boolean skipsNulls,
      boolean appendOnly) {
    super(layout, pages);
    this.position = position;
    this.skipsNulls = skipsNulls;
    this.appendOnly = appendOnly;
  }

  @Override
  public void add(RowData row, long copies) {
    if (skipsNulls && !hasValue(row)) {
      return;
    }
    super.add(row, copies);
    for (long spare; appendOnly && (spare = entries.size() - Math.abs(position)) > 0; ) {
      Entry farthest = entries.at(position > 0 ? entries.size() - 1 : 0);
      entries.put(farthest.withCopies(Math.max(0, farthest.copies() - spare)));
    }
  }

  @Override
  public @Nullable Object result() {
    long size = entries.size();
    return Math.abs(position) > size
        ? null
        : valueAt(position > 0 ? position - 1 : size + position);
  }
}
