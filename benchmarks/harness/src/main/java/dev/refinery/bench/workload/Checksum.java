package dev.refinery.bench.workload;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's row count and a sum of hashes for each column, whatever the order of the rows. Each
 * value is hashed with its row's key, so values that change rows are noticed too.
 */
public final class Checksum {
  private final Output table;
  private final int keyLength;
  private final long[] sums;
  private long rows;

  public Checksum(Output table) {
    this.table = table;
    this.keyLength = table.key().size();
    this.sums = new long[table.columns().size()];
  }

  /** Takes a value for each of the table's columns, in their order. */
  public void add(List<? extends @Nullable Object> row) {
    long key = 1;
    for (int i = 0; i < keyLength; i++) {
      key = mix(key + hash(row.get(i)));
    }
    for (int i = 0; i < sums.length; i++) {
      sums[i] += mix(key + hash(row.get(i)));
    }
    rows++;
  }

  public Optional<String> differenceFrom(Checksum expected) {
    if (rows != expected.rows) {
      return Optional.of(
          "%s has %d rows, not %d".formatted(table.tableName(), rows, expected.rows));
    }
    List<String> differing =
        IntStream.range(0, sums.length)
            .filter(i -> sums[i] != expected.sums[i])
            .mapToObj(table.columns()::get)
            .toList();
    return differing.isEmpty()
        ? Optional.empty()
        : Optional.of(table.tableName() + " differs in " + String.join(", ", differing));
  }

  private static long hash(@Nullable Object value) {
    if (value == null) {
      return Long.MIN_VALUE;
    } else if (value instanceof Long number) {
      return mix(number);
    } else if (value instanceof BigDecimal decimal) {
      return mix(mix(decimal.unscaledValue().longValueExact()) + decimal.scale());
    } else if (value instanceof LocalDate date) {
      return mix(~date.toEpochDay());
    }
    String text = value.toString();
    long hash = text.length();
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
    }
    return mix(hash);
  }

  /** The finalizer of SplitMix64. */
  private static long mix(long value) {
    long bits = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }
}
