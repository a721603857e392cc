package dev.refinery.runtime.testing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** A table of two small numbers that changes at random, with the changelog that says so. */
public final class RandomPairs {
  public static final RowType COLUMNS = JobTables.columns("k BIGINT, v BIGINT");

  /** What no two of its rows share. */
  public enum Unique {
    KEY,
    ROW,
    NOTHING
  }

  private final Random random;
  private final Unique unique;
  private final List<List<Object>> rows = new ArrayList<>();

  public RandomPairs(Random random, Unique unique) {
    this.random = random;
    this.unique = unique;
  }

  public List<List<Object>> rows() {
    return List.copyOf(rows);
  }

  /** Makes a few changes, and sends them to an input of the job. One key in five is null. */
  public void change(HarnessJob job, String input) throws Exception {
    for (int left = random.nextInt(8); left > 0; left--) {
      if (random.nextInt(5) < 2 && !rows.isEmpty()) {
        List<Object> gone = rows.remove(random.nextInt(rows.size()));
        job.send(input, GenericRowData.ofKind(RowKind.DELETE, gone.toArray()));
        continue;
      }
      long key = random.nextInt(5);
      List<Object> row = Arrays.asList(key == 0 ? null : key, (long) random.nextInt(3));
      for (List<Object> old : rows.stream().filter(it -> clash(it, row)).toList()) {
        rows.remove(old);
        job.send(input, GenericRowData.ofKind(RowKind.UPDATE_BEFORE, old.toArray()));
      }
      rows.add(row);
      job.send(input, GenericRowData.of(row.toArray()));
    }
  }

  private boolean clash(List<Object> one, List<Object> other) {
    return switch (unique) {
      case KEY -> Objects.equals(one.get(0), other.get(0));
      case ROW -> one.equals(other);
      case NOTHING -> false;
    };
  }
}
