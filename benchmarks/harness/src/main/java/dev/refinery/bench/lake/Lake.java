package dev.refinery.bench.lake;

import dev.refinery.bench.workload.Checksum;
import dev.refinery.bench.workload.Expected;
import dev.refinery.bench.workload.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The tables of one run. */
public interface Lake {
  long rawRecords(String topic);

  Checksum checksum(Output table);

  /** Shows whether a contender committed as it went. */
  long snapshots(Output table);

  /** Throws {@link WrongResult} unless the raw tables and {@code tables} are as expected. */
  default void check(Expected expected, List<Output> tables) {
    List<String> differences = new ArrayList<>();
    expected
        .records()
        .forEach(
            (topic, records) -> {
              long found = rawRecords(topic);
              if (found != records) {
                differences.add("raw %s has %d records, not %d".formatted(topic, found, records));
              }
            });
    differences.addAll(
        tables.parallelStream()
            .map(table -> checksum(table).differenceFrom(expected.checksum(table)))
            .flatMap(Optional::stream)
            .toList());
    if (!differences.isEmpty()) {
      throw new WrongResult(differences);
    }
  }
}
