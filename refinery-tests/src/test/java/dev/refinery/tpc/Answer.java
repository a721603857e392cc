package dev.refinery.tpc;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** DuckDB's rows for a query. */
record Answer(List<List<@Nullable Object>> rows) {
  /** Doubles hold 15 digits, and a few steps of arithmetic may cost the last. */
  private static final double DOUBLE_ERROR = 1e-14;

  private static final int ROWS_SHOWN = 3;

  /** An aggregate over no rows gives a row too, of nulls and zeros. */
  boolean hasRows() {
    return rows.stream().flatMap(List::stream).anyMatch(value -> value != null && !same(0, value));
  }

  /** Empty if these are the same rows, in any order. */
  Optional<String> difference(List<List<@Nullable Object>> stored) {
    List<List<@Nullable Object>> extra = new ArrayList<>(stored);
    List<List<@Nullable Object>> missing = new ArrayList<>();
    for (List<@Nullable Object> row : rows) {
      extra.stream()
          .filter(other -> sameRow(row, other))
          .findFirst()
          .ifPresentOrElse(extra::remove, () -> missing.add(row));
    }
    return missing.isEmpty() && extra.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "of DuckDB's %d rows it lacks %s, and it has %s"
                .formatted(rows.size(), some(missing), some(extra)));
  }

  private static String some(List<?> rows) {
    return rows.size() + " " + rows.stream().limit(ROWS_SHOWN).toList();
  }

  private static boolean sameRow(List<@Nullable Object> one, List<@Nullable Object> other) {
    return one.size() == other.size()
        && IntStream.range(0, one.size()).allMatch(i -> same(one.get(i), other.get(i)));
  }

  /**
   * DuckDB has doubles for quotients and averages. Those are compared to the precision of the
   * coarser side, and all else exactly.
   */
  private static boolean same(@Nullable Object expected, @Nullable Object stored) {
    if (expected instanceof Double inexact && stored instanceof Number number) {
      double rounding = stored instanceof BigDecimal decimal ? decimal.ulp().doubleValue() / 2 : 0;
      return Double.isFinite(inexact)
          ? Math.abs(inexact - number.doubleValue()) <= rounding + Math.abs(inexact) * DOUBLE_ERROR
          : inexact.equals(stored);
    } else if (expected instanceof Number && stored instanceof Number) {
      return new BigDecimal(expected.toString()).compareTo(new BigDecimal(stored.toString())) == 0;
    }
    return Objects.equals(expected, stored);
  }
}
