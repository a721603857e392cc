package dev.refinery.sql.aggregate;

import dev.refinery.rows.sorted.PageStore;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.GenericArrayData;
import org.jspecify.annotations.Nullable;

/** All values in order, as an array. */
final class Listing extends SortedValues {
  Listing(Layout layout, @Nullable PageStore pages) {
    super(layout, pages);
  }

  @Override
  public @Nullable Object result() {
    List<@Nullable Object> all = new ArrayList<>();
    forEach(values -> all.add(values.getField(0)));
    return all.isEmpty() ? null : new GenericArrayData(all.toArray());
  }
}
