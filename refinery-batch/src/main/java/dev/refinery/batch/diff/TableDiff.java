package dev.refinery.batch.diff;

import com.fasterxml.jackson.annotation.JsonRawValue;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How one table would differ. Rows are matched by key, and compared in the columns that both sides
 * have.
 *
 * @param key empty where rows can only be added or removed
 * @param changedByColumn how many rows would change in each column
 * @param samples the first few of each kind, by key
 */
public record TableDiff(
    String table,
    boolean isNew,
    List<String> key,
    List<Column> columns,
    long rowsBefore,
    long rowsAfter,
    long added,
    long removed,
    long changed,
    Map<String, Long> changedByColumn,
    List<Sample> samples) {
  /** A column that comes, goes or changes its type. The type is null on the side that lacks it. */
  public record Column(String name, @Nullable String before, @Nullable String after) {}

  /**
   * A row's values as JSON objects, each null on the side that lacks the row. Of a changed row,
   * only those that differ.
   */
  public record Sample(
      @JsonRawValue String key,
      @JsonRawValue @Nullable String before,
      @JsonRawValue @Nullable String after)
      implements Serializable {}

  boolean differs() {
    return isNew || !columns.isEmpty() || added + removed + changed > 0;
  }
}
